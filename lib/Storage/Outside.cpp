//===- Outside.cpp - What code out of sight relies on ---------------------===//

#include "Solver.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw::storage {

const UnreadFile *Solver::findReader(StringRef name,
                                     const std::set<std::string> &headers,
                                     bool isLinked) const {
  for (const UnreadFile &file : request.unread)
    if (file.words.contains(name.str()) &&
        ((isLinked && file.isLinked) ||
         any_of(headers, [&](const std::string &header) {
           return file.includes.contains(header);
         })))
      return &file;
  return nullptr;
}

/// Empty if all the code that uses `entry` changes with it.
std::string Solver::findOutsideUse(const Export &entry) const {
  std::string name = "'" + entry.name + "'";
  if (!entry.isDefined)
    return entry.isUsed
               ? "it reaches " + name + ", whose definition is out of sight"
               : "";
  if (const UnreadFile *reader =
          findReader(entry.name, entry.headers, !entry.isInline))
    return sys::path::filename(reader->path).str() + " also uses " + name +
           (request.blind.contains(reader->path)
                ? ", through a system or precompiled header"
                : ", and is not among the files given");
  if (isWhole || entry.isKernel)
    return "";
  // Edits on disk reach every file that includes the header.
  if (entry.isInline)
    return request.isPermanent ? ""
                               : "other files may be compiled with " + name +
                                     " as its header has it";
  // A C++ function whose parameters change gets another symbol, so a caller
  // that was missed cannot link.
  bool isInReach = !entry.headers.empty() ||
                   (!entry.isOnDevice &&
                    (!program.hasMain || entry.symbols.contains(entry.name)));
  return isInReach
             ? "code out of sight may use " + name +
                   (program.hasMain ? "" : ", since no file given has 'main'")
             : "";
}

void Solver::findEscapes() {
  isWhole = program.hasMain && !request.hasOtherObjects &&
            all_of(make_second_range(program.exports), [](const Export &entry) {
              return entry.isDefined || !entry.isUsed;
            });
  DenseMap<Shape, const Function *> callees;
  for (const Function &function : program.functions)
    if (!function.isDefined && function.firstCall)
      for (Shape shape : function.signature)
        callees[shape] = &function;
  for (const Export &entry : make_second_range(program.exports)) {
    std::string reason = findOutsideUse(entry);
    for (Shape shape : reason.empty() ? std::set<Shape>() : entry.shapes) {
      const Function *callee =
          entry.isDefined ? nullptr : callees.lookup(shape);
      pin({shape, Depth::Everything, Rule::Escape, reason,
           callee ? *callee->firstCall : entry.position});
    }
  }
}

void Solver::findPassedOver() {
  std::vector<bool> isLeft = findCalled(program, [&](FunctionId id) {
    return program.functions[id].isPassedOver;
  });
  StringRef reason = "code that --kernel or --exclude leaves alone uses it";
  for (const Access &access : program.accesses)
    if (isLeft[access.function])
      pin({access.shape, Depth::Layout, Rule::Tie, reason.str(),
           access.position});
  for (const Function &function : program.functions)
    for (Shape shape : function.isPassedOver ? ArrayRef(function.signature)
                                             : ArrayRef<Shape>())
      pin({shape, Depth::Everything, Rule::Tie, reason.str(),
           function.position});
}

/// Whether `text` hands on the address of `name`, as opposed to using its
/// values.
static bool takesAddress(StringRef text, StringRef name, bool isIndexed) {
  auto isInWord = [](char c) { return isAlnum(c) || c == '_'; };
  for (size_t at = text.find(name); at != StringRef::npos;
       at = text.find(name, at + 1)) {
    StringRef before = text.take_front(at);
    StringRef after = text.drop_front(at + name.size());
    if ((!before.empty() && isInWord(before.back())) ||
        (!after.empty() && isInWord(after.front())))
      continue;
    before = before.rtrim();
    if ((before.ends_with("&") && !before.ends_with("&&")) ||
        (isIndexed && !after.ltrim().starts_with("[") &&
         !after.ltrim().starts_with("->")))
      return true;
  }
  return false;
}

/// Other flags may bring to life what an `#if` has hidden, and that gets no
/// edits.
void Solver::followSkippedText() {
  DenseSet<Shape> indexed;
  for (const Anchor &step : program.indexed)
    indexed.insert(shapes.getGroup(step.shape));
  for (const auto &[place, skipped] : program.skipped) {
    const auto &[path, offset] = place;
    if (auto parses = program.parsesOfFile.find(path);
        !request.isPermanent || parses == program.parsesOfFile.end() ||
        skipped.count < parses->second)
      continue;
    for (const Name &name : program.names) {
      bool isInScope = !name.scope || (name.scope.path == path &&
                                       name.scope.span.begin <= offset &&
                                       offset < name.scope.span.end);
      if (isInScope &&
          takesAddress(skipped.text, name.name,
                       shapes.getForm(name.shape) == Form::Pointer ||
                           indexed.contains(shapes.getGroup(name.shape))))
        pin({name.shape, Depth::Everything, Rule::Escape,
             "code that this '#if' hides uses '" + name.name +
                 "', and would not be edited",
             skipped.position});
    }
  }
}

void Solver::describeInterface(Result &result) const {
  auto isChanged = [&](Shape shape) {
    return reachesNarrowed(shape, Depth::Everything);
  };
  for (const Export &entry : make_second_range(program.exports))
    if (any_of(entry.shapes, isChanged))
      for (const std::string &symbol : entry.symbols)
        result.symbols[symbol] = entry.name;
  for (const Function &function : program.functions)
    if (function.isKernel && !function.firstCall &&
        any_of(function.signature, isChanged))
      result.report.changedKernels.insert(function.name);
}

} // namespace gpurw::storage
