//===- Facts.h - What the planner is told besides IR ------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_FACTS_H
#define GPU_REWRITE_PLAN_FACTS_H

#include "gpu-rewrite/Plan/Contexts.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace gpurw {

enum class Action : uint8_t {
  Keep,
  Narrow,
  /// Only `tune` asks for these: float despite the rules but only where it
  /// pays, and a running sum in two floats.
  Allow,
  Pair,
};

/// What `tune` has chosen for the operations that are written on one line.
struct LineChoice {
  std::optional<Action> action{};
  std::optional<MathPolicy> math{};

  auto operator<=>(const LineChoice &) const = default;
};

/// The symbols of the kernels that something is limited to. Empty for all.
using KernelFilter = std::set<std::string>;

/// What a comment, or an entry of the config file, asks for.
struct Directive {
  Action action = Action::Keep;
  LineRange lines;
  /// Set in place of `lines` for a parameter, which shares its line.
  SiteId site = noSite;
  KernelFilter kernels;
};

/// Has the code on some lines, and all that it calls, run under a context.
struct Attachment {
  std::string context;
  LineRange lines;
  KernelFilter kernels;
};

/// The user's word that a variable stays within bounds.
struct RangePromise {
  double lo = 0;
  double hi = 0;
  KernelFilter kernels;
};

/// What the front end knows about the source, whichever applier follows.
struct SourceFacts {
  /// The files that are not system headers. Reports point into these.
  std::set<std::string> userFiles;
  /// Of two that cover the same lines, the earlier one holds.
  std::vector<Directive> directives;
  /// By the site of the marks that the promised values pass through.
  std::map<SiteId, RangePromise> ranges;
  /// The doubles that float code fell into.
  std::set<SiteId> promoted;
  /// By the symbol of a kernel.
  std::map<std::string, std::vector<std::string>> parameterNames;
  /// The user's own flags turn float functions into intrinsics.
  bool hasFastMath = false;
  /// By name.
  std::map<std::string, Context> contexts;
  /// Of two that cover a line, the later one is the inner.
  std::vector<Attachment> attachments;

  /// For the source rewriter, by line and callee: the replacement of each use
  /// of a call, or an empty name for a use without one.
  std::map<SourcePosition, std::map<std::string, std::set<std::string>>>
      replacedCalls;

  /// The user's functions with their names, outer ones first.
  std::vector<std::pair<LineRange, std::string>> functions;
  /// These positions have no column.
  std::map<SourcePosition, LineChoice> tunedLines;
  std::set<std::pair<SourcePosition, std::string>> keptBuffers;

  /// Adds those of a file that this one's kernels call into.
  void add(const SourceFacts &other);
};

/// A scalar that the host hands to the device.
struct Slot {
  /// In place of a parameter's number: what a device variable holds.
  static constexpr int contents = -1;
  /// The same for the variable's own address.
  static constexpr int address = -2;

  /// A kernel or a device variable.
  std::string symbol;
  int parameter = contents;
  /// In bytes, within a struct or an array.
  int64_t offset = 0;

  auto operator<=>(const Slot &) const = default;
};

/// What the host's code shows of a slot. Other values may reach it too, so this
/// can make a rule keep more, and never proves anything.
struct HostValue {
  std::vector<double> constants;
  /// For a pointer: the numbers of the buffers that it may point into.
  std::set<unsigned> buffers;
  /// Where a loop on the host ends or goes on by what such a buffer holds.
  std::optional<SourcePosition> testedAt;
};

using HostFacts = std::map<Slot, HostValue>;

/// What a plan must respect if it is to be applied to text, where a variable
/// has one type and a function has one body.
struct TextConstraints {
  /// Sites that must agree, beyond the copies of one site.
  std::vector<std::pair<SiteId, SiteId>> ties;
  /// Sites that may not be edited, each with the reason.
  std::map<SiteId, std::string> uneditable;
  /// Sites that stay wide, with all that is tied to them.
  std::set<SiteId> pinned;
  /// Calls that go on using the original of a function whose twin is edited.
  std::set<SourcePosition> keptCalls;
  /// Integer sites whose type in source is unsigned.
  std::set<SiteId> unsignedSites;
  /// Divisions whose divisor is written as a call of `sqrt`.
  std::set<SiteId> rootDivisions;
  /// Additions that can be written with a second float.
  std::set<SiteId> pairableSums;
  /// False for source that a plain C or C++ compiler must still accept.
  bool hasIntrinsics = true;

  bool operator==(const TextConstraints &) const = default;
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_FACTS_H
