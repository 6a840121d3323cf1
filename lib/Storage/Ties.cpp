//===- Ties.cpp - Ties that need the whole program ------------------------===//

#include "Measures.h"
#include "Sides.h"
#include "gpu-rewrite/Storage/Storage.h"

using namespace llvm;

namespace gpurw::storage {

/// All that one launch calls shares one block of dynamic shared memory.
static void tieSharedMemory(Program &program) {
  for (FunctionId kernel = 0; kernel < program.functions.size(); ++kernel) {
    Function &root = program.functions[kernel];
    if (!root.isKernel)
      continue;
    std::vector<bool> called =
        findCalled(program, [&](FunctionId id) { return id == kernel; });
    // A declaration outside any function could be meant by every kernel.
    called[0] = true;
    for (auto [id, function] : enumerate(program.functions)) {
      if (!called[id] || !function.sharedMemory)
        continue;
      program.shapes.tie(root.sharedMemory, function.sharedMemory,
                         function.position);
      root.sharedMemory = function.sharedMemory;
    }
  }
}

/// Only numbers convert, and only on their way between the host and the device.
static bool canConvert(const Transfer &transfer, const Program &program,
                       const Sides &sides) {
  const Shapes &shapes = program.shapes;
  Form form = shapes.getForm(transfer.to);
  return isWide(form) && form == shapes.getForm(transfer.from) &&
         !program.capturesGraphs &&
         (form == Form::Double || transfer.kind != Transfer::Kind::Native) &&
         sides.deviceGroups.contains(shapes.getGroup(transfer.to)) !=
             sides.deviceGroups.contains(shapes.getGroup(transfer.from)) &&
         (transfer.kind == Transfer::Kind::Native ||
          sides.deviceGroups.contains(shapes.getGroup(
              transfer.isUpload ? transfer.to : transfer.from)));
}

static void tieTransfers(Program &program) {
  std::vector<bool> isTied(program.transfers.size());
  for (bool hasChanged = true; hasChanged;) {
    hasChanged = false;
    Sides sides(program);
    std::vector<const Transfer *> rigid;
    for (auto [index, transfer] : enumerate(program.transfers)) {
      if (isTied[index] || canConvert(transfer, program, sides))
        continue;
      rigid.push_back(&transfer);
      isTied[index] = hasChanged = true;
    }
    for (const Transfer *transfer : rigid)
      program.shapes.tie(transfer->to, transfer->from, transfer->position);
  }
}

/// Sizes that are compared, or divided by each other, have to halve together.
static void tieRatios(Program &program) {
  Measures measures(program);
  Shapes &shapes = program.shapes;
  for (const CountUse &use : program.countUses)
    for (Shape left : measures[use.count].sizes)
      for (Shape right : measures[use.other].sizes)
        if (isWide(shapes.getForm(left)) &&
            shapes.getForm(left) == shapes.getForm(right))
          shapes.tieTypes(left, right, use.position);
}

void complete(Program &program) {
  tieSharedMemory(program);
  tieRatios(program);
  tieTransfers(program);
}

} // namespace gpurw::storage
