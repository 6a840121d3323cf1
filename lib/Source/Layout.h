//===- Layout.h - Where the edits of each function go -----------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_LAYOUT_H
#define GPU_REWRITE_LIB_SOURCE_LAYOUT_H

#include "HiddenText.h"

#include <deque>

namespace gpurw {

/// What earlier rounds gave up for one function.
struct Setback {
  MacroReach reach = MacroReach::Everywhere;
  bool keepsSignature = false;
  /// Its double instantiations are not turned into float ones.
  bool keepsBinding = false;
  /// Each instantiation gets a twin of its own.
  bool isSplit = false;
  bool lacksGuard = false;
  std::string obstacle;
};

struct Setbacks {
  /// By the key of the `FunctionRecord`.
  std::map<std::string, Setback> functions;
  /// The keys of sites that stay double, and of variables that are left to the
  /// compiler because those linked to them stay double.
  std::set<std::string> wide;
  std::set<std::string> unlinked;
  std::set<SourcePosition> keptCalls;
};

struct FunctionText;

/// One function of one survey.
struct Instance {
  const FunctionRecord *record = nullptr;
  FunctionId id;
  /// Itself, the one in another file, or null.
  Instance *definition = nullptr;
  /// Itself, or for a lambda the function that it is edited with.
  Instance *whole = nullptr;
  std::vector<Instance *> parts;
  /// That of `whole`. Null without a definition.
  FunctionText *text = nullptr;

  bool isReached = false;
  bool isKernel = false;
  bool isOutOfLine = false;
  /// Code that is not rewritten may run it.
  bool isOutside = false;
  bool isOutsideOnDevice = false;
  /// What it has for the precision of its text.
  Binding binding = Binding::Other;
  bool rebinds = false;

  /// Edits that are written with the precision's name mean nothing to it.
  bool isNeutral() const {
    return whole->binding == Binding::Double && !whole->rebinds;
  }
  bool isEdited() const { return isReached && !isNeutral(); }
};

/// One definition, with all the instances that share it.
struct FunctionText {
  std::string key;
  std::vector<Instance *> instances;
  Setback setback;
  /// The name to write in place of `float`, if there is one.
  std::string precision;
  Placement placement = Placement::Nowhere;
  /// Why it is nowhere.
  std::string obstacle;
  bool isShared = false;
  bool isSharedOnDevice = false;
  bool keepsSignature = false;
  /// Every call from the kernels could name a twin, and one in its own file.
  bool canCallTwin = true;
  bool canCallLocalTwin = true;
  /// A file without the definition calls it.
  bool isCalledFromAfar = false;

  const FunctionRecord &getRecord() const { return *instances.front()->record; }
  /// Whether code in double goes on using the edited text.
  bool servesDouble() const;
  bool servesOutside() const;
};

class Layout {
public:
  Layout(llvm::ArrayRef<Survey> surveys, const Reach &reach,
         const HiddenText &hidden, const Setbacks &setbacks);

  const Instance &get(FunctionId id) const {
    return instances[firstOfUnit[id.unit] + id.index];
  }
  /// The definition that `call` leads to, or null.
  Instance *getCallee(const Instance &caller, const CallRecord &call) const {
    return get({caller.id.unit, call.callee}).definition;
  }

  /// Whether `call` leads to the original, whatever becomes of its callee.
  bool isLeftAlone(const CallRecord &call) const {
    return call.isConstant || keptCalls.contains(call.position);
  }

  std::set<SourcePosition> keptCalls;
  std::deque<Instance> instances;
  std::map<std::string, FunctionText> texts;

private:
  Instance &at(FunctionId id) {
    return instances[firstOfUnit[id.unit] + id.index];
  }

  void addReach(const Reach &reach);
  void addTexts(const Setbacks &setbacks);
  void linkDeclarations();
  void findOutside(const Reach &reach, const HiddenText &hidden);
  void markOutside(Instance &instance, bool isOnDevice);
  /// The pattern stands for instantiations that are out of sight.
  void share(FunctionText &text, bool isOnDevice, bool withPattern);
  bool checkCall(const Instance &caller, const CallRecord &call);
  void checkCalls();

  std::vector<size_t> firstOfUnit;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_LAYOUT_H
