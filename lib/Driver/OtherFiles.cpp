//===- OtherFiles.cpp - Finds bodies in the other files of a run ----------===//

#include "OtherFiles.h"
#include "Session.h"
#include "gpu-rewrite/Numerics/MathTable.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace gpurw {

std::vector<std::pair<size_t, std::string>>
findLinkerInputs(ArrayRef<std::string> words) {
  std::vector<std::string> folders;
  for (auto [index, word] : enumerate(words))
    if (word.starts_with("-L"))
      folders.push_back(word == "-L" && index + 1 < words.size()
                            ? words[index + 1]
                            : word.substr(2));
  std::vector<std::pair<size_t, std::string>> inputs;
  for (auto [index, word] : enumerate(words)) {
    std::vector<std::string> paths;
    if (word.starts_with("-l:"))
      for (const std::string &folder : folders)
        paths.push_back(folder + "/" + word.substr(3));
    else if (word.starts_with("-l"))
      for (const std::string &folder : folders)
        for (const char *ending : {".so", ".a"})
          paths.push_back(folder + "/lib" + word.substr(2) + ending);
    else if (isLinkerInput(word) && (index == 0 || words[index - 1] != "-o"))
      paths.push_back(word);
    auto found = find_if(paths, [](const std::string &path) {
      return sys::fs::is_regular_file(path);
    });
    if (found != paths.end())
      inputs.emplace_back(index, *found);
  }
  return inputs;
}

/// The flags of a run are for its language, which need not be the file's.
static std::vector<std::string> adaptFlags(ArrayRef<std::string> flags,
                                           StringRef file) {
  std::vector<std::string> adapted;
  bool isC = file.ends_with(".c");
  for (size_t index = 0; index < flags.size(); ++index)
    if (flags[index] == "-x")
      ++index;
    else if (!flags[index].starts_with("-std=") ||
             isC != StringRef(flags[index]).contains("++"))
      adapted.push_back(flags[index]);
  return adapted;
}

Expected<std::optional<Bodies>> readBodies(Session &session,
                                           const std::string &file,
                                           const std::string &arch,
                                           raw_ostream &log) {
  const Options &options = session.options;
  bool isOwn = options.command == Command::Launch && file == options.files[0];
  bool isCuda = isCudaFile(file) || (isOwn && !options.build.fileId.empty());
  if (!isCuda && !arch.empty())
    return std::nullopt;
  Expected<ParseJob> job = session.makeJob(
      file, arch.empty() ? options.archs.front() : arch, isCuda);
  if (!job)
    return job.takeError();
  std::vector<std::string> flags =
      job->hostFlags.empty() ? job->flags.vec() : job->hostFlags.vec();
  if (!isCuda && !isOwn)
    job->flags = flags = adaptFlags(flags, file);
  job->parsesHostSide = isCuda && arch.empty();
  job->hasShortLongDouble = arch.empty();
  job->showsWarnings = false;
  job->inputs = nullptr;
  LLVMContext context;
  Expected<std::unique_ptr<ParsedFile>> parsed = parse(*job, context, log);
  if (!parsed)
    return parsed.takeError();
  return Bodies::take(*(*parsed)->module, (*parsed)->facts, arch);
}

Error OtherFiles::read(const std::string &file, const std::string &arch,
                       std::list<Offer> &found) {
  if (!isLinkerInput(file)) {
    Expected<std::optional<Bodies>> bodies =
        readBodies(session, file, arch, session.log);
    if (bodies && *bodies)
      found.push_back({std::move(**bodies), nullptr});
    return bodies.takeError();
  }
  auto contents = MemoryBuffer::getFile(file, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  Expected<Cargo> cargo = contents ? readCargo(**contents) : Cargo();
  if (cargo && arch.empty())
    hidden[file] = std::move(cargo->hidden);
  if (cargo)
    for (Bodies &bodies : cargo->bodies)
      if (bodies.arch == arch)
        found.push_back({std::move(bodies), nullptr});
  return cargo.takeError();
}

/// Nearly every kernel calls math, and hardly any file defines it.
static bool mayDefine(const std::string &source, StringRef function) {
  return Regex(("(^|double|float|int|long)[[:space:]]*" + function +
                "[[:space:]]*\\(")
                   .str(),
               Regex::Newline)
      .match(expectedToOptional(readFile(source)).value_or(""));
}

Expected<OtherFiles::Offer *> OtherFiles::find(StringRef symbol,
                                               const std::string &file,
                                               const std::string &arch) {
  std::vector<std::string> files = session.options.files;
  append_range(files, session.options.build.otherFiles);
  append_range(files,
               make_second_range(findLinkerInputs(session.options.flags)));
  std::erase(files, file);
  // The linker takes nothing from a library that an object defines.
  auto isLibrary = [](StringRef path) {
    return isLinkerInput(path) && !path.ends_with(".o");
  };
  std::vector<std::string> libraries;
  copy_if(files, std::back_inserter(libraries), isLibrary);
  std::erase_if(files, isLibrary);
  append_range(files, libraries);
  for (const std::string &other : files) {
    if (findMathFunction(symbol) && !isLinkerInput(other) &&
        !mayDefine(other, symbol))
      continue;
    auto [entry, isNew] = offers.try_emplace({other, arch});
    if (isNew)
      if (Error error = read(other, arch, entry->second))
        return error;
    for (Offer &offer : entry->second) {
      if (!offer.bodies.symbols.contains(symbol.str()))
        continue;
      if (!offer.module)
        if (Error error = offer.bodies.load(session.llvmContext, lastSite)
                              .moveInto(offer.module))
          return inputError("cannot read the IR of '" + other +
                            "': " + toString(std::move(error)));
      return &offer;
    }
    if (hidden[other].contains(symbol.str()))
      break;
  }
  return nullptr;
}

FindDefinition OtherFiles::makeFinder(const std::string &file,
                                      const std::string &arch,
                                      SourceFacts &facts) {
  auto known = std::make_shared<std::set<const Offer *>>();
  return [=, this, &facts](StringRef symbol,
                           bool forDevice) -> const GlobalValue * {
    if (problem)
      return nullptr;
    Expected<Offer *> offer = find(symbol, file, forDevice ? arch : "");
    if (!offer)
      problem = offer.takeError();
    if (problem || !*offer)
      return nullptr;
    if (known->insert(*offer).second)
      facts.add((*offer)->bodies.facts);
    return (*offer)->module->getNamedValue(symbol);
  };
}

Error OtherFiles::takeError() {
  std::optional<Error> taken = std::exchange(problem, std::nullopt);
  return taken ? std::move(*taken) : Error::success();
}

} // namespace gpurw
