//===- Listing.cpp - The buffers of the report ----------------------------===//

#include "Solver.h"
#include "gpu-rewrite/Plan/Paths.h"

using namespace llvm;

namespace gpurw::storage {

std::optional<Buffer> Solver::describe(const Declaration &declaration,
                                       Buffer::Kind kind) const {
  Shape element = findElement(shapes, declaration.shape);
  std::vector<Shape> numbers = findNumbers(shapes, element, Depth::Layout);
  std::erase_if(numbers, [&](Shape group) {
    return !sides.deviceGroups.contains(group) && !neighbours.contains(group);
  });
  if (numbers.empty() && kind == Buffer::Kind::Device &&
      !declaration.foreignType.empty())
    return Buffer{kind,
                  declaration.name,
                  declaration.position,
                  declaration.bytes,
                  declaration.bytes,
                  Rule::Escape,
                  "its doubles are inside a library's type, '" +
                      declaration.foreignType + "'"};
  if (numbers.empty())
    return std::nullopt;
  Buffer buffer{kind, declaration.name, declaration.position};
  bool isRecord = shapes.getForm(element) == Form::Record;
  buffer.hasFields = isRecord;
  buffer.bytesBefore = buffer.bytesAfter =
      isRecord ? shapes.getRecord(element).bytes
               : sizeof(double) * declaration.lanes;
  auto isFloat = [&](Shape group) {
    return shapes.getForm(group) == Form::Double;
  };
  if (reachesNarrowed(element, Depth::Layout)) {
    buffer.hasFloats = any_of(numbers, [&](Shape group) {
      return isFloat(group) && narrowed.contains(group);
    });
    buffer.bytesAfter /= isRecord ? 1 : 2;
    buffer.reason =
        buffer.hasFloats
            ? "no rule objects, taking its values to lie in the range of float"
            : "its values are proven to fit, or checked as they enter";
    return buffer;
  }
  Shape group = *min_element(numbers, [&](Shape a, Shape b) {
    return pins.lookup(a).position > pins.lookup(b).position;
  });
  SmallVector<Shape, 2> devices = neighbours.lookup(group);
  buffer.hasFloats = isFloat(group);
  buffer.isConverted =
      any_of(devices, [&](Shape device) { return narrowed.contains(device); });
  Keep cause = pins.lookup(group);
  if (!pins.contains(group)) {
    cause = pins.lookup(
        *find_if(devices, [&](Shape device) { return pins.contains(device); }));
    cause.reason = "it is copied to or from a buffer that stays wide";
  }
  buffer.rule = cause.rule;
  buffer.reason = cause.reason;
  buffer.origin = cause.position;
  return buffer;
}

namespace {
/// Gives each block of memory one entry, under the name by which it is
/// allocated if there is one.
class Sorter {
public:
  Sorter(const Program &program, const Sides &sides)
      : shapes(program.shapes), sides(sides) {
    for (const Declaration &declaration : program.declarations) {
      Shape group = shapes.getGroup(declaration.shape);
      if (shapes.findTarget(group) &&
          (declaration.kind == Device || declaration.kind == Argument))
        devicePointers.insert(group);
      if (declaration.kind == Device && declaration.name.empty())
        unnamed.insert(group);
    }
    for (const Declaration &declaration : program.declarations)
      if (namesAllocation(declaration))
        allocated.insert(findElement(shapes, declaration.shape));
  }

  /// Nothing if another declaration stands for the same memory.
  std::optional<Buffer::Kind> sort(const Declaration &declaration) const {
    Shape group = shapes.getGroup(declaration.shape);
    Shape element = findElement(shapes, group);
    Declaration::Kind kind = declaration.kind;
    if (namesAllocation(declaration))
      return Buffer::Kind::Device;
    if (kind == Parameter)
      return Buffer::Kind::Parameter;
    if (kind == Field && group == element)
      return shapes.getForm(group) == Form::Record
                 ? std::nullopt
                 : std::optional(Buffer::Kind::Field);
    if ((kind == Argument ||
         (kind == Field && sides.deviceGroups.contains(element))) &&
        !allocated.contains(element))
      return Buffer::Kind::Device;
    bool isHosts = kind == Field ||
                   (kind == Host && sides.runsOnHost[declaration.function]);
    return isHosts && !devicePointers.contains(group)
               ? std::optional(Buffer::Kind::Host)
               : std::nullopt;
  }

private:
  using enum Declaration::Kind;

  bool namesAllocation(const Declaration &declaration) const {
    if (declaration.kind == Device)
      return !declaration.name.empty();
    return (declaration.kind == Field ||
            (declaration.kind == Host &&
             sides.runsOnHost[declaration.function])) &&
           unnamed.contains(shapes.getGroup(declaration.shape));
  }

  const Shapes &shapes;
  const Sides &sides;
  DenseSet<Shape> devicePointers;
  /// The pointers that a wrapper allocates for its callers.
  DenseSet<Shape> unnamed;
  /// The elements of the allocations that have a name.
  DenseSet<Shape> allocated;
};
} // namespace

void Solver::listBuffers(Result &result) const {
  Sorter sorter(program, sides);
  std::map<std::tuple<SourcePosition, std::string>, std::pair<Buffer, Shape>>
      listed;
  for (const Declaration &declaration : program.declarations) {
    std::optional<Buffer::Kind> kind = sorter.sort(declaration);
    const SourcePosition &position = declaration.position;
    if (std::optional<Buffer> buffer =
            kind ? describe(declaration, *kind) : std::nullopt)
      listed.try_emplace(
          {{getRealPath(position.file), position.line, position.column},
           declaration.name + buffer->describe()},
          *buffer, findElement(shapes, declaration.shape));
  }
  for (auto &[buffer, element] : make_second_range(listed)) {
    if (shapes.getForm(element) == Form::Record && buffer.isNarrowed())
      result.recordOfBuffer[result.report.buffers.size()] =
          shapes.getRecord(element).place;
    result.report.buffers.push_back(std::move(buffer));
  }
  for (const Spot &spot : make_second_range(program.spots))
    if (auto alias = program.aliases.find(spot.alias);
        alias != program.aliases.end() && alias->second.choice &&
        sides.deviceGroups.contains(shapes.getGroup(spot.shape)))
      result.report.switches.insert(*alias->second.choice);
  result.report.hasChecks = hasChecks;
}

/// A template's instances share their place. The one that has changed is the
/// largest that has shrunk.
void measureRecords(const Program &edited, Result &result) {
  std::multimap<std::string, uint64_t> sizes;
  for (Shape shape = 1; shape < edited.shapes.size(); ++shape)
    if (edited.shapes.getForm(shape) == Form::Record)
      sizes.emplace(edited.shapes.getRecord(shape).place,
                    edited.shapes.getRecord(shape).bytes);
  for (const auto &[index, place] : result.recordOfBuffer) {
    Buffer &buffer = result.report.buffers[index];
    uint64_t bytes = 0;
    for (uint64_t size :
         make_second_range(make_range(sizes.equal_range(place))))
      bytes = size < buffer.bytesBefore ? std::max(bytes, size) : bytes;
    buffer.bytesAfter = bytes > 0 ? bytes : buffer.bytesBefore;
  }
}

} // namespace gpurw::storage
