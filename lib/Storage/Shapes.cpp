//===- Shapes.cpp - Types that must change together -----------------------===//

#include "gpu-rewrite/Storage/Shapes.h"
#include "llvm/ADT/SetVector.h"

namespace gpurw::storage {

Shape Shapes::add(Form form) {
  auto shape = static_cast<Shape>(nodes.size());
  nodes.push_back({form, shape, 0, shape});
  if (form == Form::Record) {
    nodes.back().inner = records.size();
    records.emplace_back();
  }
  return shape;
}

Shape Shapes::addPointer(Shape target) {
  Shape inner = target ? target : add(Form::Other);
  Shape pointer = add(Form::Pointer);
  nodes[pointer].inner = inner;
  return pointer;
}

Shape Shapes::name(llvm::StringRef key, Shape fresh,
                   const SourcePosition &position) {
  Shape &known = named[key];
  if (!known)
    known = fresh;
  tie(known, fresh, position);
  return known;
}

Shape Shapes::getGroup(Shape shape) const {
  while (nodes[shape].parent != shape)
    shape = nodes[shape].parent = nodes[nodes[shape].parent].parent;
  return shape;
}

bool Shapes::differ(Shape first, Shape second) const {
  for (unsigned depth = 0;
       depth < mostPointers && getGroup(first) != getGroup(second); ++depth) {
    Form form = getForm(first);
    if (form == Form::Unknown || getForm(second) == Form::Unknown)
      return false;
    if (form != Form::Pointer || getForm(second) != form)
      return form != getForm(second) || form == Form::Record;
    first = findTarget(first);
    second = findTarget(second);
  }
  return false;
}

Shape Shapes::getHolder(Shape shape) const {
  while (nodes[shape].holder != shape)
    shape = nodes[shape].holder = nodes[nodes[shape].holder].holder;
  return shape;
}

void Shapes::tie(Shape first, Shape second, const SourcePosition &position) {
  if (first && second)
    nodes[getHolder(second)].holder = getHolder(first);
  tieTypes(first, second, position);
}

void Shapes::tieTypes(Shape first, Shape second,
                      const SourcePosition &position) {
  first = getGroup(first);
  second = getGroup(second);
  if (!first || !second || first == second)
    return;
  if (nodes[first].form == Form::Unknown)
    std::swap(first, second);
  Form form = nodes[second].form;
  if (differ(first, second)) {
    conflicts.push_back({first, second, position});
    return;
  }
  nodes[second].parent = first;
  if (form == Form::Pointer)
    tie(nodes[first].inner, nodes[second].inner, position);
}

Shape Shapes::getTarget(Shape pointer) {
  if (getForm(pointer) == Form::Unknown)
    tie(addPointer(add(Form::Unknown)), pointer, {});
  return findTarget(pointer);
}

std::vector<Shape> Shapes::reach(Shape shape, Depth depth) const {
  llvm::SetVector<Shape, std::vector<Shape>> reached;
  auto visit = [&](Shape next) {
    if (next)
      reached.insert(getGroup(next));
  };
  visit(shape);
  for (size_t next = 0; next < reached.size();) {
    Shape group = reached[next++];
    if (depth != Depth::Layout)
      visit(findTarget(group));
    if (getForm(group) != Form::Record)
      continue;
    if (depth == Depth::Everything)
      llvm::for_each(getRecord(group).methods, visit);
    if (depth != Depth::Spelling)
      llvm::for_each(getRecord(group).fields, visit);
    if (depth != Depth::Layout)
      llvm::for_each(getRecord(group).arguments, visit);
  }
  return reached.takeVector();
}

} // namespace gpurw::storage
