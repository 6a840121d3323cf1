//===- Sides.cpp - What is the device's, and what the host's --------------===//

#include "Sides.h"

using namespace llvm;

namespace gpurw::storage {

std::vector<bool> findCalled(const Program &program, FunctionTest roots,
                             FunctionTest closed) {
  std::vector<bool> reached(program.functions.size());
  std::vector<FunctionId> work;
  for (FunctionId id = 0; id < reached.size(); ++id)
    if (roots(id))
      work.push_back(id);
  while (!work.empty()) {
    FunctionId id = work.back();
    work.pop_back();
    if (reached[id] || (closed && closed(id)))
      continue;
    reached[id] = true;
    append_range(work, program.functions[id].callees);
  }
  return reached;
}

Shape findElement(const Shapes &shapes, Shape shape) {
  for (unsigned depth = 0; depth < mostPointers && shapes.findTarget(shape);
       ++depth)
    shape = shapes.findTarget(shape);
  return shapes.getGroup(shape);
}

std::vector<Shape> findNumbers(const Shapes &shapes, Shape shape, Depth depth) {
  std::vector<Shape> groups = shapes.reach(shape, depth);
  std::erase_if(groups,
                [&](Shape group) { return !isWide(shapes.getForm(group)); });
  return groups;
}

/// An integer that is passed by value is a size or a seed, and moves no bytes
/// worth saving.
static DenseSet<Shape> findDeviceGroups(const Program &program,
                                        const std::vector<bool> &runsOnDevice) {
  const Shapes &shapes = program.shapes;
  DenseSet<Shape> accessed;
  for (const Access &access : program.accesses)
    if (runsOnDevice[access.function])
      accessed.insert(shapes.getGroup(access.shape));
  DenseSet<Shape> groups;
  auto addAccessed = [&](Shape shape) {
    for (Shape group : findNumbers(shapes, shape, Depth::Everything))
      if (accessed.contains(group))
        groups.insert(group);
  };
  for (const Declaration &declaration : program.declarations) {
    using enum Declaration::Kind;
    if (declaration.kind == Device || declaration.kind == Argument) {
      groups.insert_range(findNumbers(
          shapes, findElement(shapes, declaration.shape), Depth::Layout));
      addAccessed(declaration.shape);
    } else if (declaration.kind == Parameter) {
      for (Shape part : shapes.reach(declaration.shape, Depth::Layout)) {
        if (shapes.getForm(part) == Form::Pointer)
          addAccessed(part);
        else if (shapes.getForm(part) == Form::Double &&
                 (accessed.contains(part) ||
                  part == shapes.getGroup(declaration.shape)))
          groups.insert(part);
      }
    }
  }
  return groups;
}

static std::vector<bool> findRepeated(const Program &program) {
  std::vector<bool> repeats(program.functions.size(), true);
  repeats[0] = false;
  for (bool hasChanged = program.hasMain; hasChanged;) {
    hasChanged = false;
    for (auto [id, function] : enumerate(program.functions)) {
      if (repeats[id] && !function.isRepeated &&
          (function.callers.empty()
               ? function.name == "main"
               : none_of(function.callers,
                         [&](FunctionId caller) { return repeats[caller]; }))) {
        repeats[id] = false;
        hasChanged = true;
      }
    }
  }
  return repeats;
}

Sides::Sides(const Program &program) : repeats(findRepeated(program)) {
  const std::deque<Function> &functions = program.functions;
  auto isNeverOnHost = [&](FunctionId id) {
    return functions[id].isKernel || functions[id].isOnlyOnDevice;
  };
  runsOnDevice = findCalled(program, [&](FunctionId id) {
    return isNeverOnHost(id) || functions[id].isFunctor;
  });
  runsOnHost = findCalled(
      program,
      [&](FunctionId id) {
        return !runsOnDevice[id] && !functions[id].isOnBothSides;
      },
      isNeverOnHost);
  deviceGroups = findDeviceGroups(program, runsOnDevice);
}

} // namespace gpurw::storage
