//===- Waiting.cpp - Objects that are compiled at the link ----------------===//
//
// A build compiles each file alone, so the bodies that its kernels call in
// other files are first in sight at the link. Until then its object holds only
// the command that compiles it.
//
//===----------------------------------------------------------------------===//

#include "../Commands.h"
#include "Step.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace gpurw {

Expected<std::string> Step::makeWaitingObject(const Refusal &refusal,
                                              ArrayRef<std::string> arguments) {
  messages.clear();
  if (!options.isQuiet)
    session->printer.print(
        refusal.getPosition(), SourceMgr::DK_Remark,
        StringRef(refusal.message()).split("', ").first +
            "' of another file, so this file is compiled when it is linked; "
            "link it through 'gpu-rewrite launch' too");
  // A link without the launcher fails, with this as the missing symbol.
  Module module("waiting", session->llvmContext);
  Type *byte = Type::getInt8Ty(module.getContext());
  Constant *advice = module.getOrInsertGlobal(
      "gpu-rewrite: a kernel calls into another file, so link through "
      "'gpu-rewrite launch'",
      byte);
  auto *use =
      new GlobalVariable(module, advice->getType(), /*isConstant=*/true,
                         GlobalValue::WeakAnyLinkage, advice, "gpurw_waiting");
  use->setSection(".init_array");
  Expected<std::string> object = compileHostModule(*session, module);
  if (!object)
    return object;
  Recipe &recipe =
      session->cargo.recipe.emplace(getAbsolutePath("."), launch.options.words);
  recipe.words.push_back(getAbsolutePath(launch.compiler));
  append_range(recipe.words, arguments);
  return readFile(*object);
}

namespace {

class Completer {
public:
  Completer(Launch &launch, std::vector<std::string> inputs)
      : launch(launch), inputs(std::move(inputs)) {}

  /// The name of a file that stands for `path`. Sets `status` if the compiler
  /// fails.
  Expected<std::string> complete(const std::string &path);

  int status = 0;

private:
  Expected<std::string> compile(const Recipe &recipe, StringRef object);
  Expected<std::string> completeArchive(const object::Archive &archive);

  Launch &launch;
  std::vector<std::string> inputs;
};

} // namespace

Expected<std::string> Completer::compile(const Recipe &recipe,
                                         StringRef object) {
  Expected<std::string> result = launch.scratch.add("o");
  if (!result)
    return result;
  std::vector<const char *> words;
  for (const std::string &word : recipe.words)
    words.push_back(word.c_str());
  append_values(words, "-o", result->c_str());
  std::string here = getAbsolutePath(".");
  if (sys::fs::set_current_path(recipe.folder))
    return inputError("'" + object + "' is compiled when it is linked, in '" +
                      recipe.folder + "', which is gone; build it again");
  scope_exit goBack([&] {
    if (sys::fs::set_current_path(here))
      status = 1;
  });
  Expected<Options> options = Options::parse(words);
  if (!options)
    return options.takeError();
  options->build.otherFiles = inputs;
  options->build.isAtLink = true;
  if (Error error =
          launchCompiler(*options, launch.installation, launch.out, launch.log)
              .moveInto(status))
    return error;
  return result;
}

Expected<std::string>
Completer::completeArchive(const object::Archive &archive) {
  std::vector<NewArchiveMember> members;
  Error problem = Error::success();
  SmallVector<object::Archive::Child> children;
  for (const object::Archive::Child &child : archive.children(problem))
    children.push_back(child);
  if (problem)
    return problem;
  for (const object::Archive::Child &child : children) {
    if (Error error = NewArchiveMember::getOldMember(child, true)
                          .moveInto(members.emplace_back()))
      return error;
    Expected<Cargo> cargo = readCargo(*members.back().Buf);
    if (!cargo)
      return cargo.takeError();
    if (!cargo->recipe)
      continue;
    Expected<std::string> object =
        compile(*cargo->recipe, members.back().MemberName);
    if (!object || status != 0)
      return object;
    Expected<std::string> contents = readFile(*object);
    if (!contents)
      return contents;
    std::unique_ptr<MemoryBuffer> complete =
        MemoryBuffer::getMemBufferCopy(*contents, members.back().MemberName);
    members.back().MemberName = complete->getBufferIdentifier();
    members.back().Buf = std::move(complete);
  }
  auto written =
      writeArchiveToBuffer(members, SymtabWritingMode::NormalSymtab,
                           object::Archive::K_GNU, true, /*Thin=*/false);
  if (!written)
    return written.takeError();
  return launch.scratch.add("a", (*written)->getBuffer());
}

Expected<std::string> Completer::complete(const std::string &path) {
  auto contents = MemoryBuffer::getFile(path, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  if (!contents || (!(*contents)->getBuffer().contains("gpurw_waiting")))
    return path;
  Expected<Cargo> cargo = readCargo(**contents);
  if (!cargo || !cargo->recipe)
    return cargo ? Expected<std::string>(path) : cargo.takeError();
  file_magic kind = identify_magic((*contents)->getBuffer());
  if (kind == file_magic::elf_relocatable)
    return compile(*cargo->recipe, path);
  if (kind != file_magic::archive)
    return inputError("'" + path +
                      "' has kernels that call into other files; link it "
                      "through 'gpu-rewrite launch' too");
  auto archive = object::Archive::create(**contents);
  return archive ? completeArchive(**archive) : archive.takeError();
}

Expected<int> Launch::completeInputs() {
  BumpPtrAllocator memory;
  SmallVector<const char *> expanded;
  for (const std::string &word : arguments)
    expanded.push_back(word.c_str());
  consumeError(cl::ExpansionContext(memory, cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(expanded));
  std::vector<std::string> words(expanded.begin(), expanded.end());
  if (any_of(words, [](StringRef word) {
        return is_contained({"-c", "-S", "-E", "-M", "-MM", "-dc", "-dw",
                             "-lib", "--lib", "--compile", "--device-c"},
                            word);
      }))
    return 0;
  isAtLink = true;
  std::vector<std::pair<size_t, std::string>> inputs = findLinkerInputs(words);
  for (const std::string &word : words)
    if (isSourceFile(word) && sys::fs::is_regular_file(word) &&
        (&word == words.data() || (&word)[-1] != "-include"))
      otherFiles.push_back(word);
  append_range(otherFiles, make_second_range(inputs));

  Completer completer(*this, {map_iterator(otherFiles.begin(), getAbsolutePath),
                              map_iterator(otherFiles.end(), getAbsolutePath)});
  std::map<std::string, std::string> completed;
  for (const auto &[index, path] : inputs) {
    if (!completed.contains(path))
      if (Error error = completer.complete(path).moveInto(completed[path]))
        return error;
    if (completer.status != 0)
      return completer.status;
    if (completed[path] != path) {
      words[index] = completed[path];
      arguments = words;
    }
  }
  return 0;
}

} // namespace gpurw
