//===- Report.cpp - A plan, told to the user ------------------------------===//

#include "gpu-rewrite/Plan/Report.h"
#include "llvm/Support/raw_ostream.h"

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

static bool yieldsToForce(Rule rule) {
  return rule != Rule::BitPattern && rule != Rule::KeepComment;
}

/// What stays as it was inside a library is no concern of the user's.
static bool isNews(const Decision &decision) {
  return decision.isOperation &&
         (decision.isInUserCode || decision.isNarrowed());
}

void Tally::add(const Plan &plan) {
  std::set<std::tuple<Place, Aspect, Outcome>> counted;
  for (const Decision &decision : plan.getDecisions()) {
    Place place = decision.place;
    if (place.site != noSite)
      place.copy = 0;
    if (!isNews(decision) ||
        !counted.emplace(place, decision.aspect, decision.outcome).second)
      continue;
    if (decision.aspect == Aspect::Math) {
      cheaperMath += decision.isNarrowed();
    } else if (decision.aspect == Aspect::Integer) {
      ++(decision.isNarrowed() ? integersNarrowed : integersKept);
    } else if (decision.outcome == Outcome::Kept) {
      ++floatsKept;
      floatsUnprofitable += decision.rule == Rule::Unprofitable;
      floatsForceable += yieldsToForce(decision.rule);
    } else {
      ++(decision.isNarrowed() ? floatsNarrowed : floatsRefused);
    }
  }
}

/// What the cost model or the user chose needs no remark at every line.
static bool deservesRemark(const Decision &decision) {
  return decision.aspect == Aspect::Float && !decision.isNarrowed() &&
         decision.rule != Rule::Unprofitable &&
         decision.rule != Rule::KeepComment;
}

static StringRef describeOutcome(const Decision &decision) {
  if (decision.aspect == Aspect::Math)
    return decision.isNarrowed() ? "made cheaper" : "kept the library function";
  if (decision.outcome == Outcome::Refused)
    return "not edited";
  if (decision.aspect == Aspect::Integer)
    return decision.isNarrowed() ? "narrowed to 32 bits" : "kept in 64 bits";
  return decision.isNarrowed() ? "narrowed to float" : "kept in double";
}

void printRemarks(const Plan &plan, bool everything,
                  DiagnosticPrinter &printer) {
  std::map<std::pair<SourcePosition, Rule>, const Decision *> remarks;
  for (const Decision &decision : plan.getDecisions()) {
    if (!isNews(decision) || !(everything || deservesRemark(decision)))
      continue;
    SourcePosition key = decision.position;
    if (!everything)
      key.column = 0;
    remarks.try_emplace({key, decision.rule}, &decision);
  }
  for (const auto &[key, decision] : remarks)
    printer.print(decision->position, SourceMgr::DK_Remark,
                  describeOutcome(*decision) + ": " + decision->reason + " [" +
                      getRuleName(decision->rule) + "]");
}

void printSummary(const Tally &tally, StringRef device, StringRef forceCommand,
                  raw_ostream &os) {
  unsigned floats =
      tally.floatsNarrowed + tally.floatsKept + tally.floatsRefused;
  unsigned integers = tally.integersNarrowed + tally.integersKept;
  os << "gpu-rewrite: " << (tally.changesAnything() ? "" : "nothing changed; ")
     << "costs are those of " << device << "\n";
  if (floats > 0) {
    os << "  double operations: " << tally.floatsNarrowed << " of " << floats
       << " narrowed to float";
    if (unsigned byRule = tally.floatsKept - tally.floatsUnprofitable)
      os << ", " << byRule << " kept by a rule";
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
       << integers << " narrowed to 32 bits\n";
  if (tally.cheaperMath > 0)
    os << "  math calls and divisions made cheaper: " << tally.cheaperMath
       << "\n";
  if (floats + integers + tally.cheaperMath == 0)
    os << "  the kernels have no 64-bit arithmetic that this policy covers\n";
  if (tally.floatsNarrowed > 0)
    os << "  results now have about 7 digits: compare them on your data with "
          "a build under --no-rewrite\n";
  else if (tally.floatsForceable > 0)
    os << "  to narrow the doubles anyway: " << forceCommand << "\n";
}

} // namespace gpurw
