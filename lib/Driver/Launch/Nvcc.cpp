//===- Nvcc.cpp - In front of nvcc ----------------------------------------===//

#include "NvccSource.h"
#include "Step.h"
#include "gpu-rewrite/Frontend/NvccArguments.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"

using namespace llvm;

namespace gpurw {

namespace {

class NvccCall {
public:
  NvccCall(Launch &launch, std::vector<NvccArgument> arguments)
      : launch(launch), arguments(std::move(arguments)) {}

  Expected<int> run();

private:
  const NvccArgument *findLast(ArrayRef<StringRef> names) const;
  std::string getValue(StringRef name) const;
  bool isCuda(const NvccArgument &argument) const;
  /// Whether it is compiled here, and not by nvcc.
  bool isOurs(const NvccArgument &argument) const;
  /// What the sources become, unless they go on to be linked or archived.
  std::optional<NvccGoal> findGoal() const;
  void adaptToEmulator();
  DependencyRequest getRequest(StringRef source) const;
  Expected<NvccSource> describe(const std::string &path, std::string &object);
  Expected<int> runAsGiven();

  Launch &launch;
  std::vector<NvccArgument> arguments;
};

} // namespace

static constexpr StringRef dependencyOptions[] = {"M",  "MM", "MD", "MMD",
                                                  "MF", "MT", "MP"};
static constexpr StringRef phaseOptions[] = {
    "c",     "dc",  "dw",   "ptx", "cubin", "fatbin",   "E",
    "dlink", "lib", "link", "run", "cuda",  "optix-ir", "ltoir"};

const NvccArgument *NvccCall::findLast(ArrayRef<StringRef> names) const {
  for (const NvccArgument &argument : reverse(arguments))
    if (is_contained(names, argument.name))
      return &argument;
  return nullptr;
}

std::string NvccCall::getValue(StringRef name) const {
  const NvccArgument *argument = findLast(name);
  return argument ? argument->value : "";
}

bool NvccCall::isCuda(const NvccArgument &argument) const {
  std::string language = getValue("x");
  return argument.isInput() &&
         (language.empty() ? argument.words.front().ends_with(".cu")
                           : language == "cu");
}

bool NvccCall::isOurs(const NvccArgument &argument) const {
  return isCuda(argument) ||
         (launch.plan && argument.isInput() &&
          isSourceFile(argument.words.front()) &&
          findGoal().value_or(NvccGoal::Object) == NvccGoal::Object);
}

std::optional<NvccGoal> NvccCall::findGoal() const {
  using enum NvccGoal;
  static constexpr std::pair<StringRef, NvccGoal> goals[] = {
      {"M", Dependencies}, {"MM", Dependencies}, {"E", Digest},
      {"ptx", Ptx},        {"cubin", Cubin},     {"c", Object},
      {"dc", Object},      {"dw", Object}};
  for (auto [name, goal] : goals)
    if (findLast(name) && !findLast({"dlink"}))
      return goal;
  return findLast({"fatbin"}) && !findLast({"dlink"}) ? std::optional(Fatbin)
                                                      : std::nullopt;
}

/// The emulator reads PTX, and stands in for the shared runtime.
void NvccCall::adaptToEmulator() {
  bool hasRuntime = getValue("cudart") != "none";
  erase_if(arguments, [&](const NvccArgument &argument) {
    return argument.name == "compress-mode" ||
           (argument.name == "cudart" && hasRuntime) ||
           (argument.name == "Xfatbin" &&
            StringRef(argument.value).contains("compress"));
  });
  arguments.push_back({"", "", {"-no-compress"}});
  if (hasRuntime)
    arguments.push_back({"", "", {"-cudart=shared"}});
  // nvcc pastes these into a line for the shell.
  if (!findGoal())
    for (const std::string &option : launch.getEmulatorLinking())
      arguments.push_back(
          {"Xlinker", option, {"-Xlinker", "\"" + option + "\""}});
}

DependencyRequest NvccCall::getRequest(StringRef source) const {
  const NvccArgument *kind = findLast({"M", "MM", "MD", "MMD"});
  if (!kind)
    return {};
  std::string folder = findLast({"odir"}) ? getValue("odir") + "/" : "";
  DependencyRequest request{getValue("MF"), getValue("MT"),
                            !kind->name.starts_with("MM"),
                            findLast({"MP"}) != nullptr};
  return completeRequest(request, folder + getUsualObject(source),
                         getValue("o"), findGoal() == NvccGoal::Dependencies);
}

/// Sets `object` if the source has to become one for a later step.
Expected<NvccSource> NvccCall::describe(const std::string &path,
                                        std::string &object) {
  std::optional<NvccGoal> goal = findGoal();
  NvccSource source{path,
                    goal.value_or(NvccGoal::Object),
                    {},
                    {},
                    "",
                    getRequest(path),
                    findLast({"keep", "save-temps"}) != nullptr};
  for (const NvccArgument &argument : arguments) {
    StringRef name = argument.name;
    if (name == "dc" || name == "dw")
      source.flags.emplace_back(name == "dc" ? "-rdc=true" : "-rdc=false");
    if (argument.isInput() || name == "run-args")
      continue;
    if (is_contained({"keep", "save-temps", "keep-dir"}, name))
      append_range(source.outputFlags, argument.words);
    else if (!is_contained(phaseOptions, name) &&
             !is_contained(dependencyOptions, name) && name != "o" &&
             name != "odir")
      append_range(source.flags, argument.words);
    else if (goal)
      append_range(source.outputFlags, name == "dc" || name == "dw"
                                           ? std::vector<std::string>{"-c"}
                                           : argument.words);
  }
  if (goal == NvccGoal::Digest)
    source.name = getValue("o");
  if (goal)
    return source;

  source.name = getUsualObject(path);
  if (Error error = launch.scratch.reserve(source.name).moveInto(object))
    return error;
  append_values(source.outputFlags, "-c", "-o", object);
  if (const NvccArgument *kind = findLast({"MD", "MMD"}))
    append_values(source.outputFlags, kind->words.front(), "-MF",
                  source.dependencies.file, "-MT", source.dependencies.target);
  return source;
}

static std::vector<std::string> spell(ArrayRef<NvccArgument> arguments) {
  std::vector<std::string> words;
  for (const NvccArgument &argument : arguments)
    append_range(words, argument.words);
  return words;
}

Expected<int> NvccCall::runAsGiven() {
  return launch.runCompiler(
      launch.isForEmulator() ? spell(arguments) : launch.getArguments().vec());
}

Expected<int> NvccCall::run() {
  auto isInput = [](const NvccArgument &argument) {
    return argument.isInput();
  };
  if (none_of(arguments, isInput) || findLast({"V", "h", "arch-ls", "code-ls"}))
    return launch.runCompiler(launch.getArguments());
  if (launch.isForEmulator())
    adaptToEmulator();
  auto first = find_if(arguments, [&](const NvccArgument &argument) {
    return isOurs(argument);
  });
  std::optional<NvccGoal> goal = findGoal();
  if (first != arguments.end() && goal == NvccGoal::Digest &&
      isRunByOtherCache())
    return refuseOtherCache();
  if (first == arguments.end() ||
      findLast({"dryrun", "clean", "fdevice-syntax-only"}) ||
      (goal == NvccGoal::Digest && !isRunByOwnCache()))
    return runAsGiven();
  if (const NvccArgument *other =
          findLast({"cuda", "optix-ir", "ltoir", "astoolspatch"}))
    return launch.fallBack(
        inputError("'launch' does not support nvcc's " + other->words.front()),
        first->words.front(), spell(arguments));

  // Each source is about to get a command of its own, so nvcc checks the whole
  // first.
  if (!goal || count_if(arguments, isInput) > 1) {
    std::vector<std::string> words = spell(arguments);
    words.emplace_back("--dryrun");
    Expected<ProgramResult> result = launch.askCompiler(words);
    if (!result)
      return result.takeError();
    if (result->status != 0)
      return runAsGiven();
  }
  std::vector<NvccArgument> rest;
  bool hasOtherInputs = false;
  for (const NvccArgument &argument : arguments) {
    if (!isOurs(argument)) {
      hasOtherInputs |= argument.isInput();
      if (argument.name != "x")
        rest.push_back(argument);
      continue;
    }
    std::string object;
    Expected<NvccSource> source = describe(argument.words.front(), object);
    if (!source)
      return source.takeError();
    if (Expected<int> status = isCuda(argument)
                                   ? buildNvccSource(launch, std::move(*source))
                                   : buildHostSource(launch, *source);
        !status || *status != 0)
      return status;
    if (!goal)
      rest.push_back({"", "", {object}});
  }
  if (!hasOtherInputs)
    erase_if(rest, [](const NvccArgument &argument) {
      return is_contained(dependencyOptions, argument.name);
    });
  return goal && !hasOtherInputs ? Expected<int>(0)
                                 : launch.runCompiler(spell(rest));
}

Expected<int> launchNvcc(Launch &launch) {
  Expected<std::vector<NvccArgument>> arguments =
      splitNvccCommand(launch.getArguments(), getAbsolutePath("."));
  if (!arguments)
    return arguments.takeError();
  return NvccCall(launch, std::move(*arguments)).run();
}

} // namespace gpurw
