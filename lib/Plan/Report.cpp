//===- Report.cpp - A plan, told to the user ------------------------------===//

#include "gpu-rewrite/Plan/Report.h"
#include "gpu-rewrite/Plan/Findings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>

using namespace llvm;

namespace gpurw {

StringRef DiagnosticPrinter::getLine(const SourcePosition &position) {
  auto [entry, isNew] = bufferOfFile.try_emplace(position.file, 0);
  if (isNew)
    if (auto buffer = MemoryBuffer::getFile(position.file))
      entry->second = sources.AddNewSourceBuffer(std::move(*buffer), SMLoc());
  if (entry->second == 0)
    return {};
  SMLoc start =
      sources.FindLocForLineAndColumn(entry->second, position.line, 1);
  if (!start.isValid())
    return {};
  const char *end = sources.getMemoryBuffer(entry->second)->getBufferEnd();
  return StringRef(start.getPointer(), end - start.getPointer())
      .take_until([](char c) { return c == '\n' || c == '\r'; });
}

void DiagnosticPrinter::print(const SourcePosition &position,
                              SourceMgr::DiagKind kind, const Twine &message) {
  if (position.line == 0) {
    StringRef prefix = position.file.empty() ? StringRef("gpu-rewrite")
                                             : StringRef(position.file);
    SMDiagnostic(prefix, kind, message.str()).print(nullptr, os);
    return;
  }
  StringRef line = getLine(position);
  bool hasCaret = position.column > 0 && position.column <= line.size();
  int column = hasCaret ? static_cast<int>(position.column) - 1 : -1;
  SMDiagnostic(sources, SMLoc(), position.file, static_cast<int>(position.line),
               column, kind, message.str(), line, {})
      .print(nullptr, os);
}

bool DiagnosticPrinter::remarkOnce(const SourcePosition &position,
                                   const std::string &message) {
  bool isNew = remarks.emplace(position, message).second;
  if (isNew)
    print(position, SourceMgr::DK_Remark, message);
  return isNew;
}

void DiagnosticPrinter::note(const SourcePosition &position,
                             const Twine &message) {
  os << position.file << ":" << position.line << ":" << position.column
     << ": note: " << message << "\n";
}

void DiagnosticPrinter::noteCallPath(const Decision &decision) {
  if (!decision.callPath.empty())
    for (const CallStep &step :
         reverse(ArrayRef(decision.callPath).drop_back()))
      note(step.position, "called from '" + step.function + "'");
}

static bool yieldsToForce(Rule rule) {
  return !is_contained({Rule::BitPattern, Rule::KeepComment, Rule::Deliberate},
                       rule);
}

/// The name of a lambda's kernel has the parameters of the function around it.
static std::string dropParameters(StringRef name) {
  if (!name.contains(")::'lambda") && !name.contains(")::$_"))
    return name.str();
  std::string shorter;
  int depth = 0;
  for (char next : name) {
    depth -= next == ')';
    if (depth == 0)
      shorter += next;
    depth += next == '(';
  }
  return shorter;
}

void Tally::add(const Plan &plan) {
  for (const Advice &advice : plan.advice)
    if (advice.rule == Rule::MemoryBound)
      memoryBound.insert(dropParameters(getDisplayName(advice.kernel)));
  std::set<std::tuple<Place, Aspect, Outcome>> counted;
  for (const Decision &decision : plan.getDecisions()) {
    Place place = decision.place;
    if (place.site != noSite)
      place.copy = 0;
    if (!decision.isOperation || !isNews(decision) ||
        decision.rule == Rule::Policy ||
        !counted.emplace(place, decision.aspect, decision.outcome).second)
      continue;
    if (decision.aspect == Aspect::Math) {
      cheaperMath +=
          decision.isNarrowed() &&
          !is_contained({Rule::FloatPair, Rule::RunningTotal}, decision.rule);
    } else if (decision.aspect == Aspect::Integer) {
      ++(decision.isNarrowed() ? integersNarrowed : integersKept);
      integersGuarded += decision.rule == Rule::GuardedInteger;
    } else if (decision.outcome == Outcome::Kept) {
      ++floatsKept;
      floatsUnprofitable += decision.rule == Rule::Unprofitable;
      floatsDeliberate += decision.rule == Rule::Deliberate;
      floatsForceable += yieldsToForce(decision.rule);
    } else {
      ++(decision.isNarrowed() ? floatsNarrowed : floatsRefused);
    }
  }
}

namespace {

/// Prints each line once for each rule.
class Remarks {
public:
  Remarks(DiagnosticPrinter &printer, bool byColumn)
      : printer(printer), byColumn(byColumn) {}

  bool print(const SourcePosition &position, Rule rule, const std::string &text,
             bool isShortcut = false) {
    bool isNew = printed
                     .emplace(position.file, position.line,
                              byColumn ? position.column : 0, rule, isShortcut)
                     .second;
    return isNew && printer.remarkOnce(
                        position, text + " [" + getRuleName(rule).str() + "]");
  }
  bool print(const Decision &decision) {
    return print(decision.position, decision.rule, describe(decision),
                 decision.aspect == Aspect::Math && decision.isNarrowed());
  }

private:
  DiagnosticPrinter &printer;
  bool byColumn;
  std::set<std::tuple<std::string, unsigned, unsigned, Rule, bool>> printed;
};

} // namespace

/// Generated code can have thousands of lines that a rule keeps.
static constexpr size_t mostRemarksOnAHazard = 20;
static constexpr size_t mostRemarksOnHazards = 100;

/// Returns the number of remarks, which stop at their limit.
static size_t printHazard(Hazard hazard, Remarks &remarks,
                          DiagnosticPrinter &printer) {
  llvm::sort(hazard.kept, [](const Decision *a, const Decision *b) {
    return std::tie(a->position, a) < std::tie(b->position, b);
  });
  const Decision *last = nullptr;
  size_t printed = 0;
  for (const Decision *decision : hazard.kept) {
    if (printed < mostRemarksOnAHazard && remarks.print(*decision)) {
      last = decision;
      ++printed;
    }
  }
  if (!last)
    return 0;
  printer.noteCallPath(*last);
  size_t count = hazard.countOperations();
  printer.note(hazard.origin,
               "this keeps " + Twine(count) +
                   (count == 1 ? " operation" : " operations") +
                   ", by estimate " + Twine(std::lround(100 * hazard.gain)) +
                   "% of the arithmetic of '" + getDisplayName(hazard.kernel) +
                   "'" +
                   (hazard.rule == Rule::BitPattern
                        ? ""
                        : "; '// gpu-rewrite: narrow' here overrules it"));
  return printed;
}

static void printHazards(const Plan &plan, Remarks &remarks,
                         DiagnosticPrinter &printer) {
  size_t printed = 0;
  for (const Hazard &hazard : rankHazards(plan)) {
    if (printed >= mostRemarksOnHazards) {
      printer.print({}, SourceMgr::DK_Note,
                    "the rules keep more, which matters less; --explain and "
                    "--report list it all");
      return;
    }
    printed += printHazard(hazard, remarks, printer);
  }
}

void printRemarks(const Plan &plan, bool everything,
                  DiagnosticPrinter &printer) {
  Remarks remarks(printer, /*byColumn=*/everything);
  if (!everything)
    printHazards(plan, remarks, printer);
  // What the cost model or the user chose needs no remark at every line.
  for (const Decision *decision : listSites(plan))
    if (decision->isOperation &&
        (everything || (decision->aspect == Aspect::Float &&
                        (decision->outcome == Outcome::Refused ||
                         decision->rule == Rule::IntrinsicDomain))))
      remarks.print(*decision);
  for (const Advice &advice : plan.advice)
    if (everything || advice.rule != Rule::MemoryBound)
      remarks.print(advice.position, advice.rule, advice.text);
  if (everything)
    for (const Guard &guard : plan.guards)
      printer.print({}, SourceMgr::DK_Note,
                    "'" + getDisplayName(guard.kernel) +
                        "' runs in 32 bits if " +
                        (guard.isOnHost ? "its launch" : "it") + " finds " +
                        guard.description);
}

std::string listSome(const std::set<std::string> &names) {
  constexpr size_t most = 4;
  SmallVector<StringRef> all(names.begin(), names.end());
  return join(ArrayRef(all).take_front(most), ", ") +
         (all.size() > most
              ? " and " + std::to_string(all.size() - most) + " more"
              : "");
}

/// Ends a summary with what to check, or with what would change more.
static void printNextSteps(const Tally &tally, const StorageReport *storage,
                           function_ref<std::string(StringRef)> spellCommand,
                           raw_ostream &os) {
  if (!storage && (tally.floatsUnprofitable > 0 || !tally.memoryBound.empty()))
    os << (tally.floatsNarrowed > 0
               ? "  to halve the arrays too: "
               : "  only smaller arrays would gain; to halve them: ")
       << spellCommand("--all") << "\n";
  bool hasForceableBuffer =
      storage && any_of(storage->buffers, [](const Buffer &buffer) {
        return buffer.hasFloats && buffer.kind != Buffer::Kind::Host &&
               (buffer.rule == Rule::HostUse ||
                (isNumerical(buffer.rule) && yieldsToForce(buffer.rule)));
      });
  if (tally.floatsNarrowed > 0 || (storage && storage->narrowsFloats()))
    os << "  results now have about 7 digits; to measure their error: "
       << spellCommand("check") << "\n";
  else if (tally.floatsForceable > 0 || hasForceableBuffer)
    os << "  to narrow the doubles anyway: " << spellCommand("--force") << "\n";
  else if (tally.floatsDeliberate > 0)
    os << "  to narrow deliberate doubles too: "
       << spellCommand("--float=compute") << "\n";
}

void printSummary(const Tally &tally, const StorageReport *storage,
                  StringRef file, StringRef device,
                  function_ref<std::string(StringRef)> spellCommand,
                  raw_ostream &os) {
  unsigned floats =
      tally.floatsNarrowed + tally.floatsKept + tally.floatsRefused;
  unsigned integers = tally.integersNarrowed + tally.integersKept;
  os << "gpu-rewrite: " << file << (file.empty() ? "" : ": ")
     << (tally.changesAnything() ||
                 (storage && (storage->narrowsAnything() || !file.empty()))
             ? ""
             : "nothing changed; ")
     << "costs are those of " << device << "\n";
  if (storage) {
    for (const PrecisionSwitch &choice : storage->switches)
      os << "  " << choice.describe()
         << (storage->narrowsFloats()
                 ? "; the narrowed buffers no longer follow it"
                 : "")
         << "\n";
    // A step of a build has only the edits. Their summary came with the plan.
    if (file.empty())
      printBufferCounts(*storage, os);
  }
  if (floats > 0) {
    os << "  double operations: " << tally.floatsNarrowed << " of " << floats
       << " narrowed to float";
    if (unsigned byRule = tally.floatsKept - tally.floatsUnprofitable -
                          tally.floatsDeliberate)
      os << ", " << byRule << " kept by a rule";
    if (tally.floatsDeliberate > 0)
      os << ", " << tally.floatsDeliberate << " deliberate";
    if (tally.floatsUnprofitable > 0)
      os << ", " << tally.floatsUnprofitable
         << " kept because conversions would cost more than they save";
    if (tally.floatsRefused > 0)
      os << ", " << tally.floatsRefused
         << " not editable ('gpu-rewrite compile' reaches them)";
    os << "\n";
  }
  if (integers > 0)
    os << "  64-bit integer operations: " << tally.integersNarrowed << " of "
       << integers << " narrowed to 32 bits"
       << (tally.integersGuarded == 0
               ? ""
               : ", " + std::to_string(tally.integersGuarded) +
                     " of them under a guard")
       << "\n";
  if (tally.cheaperMath > 0)
    os << "  math calls and divisions made cheaper: " << tally.cheaperMath
       << "\n";
  if (floats + integers + tally.cheaperMath == 0 && !storage)
    os << "  the kernels have no 64-bit arithmetic that this policy covers\n";
  if (!tally.memoryBound.empty())
    os << "  waits for memory anyway, by estimate: "
       << listSome(tally.memoryBound) << "\n";
  printNextSteps(tally, storage, spellCommand, os);
}

} // namespace gpurw
