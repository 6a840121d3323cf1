//===- Buffers.cpp - What became of stored values -------------------------===//

#include "gpu-rewrite/Plan/Buffers.h"
#include "gpu-rewrite/Plan/Report.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpurw {

StringRef Buffer::getKindName() const {
  static constexpr StringLiteral names[] = {"device", "host", "field",
                                            "parameter"};
  return names[static_cast<size_t>(kind)];
}

std::string Buffer::describe() const {
  std::string before = std::to_string(bytesBefore);
  StringRef unit = kind == Kind::Device || kind == Kind::Host
                       ? " bytes an element"
                       : " bytes";
  if (isNarrowed())
    return "'" + name + "' is narrowed from " + before + " to " +
           std::to_string(bytesAfter) + unit.str();
  return "'" + name + "' keeps its " + before + unit.str() +
         (isConverted ? " and is converted at the copy: " : ": ") + reason;
}

std::string PrecisionSwitch::describe() const {
  return "the project has its own precision switch, '" + name +
         "'; try that first: " + advice;
}

bool StorageReport::narrowsAnything() const {
  return any_of(buffers,
                [](const Buffer &buffer) { return buffer.isNarrowed(); });
}

bool StorageReport::narrowsFloats() const {
  return any_of(buffers, [](const Buffer &buffer) {
    return buffer.isNarrowed() && buffer.hasFloats;
  });
}

void printRemarks(const StorageReport &storage, bool everything,
                  DiagnosticPrinter &printer) {
  auto tag = [](Rule rule) { return " [" + getRuleName(rule).str() + "]"; };
  for (const PrecisionSwitch &choice : storage.switches)
    printer.print(choice.position, SourceMgr::DK_Remark,
                  choice.describe() + tag(Rule::PrecisionSwitch));
  for (const Buffer &buffer : storage.buffers) {
    // What the user chose needs no remark, and a host's array mostly follows
    // the device's.
    bool isNews = !buffer.isNarrowed() && buffer.rule != Rule::Policy &&
                  buffer.rule != Rule::KeepComment &&
                  buffer.kind != Buffer::Kind::Host;
    if (!isNews && !everything)
      continue;
    printer.print(buffer.position, SourceMgr::DK_Remark,
                  buffer.describe() + tag(buffer.rule));
    if (!buffer.isNarrowed() && buffer.origin.line != 0 &&
        buffer.origin != buffer.position)
      printer.print(buffer.origin, SourceMgr::DK_Note,
                    buffer.rule == Rule::Escape ? "it escapes here"
                                                : "the cause is here");
  }
}

void printBufferCounts(const StorageReport &storage, raw_ostream &os) {
  static constexpr std::pair<Buffer::Kind, StringLiteral> titles[] = {
      {Buffer::Kind::Device, "device buffers"},
      {Buffer::Kind::Host, "host arrays"},
      {Buffer::Kind::Field, "fields"},
      {Buffer::Kind::Parameter, "parameters and device scalars"}};
  for (auto [kind, title] : titles) {
    unsigned all = 0;
    unsigned narrowed = 0;
    unsigned converted = 0;
    for (const Buffer &buffer : storage.buffers) {
      all += buffer.kind == kind;
      narrowed += buffer.kind == kind && buffer.isNarrowed();
      converted += buffer.kind == kind && buffer.isConverted;
    }
    if (all > 0)
      os << "  " << title << ": " << narrowed << " of " << all << " narrowed"
         << (converted > 0
                 ? ", " + std::to_string(converted) + " converted at the copy"
                 : "")
         << "\n";
  }
  if (storage.buffers.empty())
    os << "  the kernels have no buffers of 64-bit numbers\n";
  if (storage.hasChecks)
    os << "  an integer that does not fit its narrowed buffer now stops the "
          "program\n";
  if (!storage.changedKernels.empty())
    os << "  launches out of sight must now pass narrower types to: "
       << join(storage.changedKernels, ", ") << "\n";
}

} // namespace gpurw
