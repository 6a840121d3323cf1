//===- MakePlan.cpp - Decide what to narrow -------------------------------===//

#include "PlanHolder.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace gpurw {

#define GEN_PASS_DEF_MAKEPLANPASS
#include "gpu-rewrite/Passes/Passes.h.inc"

const Plan &PlanHolder::make(const PlanRequest &request) {
  numberPlaces(module);
  return plan.emplace(makePlan(module, request));
}

const Decision *findNarrowed(const Plan &plan, Location location,
                             Aspect aspect) {
  std::optional<Place> place = getPlace(location);
  return place ? plan.findNarrowed(*place, aspect) : nullptr;
}

namespace {

struct MakePlanPass : impl::MakePlanPassBase<MakePlanPass> {
  using Base::Base;

  void runOnOperation() override {
    auto level = llvm::StringSwitch<std::optional<MathPolicy>>(math)
                     .Case("accurate", MathPolicy::Accurate)
                     .Case("fast", MathPolicy::Fast)
                     .Case("fastest", MathPolicy::Fastest)
                     .Default(std::nullopt);
    std::optional<DeviceCosts> costs = DeviceCosts{};
    if (!device.empty())
      costs = device == "cpu" ? getCpuCosts() : findGpuCosts(device);
    if (!level || !costs) {
      getOperation().emitError("unknown value of 'math' or 'device'");
      signalPassFailure();
      return;
    }
    PlanRequest request;
    request.policy.force = force;
    request.policy.math = *level;
    request.costs = *costs;
    request.guards.areWanted = guards;
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (function->hasAttr(kernelAttribute))
        request.guards.onHost.insert(function.getName().str());
    const Plan &plan = getAnalysis<PlanHolder>().make(request);
    markAnalysesPreserved<PlanHolder>();
    if (remarks)
      emitRemarks(plan);
  }

  void emitRemarks(const Plan &plan) {
    for (const Decision &decision : plan.getDecisions()) {
      const SourcePosition &at = decision.position;
      if (decision.isOperation)
        emitRemark(
            FileLineColLoc::get(&getContext(), at.file, at.line, at.column))
            << decision.reason << " [" << getRuleName(decision.rule) << "]";
    }
  }
};

struct UsePlanPass : PassWrapper<UsePlanPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UsePlanPass)

  explicit UsePlanPass(const Plan &plan) : plan(plan) {}

  void runOnOperation() override {
    getAnalysis<PlanHolder>().set(plan);
    markAllAnalysesPreserved();
  }

  const Plan &plan;
};

} // namespace

std::unique_ptr<Pass> createUsePlanPass(const Plan &plan) {
  return std::make_unique<UsePlanPass>(plan);
}

} // namespace gpurw
