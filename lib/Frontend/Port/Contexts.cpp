//===- Contexts.cpp - Applies contexts to a call graph --------------------===//
//
// The walk starts at each kernel, in the default context. A call on a line with
// other contexts goes to a copy of the callee that is made for exactly those.
// Replacements and hooks are applied here. The policy is left in each
// instruction's location, where it survives inlining and the planner reads it.
//
//===----------------------------------------------------------------------===//

#include "Port.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Numerics/MathTable.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpurw {
namespace {

using Kind = CallRule::Kind;

/// All that decides how a piece of code is rewritten.
struct Setting {
  /// The names of the contexts, outermost first. Each is there once.
  std::vector<std::string> contexts;
  /// The rules whose replacements this code is part of.
  std::set<const CallRule *> replacing{};
  bool isInHook = false;
  bool isSkipped = false;
  /// Set only if some attachment is limited to kernels.
  std::string kernel{};

  auto operator<=>(const Setting &) const = default;
};

class ContextApplier {
public:
  ContextApplier(Module &module, const PortJob &job)
      : module(module), job(job), facts(job.facts) {}

  Error run();

private:
  Function *getCopy(Function &original, const Setting &setting);
  Setting enter(Setting setting, const Instruction &instruction) const;
  void markPolicy(Instruction &instruction, const Setting &setting) const;
  SmallVector<CallRule *> findRules(const Function &callee,
                                    const Setting &setting) const;
  Expected<SmallVector<Function *>> findOverloads(const CallRule &rule,
                                                  const CallBase &call) const;
  Error refuseSignature(const CallRule &rule, const CallBase &call) const;
  Error addHook(const CallRule &rule, CallBase &call, Setting setting);
  Expected<CallBase *> replace(const CallRule &rule, CallBase &call);
  void noteReplacements(const CallBase &call, const CallRule *chosen,
                        Setting &inside);
  Error visitCall(CallBase &call, const Setting &setting);

  Module &module;
  const PortJob &job;
  SourceFacts &facts;
  std::map<std::pair<Function *, Setting>, Function *> copies;
  SmallVector<std::pair<Function *, Setting>> work;
};

} // namespace

std::vector<std::string> listContextFunctions(const PortJob &job) {
  std::vector<std::string> symbols;
  if (!job.isForSource)
    for (const Context &context : make_second_range(job.facts.contexts))
      for (const CallRule &rule : context.rules)
        append_range(symbols, rule.function.symbols);
  return symbols;
}

static const MathFunction *findNamedMath(StringRef name) {
  name.consume_front("::");
  name.consume_front("std::");
  const MathFunction *math = findMathFunction(name);
  return math && name == math->name ? math : nullptr;
}

/// A math function has one name in all its forms: `exp` is also `expf`,
/// `std::exp`, libdevice's and LLVM's. It is not another library's `exp`.
static bool isCallOf(const Function &callee, StringRef name) {
  const MathFunction *math = findNamedMath(name);
  if (!math)
    return isNamed(callee, name);
  std::string plain = demangle(getSymbol(callee));
  if (StringRef(plain).split('(').first.contains("::")
          ? isNamed(callee, "std::" + math->name.str()) &&
                callee.getReturnType()->isFloatingPointTy() &&
                !StringRef(plain).contains("complex")
          : isNamed(callee, math->name) || isNamed(callee, math->getName(true)))
    return true;
  StringRef symbol = callee.getName();
  if (symbol.consume_front("llvm."))
    symbol = symbol.split('.').first;
  return callee.isDeclaration() && findMathFunction(symbol) == math;
}

/// The types as C++ spells them. Nothing for a C function.
static std::optional<std::vector<std::string>>
spellParameters(const Function &function) {
  ItaniumPartialDemangler demangler;
  std::string symbol = getSymbol(function).str();
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction())
    return std::nullopt;
  std::unique_ptr<char, decltype(&std::free)> list(
      demangler.getFunctionParameters(nullptr, nullptr), std::free);
  std::vector<std::string> types;
  int depth = 0;
  for (StringRef part :
       split(StringRef(list.get()).drop_front().drop_back(), ", ")) {
    if (depth > 0)
      types.back() += ", " + part.str();
    else if (!part.empty())
      types.push_back(part.str());
    depth += static_cast<int>(part.count('<') + part.count('(') -
                              part.count('>') - part.count(')'));
  }
  return types;
}

static bool acceptsType(StringRef own, StringRef given) {
  auto isReal = [](StringRef type) {
    return type == "float" || type == "double";
  };
  auto simplify = [](StringRef type) {
    return join(split(type.rtrim('&'), " const"), "");
  };
  // A template's symbol does not spell out what a dependent name comes to.
  return simplify(own) == simplify(given) ||
         (isReal(given) && isReal(simplify(own))) || own.contains(">::") ||
         given.contains(">::") || given.contains("decltype");
}

/// IR cannot tell one pointer or one integer from another, and symbols can. A
/// method's object may come first.
static bool takesParametersOf(const Function &function,
                              const Function &callee) {
  auto own = spellParameters(function);
  auto given = spellParameters(callee);
  auto fitsFrom = [&](size_t first) {
    return first + given->size() <= own->size() &&
           std::equal(given->begin(), given->end(),
                      own->begin() + static_cast<ptrdiff_t>(first),
                      [](StringRef type, StringRef wanted) {
                        return acceptsType(wanted, type);
                      });
  };
  bool mayBeMethod =
      callee.getName().starts_with("_ZN") &&
      callee.arg_size() > callee.hasStructRetAttr() &&
      callee.getArg(callee.hasStructRetAttr())->getDereferenceableBytes() > 0;
  return !own || !given || fitsFrom(0) || (mayBeMethod && fitsFrom(1));
}

/// Whether `function` fits, and no other of `overloads` could be meant as well.
static bool isChosen(const Function &function, ArrayRef<Function *> overloads,
                     const Function &callee) {
  return takesParametersOf(function, callee) &&
         none_of(overloads, [&](const Function *other) {
           // The host's form of a function and the device's are one.
           auto own = spellParameters(function);
           return own && spellParameters(*other).value_or(*own) != *own &&
                  other->getFunctionType() == function.getFunctionType() &&
                  takesParametersOf(*other, callee);
         });
}

Function *ContextApplier::getCopy(Function &original, const Setting &setting) {
  if (original.isDeclaration() || original.isVarArg() ||
      original.getCallingConv() == CallingConv::PTX_Kernel)
    return &original;
  Function *&copy = copies[{&original, setting}];
  if (!copy) {
    ValueToValueMapTy unused;
    copy = CloneFunction(&original, unused);
    copy->setComdat(nullptr);
    copy->setLinkage(GlobalValue::InternalLinkage);
    copy->setVisibility(GlobalValue::DefaultVisibility);
    work.emplace_back(copy, setting);
  }
  return copy;
}

/// Adds the contexts that are attached to the instruction's line.
Setting ContextApplier::enter(Setting setting,
                              const Instruction &instruction) const {
  const DILocation *at = instruction.getDebugLoc();
  if (!at || setting.isSkipped ||
      instruction.getFunction()->hasFnAttribute(sharedLineAttribute))
    return setting;
  for (const Attachment &attachment : facts.attachments) {
    if (!attachment.lines.contains(at->getFilename(), at->getLine()) ||
        !(attachment.kernels.empty() ||
          attachment.kernels.contains(setting.kernel)))
      continue;
    std::erase(setting.contexts, attachment.context);
    setting.contexts.push_back(attachment.context);
  }
  return setting;
}

void ContextApplier::markPolicy(Instruction &instruction,
                                const Setting &setting) const {
  const DILocation *at = instruction.getDebugLoc();
  DISubprogram *function = instruction.getFunction()->getSubprogram();
  if (!at || !function || at->getInlinedAt())
    return;
  ContextPolicy policy;
  for (const std::string &name : setting.contexts)
    if (auto context = facts.contexts.find(name);
        context != facts.contexts.end())
      policy = context->second.policy.within(policy);
  policy.isSkipped = setting.isSkipped;
  if (setting.contexts.size() == 1 &&
      policy.toLine() == ContextPolicy().toLine())
    return;
  LLVMContext &context = module.getContext();
  DIFile *file =
      DIFile::get(context, (contextFrame + setting.contexts.back()).str(), ".");
  instruction.setDebugLoc(DILocation::get(
      context, at->getLine(), at->getColumn(), at->getScope(),
      DILocation::get(context, policy.toLine(), 0,
                      DILexicalBlockFile::get(context, function, file, 0))));
}

/// Outermost first.
SmallVector<CallRule *>
ContextApplier::findRules(const Function &callee,
                          const Setting &setting) const {
  SmallVector<CallRule *> rules;
  if (setting.isSkipped)
    return rules;
  for (const std::string &name : setting.contexts)
    if (auto context = facts.contexts.find(name);
        context != facts.contexts.end())
      for (CallRule &rule : context->second.rules)
        if ((rule.kind == Kind::Skip || !setting.isInHook) &&
            !setting.replacing.contains(&rule) &&
            isCallOf(callee, rule.callee.name))
          rules.push_back(&rule);
  return rules;
}

static Error refuseAtCall(const Twine &text, const CallRule &rule,
                          const CallBase &call, const SourceFacts &facts) {
  return make_error<Refusal>(
      text.str(), rule.function.position,
      describeChain(findCallChain(call, /*chooses=*/true), facts));
}

/// Those that need no conversion come first.
Expected<SmallVector<Function *>>
ContextApplier::findOverloads(const CallRule &rule,
                              const CallBase &call) const {
  SmallVector<Function *> overloads;
  for (const std::string &symbol : rule.function.symbols)
    for (Function &function : module)
      if (getSymbol(function) == symbol &&
          (function.getName() == symbol ||
           function.getName().contains(importMark)))
        overloads.push_back(&function);
  if (overloads.empty())
    return refuseAtCall("'" + rule.function.name +
                            "' is no function of the kernel's file; include "
                            "its header there, and instantiate it if it is a "
                            "template",
                        rule, call, facts);
  auto rank = [&](Function *function) {
    auto misfits = count_if(zip(function->args(), call.args()), [](auto pair) {
      return std::get<0>(pair).getType() != std::get<1>(pair)->getType();
    });
    return std::tuple(function->isDeclaration(), misfits,
                      -static_cast<int>(function->arg_size()),
                      function->getName());
  };
  sort(overloads, [&](Function *a, Function *b) { return rank(a) < rank(b); });
  return overloads;
}

Error ContextApplier::refuseSignature(const CallRule &rule,
                                      const CallBase &call) const {
  const Function &callee = *call.getCalledFunction();
  std::string name = demangle(getSymbol(callee));
  if (name == getSymbol(callee)) {
    name = rule.callee.name + "(";
    raw_string_ostream os(name);
    interleaveComma(callee.args(), os,
                    [&](const Argument &each) { os << *each.getType(); });
    os << ")";
  }
  StringRef wish = "take the same parameters and return the same type";
  if (rule.kind != Kind::Replace)
    wish = rule.kind == Kind::Before
               ? "return void, and take the same parameters or none"
               : "return void, and take the same parameters and then the "
                 "result, or the result alone";
  return refuseAtCall("'" + rule.function.name + "' does not fit '" + name +
                          "'; it must " + wish +
                          (rule.function.symbols.size() > 1
                               ? ", in exactly one of its overloads"
                               : ""),
                      rule, call, facts);
}

Error ContextApplier::addHook(const CallRule &rule, CallBase &call,
                              Setting setting) {
  Expected<SmallVector<Function *>> overloads = findOverloads(rule, call);
  if (!overloads)
    return overloads.takeError();
  // The outer contexts come first, so theirs end up furthest from the call.
  IRBuilder<> builder(rule.kind == Kind::Before ? &call : call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  SmallVector<Passed> all = getArguments(call);
  size_t count = all.size();
  if (rule.kind == Kind::After)
    if (Passed result = getResult(call, builder); result.value)
      all.push_back(result);
  setting.isInHook = true;
  for (bool takesAll : {true, false}) {
    for (Function *hook : *overloads) {
      if (!hook->getReturnType()->isVoidTy() ||
          (takesAll && !isChosen(*hook, *overloads, *call.getCalledFunction())))
        continue;
      if (CallInst *made = createCall(
              builder, *hook, ArrayRef(all).drop_front(takesAll ? 0 : count),
              nullptr, /*converts=*/true)) {
        made->setCalledFunction(getCopy(*hook, setting));
        return Error::success();
      }
    }
  }
  return refuseSignature(rule, call);
}

Expected<CallBase *> ContextApplier::replace(const CallRule &rule,
                                             CallBase &call) {
  Expected<SmallVector<Function *>> overloads = findOverloads(rule, call);
  if (!overloads)
    return overloads.takeError();
  for (Function *function : *overloads)
    if (isChosen(*function, *overloads, *call.getCalledFunction()))
      if (CallInst *made = redirectCall(call, *function, /*converts=*/true))
        return made;
  return refuseSignature(rule, call);
}

void ContextApplier::noteReplacements(const CallBase &call,
                                      const CallRule *chosen, Setting &inside) {
  const Function &callee = *call.getCalledFunction();
  const DILocation *at = call.getDebugLoc();
  for (const Context &context : make_second_range(facts.contexts)) {
    for (const CallRule &rule : context.rules) {
      if (rule.kind != Kind::Replace)
        continue;
      // A replacement may fall back on what it replaces, whoever calls it.
      if (is_contained(rule.function.symbols, getSymbol(callee)))
        inside.replacing.insert(&rule);
      if (job.isForSource && at && isCallOf(callee, rule.callee.name))
        facts
            .replacedCalls[{at->getFilename().str(), at->getLine()}]
                          [rule.callee.name]
            .insert(chosen ? chosen->function.name : "");
    }
  }
}

Error ContextApplier::visitCall(CallBase &call, const Setting &setting) {
  const CallRule *replacement = nullptr;
  Setting inside = setting;
  for (CallRule *rule : findRules(*call.getCalledFunction(), setting)) {
    rule->hasMatched = true;
    // A wrapper, such as `std::exp`, and what it calls are one call.
    if (rule->kind == Kind::Replace || findNamedMath(rule->callee.name))
      inside.replacing.insert(rule);
    if (rule->kind == Kind::Replace)
      replacement = rule;
    else if (rule->kind == Kind::Skip)
      inside.isSkipped = true;
    else if (Error error = job.isForSource ? Error::success()
                                           : addHook(*rule, call, setting))
      return error;
  }
  noteReplacements(call, replacement, inside);
  CallBase *made = &call;
  if (replacement && !job.isForSource)
    if (Error error = replace(*replacement, call).moveInto(made))
      return error;
  made->setCalledFunction(getCopy(*made->getCalledFunction(), inside));
  // A math function has no body to carry this.
  if (inside.isSkipped && made->getCalledFunction()->isDeclaration() &&
      made->getDebugLoc()) {
    const DILocation *at = made->getDebugLoc();
    made->setDebugLoc(DILocation::get(module.getContext(), at->getLine(),
                                      at->getColumn(), at->getScope()));
    markPolicy(*made, inside);
  }
  return Error::success();
}

Error ContextApplier::run() {
  bool namesKernels = any_of(facts.attachments, [](const Attachment &each) {
    return !each.kernels.empty();
  });
  for (const std::string &kernel : job.kernels) {
    Setting setting{{Context::defaultName.str()}};
    setting.kernel = namesKernels ? kernel : "";
    work.emplace_back(module.getFunction(kernel), setting);
  }
  while (!work.empty()) {
    auto [function, around] = work.pop_back_val();
    for (Instruction *instruction :
         to_vector(make_pointer_range(instructions(function)))) {
      Setting setting = enter(around, *instruction);
      markPolicy(*instruction, setting);
      if (auto *call = dyn_cast<CallBase>(instruction);
          call && call->getCalledFunction())
        if (Error error = visitCall(*call, setting))
          return error;
    }
  }
  return Error::success();
}

Error applyContexts(Module &module, const PortJob &job) {
  bool areUsed = !job.facts.attachments.empty() ||
                 job.facts.contexts.contains(Context::defaultName.str());
  return areUsed ? ContextApplier(module, job).run() : Error::success();
}

} // namespace gpurw
