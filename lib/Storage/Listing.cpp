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

/// Each block of memory has one entry, under the name by which it is allocated
/// if there is one.
void Solver::listBuffers(Result &result) const {
  using enum Declaration::Kind;
  DenseSet<Shape> allocated;
  DenseSet<Shape> devicePointers;
  DenseSet<Shape> unnamed;
  std::map<std::tuple<SourcePosition, std::string>, std::pair<Buffer, Shape>>
      listed;
  for (Declaration::Kind kind : {Device, Argument, Parameter, Field, Host}) {
    for (const Declaration &declaration : program.declarations) {
      if (declaration.kind != kind)
        continue;
      Shape group = shapes.getGroup(declaration.shape);
      Shape element = findElement(shapes, group);
      bool isPointer = group != element;
      if (kind == Device)
        allocated.insert(element);
      if (kind == Device && declaration.name.empty()) {
        unnamed.insert(group);
        continue;
      }
      if (isPointer && (kind == Device || kind == Argument))
        devicePointers.insert(group);
      bool isNamedHere = (kind == Host || kind == Field) &&
                         unnamed.contains(group) &&
                         sides.runsOnHost[declaration.function];
      bool isBuffer =
          isNamedHere || kind == Device || kind == Argument ||
          (kind == Field && isPointer && sides.deviceGroups.contains(element));
      bool isRepeated =
          (isBuffer && kind != Device && allocated.contains(element)) ||
          (kind == Field && !isBuffer &&
           shapes.getForm(element) == Form::Record) ||
          (kind == Host && (devicePointers.contains(group) ||
                            !sides.runsOnHost[declaration.function]));
      Buffer::Kind listedAs = isBuffer            ? Buffer::Kind::Device
                              : kind == Parameter ? Buffer::Kind::Parameter
                              : kind == Field && !isPointer
                                  ? Buffer::Kind::Field
                                  : Buffer::Kind::Host;
      if (std::optional<Buffer> buffer = isRepeated && !isNamedHere
                                             ? std::nullopt
                                             : describe(declaration, listedAs))
        listed.try_emplace(
            {{getRealPath(declaration.position.file), declaration.position.line,
              declaration.position.column},
             declaration.name},
            std::move(*buffer), element);
    }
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
