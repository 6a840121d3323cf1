//===- CompareBuffers.cpp - The error in what kernels write ---------------===//

#include "Compare.h"
#include "Run.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include "probe/probe.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <sstream>

using namespace llvm;

namespace gpurw {
namespace {

/// One number of an element.
struct Lane {
  size_t offset;
  size_t size;
  bool isIntegral;
  unsigned member;
};

/// A buffer after one launch. Its numbers are counted from the kernel's
/// pointer, across elements, so that narrowed storage does not move them.
struct Snapshot {
  int64_t countLanes() const { return static_cast<int64_t>(lanes.size()); }
  int64_t getBegin() const { return first * countLanes(); }
  int64_t getEnd() const {
    return (first + static_cast<int64_t>(bytes.size() / elementBytes)) *
           countLanes();
  }
  const Lane &getLane(int64_t number) const {
    return lanes[mod(number, countLanes())];
  }
  size_t locate(int64_t number) const {
    return ((number - getBegin()) / countLanes() * elementBytes) +
           getLane(number).offset;
  }
  long double read(int64_t number) const;
  bool hasChanged(int64_t number) const;

  size_t elementBytes = 1;
  int64_t first = 0;
  std::vector<Lane> lanes;
  StringRef bytes;
  StringRef changes;
};

struct BufferName {
  std::string process;
  std::string kernel;
  std::string name;
  unsigned number = 0;

  auto operator<=>(const BufferName &) const = default;
};

struct Recording {
  explicit Recording(const Run &run);
  const Snapshot *find(const BufferName &name, uint64_t launch) const;

  std::vector<std::unique_ptr<MemoryBuffer>> files;
  /// Each by the number of the launch.
  std::map<BufferName, std::map<uint64_t, Snapshot>> buffers;
};

} // namespace

static long double readNumber(const char *at, size_t size, bool isIntegral) {
  if (isIntegral) {
    uint64_t bits = 0;
    std::memcpy(&bits, at, size);
    return SignExtend64(bits, 8 * size);
  }
  if (size == sizeof(float))
    return bit_cast<float>(support::endian::read32le(at));
  return bit_cast<double>(support::endian::read64le(at));
}

long double Snapshot::read(int64_t number) const {
  const Lane &lane = getLane(number);
  return readNumber(bytes.data() + locate(number), lane.size, lane.isIntegral);
}

bool Snapshot::hasChanged(int64_t number) const {
  size_t start = locate(number);
  for (size_t at = start; at < start + getLane(number).size; ++at)
    if ((changes[at / 8] >> at % 8 & 1) != 0)
      return true;
  return false;
}

static void readLanes(StringRef text, Snapshot &snapshot) {
  std::istringstream words(text.str());
  char kind = 0;
  unsigned member = 0;
  for (size_t offset = 0, size = 0, count = 0;
       words >> offset >> kind >> size >> count >> member;)
    for (; count > 0 && offset + size <= snapshot.elementBytes;
         --count, offset += size)
      snapshot.lanes.push_back({offset, size, kind == 'i', member});
}

Recording::Recording(const Run &run) {
  for (const std::string &path : run.listTraces(".values")) {
    auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
    if (!file)
      continue;
    StringRef rest = files.emplace_back(std::move(*file))->getBuffer();
    while (!rest.empty()) {
      auto [line, data] = rest.split('\n');
      auto [numbers, label] = line.split('\t');
      BufferName name{sys::path::stem(path).str(), "",
                      label.split('\t').first.str()};
      Snapshot snapshot;
      uint64_t launch = 0;
      size_t size = 0;
      std::istringstream words(numbers.str());
      if (!(words >> name.kernel >> launch >> name.number >>
            snapshot.elementBytes >> snapshot.first >> size) ||
          snapshot.elementBytes == 0 ||
          data.size() < size + divideCeil(size, 8))
        break;
      readLanes(label.split('\t').second, snapshot);
      snapshot.bytes = data.take_front(size);
      snapshot.changes = data.substr(size, divideCeil(size, 8));
      rest = data.drop_front(size + snapshot.changes.size());
      buffers[name][launch] = std::move(snapshot);
    }
  }
}

const Snapshot *Recording::find(const BufferName &name, uint64_t launch) const {
  auto buffer = buffers.find(name);
  if (buffer == buffers.end())
    return nullptr;
  auto found = buffer->second.find(launch);
  return found == buffer->second.end() ? nullptr : &found->second;
}

/// A struct whose members are all alike may count as an array of them.
static bool haveSameLanes(const Snapshot &a, const Snapshot &b) {
  int64_t least = std::min(a.countLanes(), b.countLanes());
  int64_t most = std::max(a.countLanes(), b.countLanes());
  return least > 0 && most % least == 0 &&
         all_of(seq(most), [&](int64_t number) {
           return a.getLane(number).isIntegral == b.getLane(number).isIntegral;
         });
}

static void compareSnapshots(const Three<const Snapshot *> &all,
                             const std::string &when, bool isLastOfMany,
                             const Limits &limits, Deviation &deviation) {
  const Snapshot &original = *all.original;
  const Snapshot &again = *all.again;
  const Snapshot &rewritten = *all.rewritten;
  int64_t width = original.countLanes();
  int64_t first = divideCeilSigned(
      std::max({original.getBegin(), again.getBegin(), rewritten.getBegin()}),
      width);
  int64_t end = divideFloorSigned(
      std::min({original.getEnd(), again.getEnd(), rewritten.getEnd()}), width);
  std::map<std::pair<unsigned, bool>, std::vector<int64_t>> members;
  for (auto [index, lane] : enumerate(original.lanes))
    members[{lane.member, lane.isIntegral}].push_back(
        static_cast<int64_t>(index));
  for (const auto &[member, lanes] : members) {
    auto getElement = [&](size_t index) {
      return first + static_cast<int64_t>(index / lanes.size());
    };
    auto get = [&](size_t index) -> std::optional<Sample> {
      int64_t number =
          (getElement(index) * width) + lanes[index % lanes.size()];
      Three<long double> values{original.read(number), again.read(number),
                                rewritten.read(number)};
      // What this launch has not written may never have been set, unless it
      // shows the work of a launch that was not saved.
      bool isEarlierWork =
          isLastOfMany && values.original == values.again &&
          values.original != values.rewritten &&
          original.getLane(number).size == rewritten.getLane(number).size;
      if (!original.hasChanged(number) && !rewritten.hasChanged(number) &&
          !isEarlierWork)
        return std::nullopt;
      return Sample{values};
    };
    auto describe = [&](size_t index) {
      return formatv("{0}{1}[{2}]", when,
                     members.size() > 1
                         ? formatv("member {0} of ", member.first + 1).str()
                         : "",
                     getElement(index))
          .str();
    };
    addSeries({std::max<int64_t>(end - first, 0) * lanes.size(), member.second,
               get, describe, Series::Kind::Buffer},
              limits, deviation);
  }
}

static bool isIgnored(const Deviation &deviation, const Limits &limits) {
  StringRef kernel = deviation.kernel;
  StringRef name = StringRef(deviation.output).split(" #").first;
  return any_of(limits.ignoredBuffers, [&](StringRef text) {
    std::optional<GlobPattern> glob =
        expectedToOptional(GlobPattern::create(text));
    for (StringRef buffer : {name, StringRef(deviation.output)})
      for (StringRef owner : {kernel, kernel.split('<').first})
        if (glob &&
            (glob->match(buffer) || glob->match((owner + ":" + buffer).str())))
          return true;
    return false;
  });
}

static uint64_t countLaunches(const Run &run, const BufferName &name) {
  auto found = run.kernels.find({name.process, name.kernel});
  return found == run.kernels.end() ? 0 : found->second.launches;
}

std::vector<Deviation> compareBuffers(const Three<const Run *> &runs,
                                      const Limits &limits) {
  Recording original(*runs.original);
  Recording again(*runs.again);
  Recording rewritten(*runs.rewritten);
  std::map<std::pair<std::string, std::string>, Deviation> found;
  for (const auto &[name, snapshots] : original.buffers) {
    Three<uint64_t> last{countLaunches(*runs.original, name),
                         countLaunches(*runs.again, name),
                         countLaunches(*runs.rewritten, name)};
    if (last.original == 0 || last.again == 0)
      continue;
    const std::string &kernel =
        runs.original->kernels.at({name.process, name.kernel}).name;
    Deviation &deviation =
        found.try_emplace({kernel, name.name}, Deviation{kernel, name.name})
            .first->second;
    if (isIgnored(deviation, limits)) {
      deviation.detail = "ignored";
      continue;
    }
    bool isMet = false;
    for (const auto &[launch, snapshot] : snapshots) {
      // A solver may take more steps or fewer.
      bool isLast = launch == last.original;
      Three<const Snapshot *> all{
          &snapshot, again.find(name, isLast ? last.again : launch),
          rewritten.find(name, isLast ? last.rewritten : launch)};
      if (!all.again)
        all.again = &snapshot;
      if (!all.rewritten || !haveSameLanes(snapshot, *all.rewritten))
        continue;
      isMet = true;
      compareSnapshots(
          all,
          last.original > 1 ? formatv("after launch {0}, ", launch).str() : "",
          isLast && launch > 2, limits, deviation);
      deviation.isPartial |= snapshot.bytes.size() + snapshot.elementBytes >
                             probe::most_buffer_bytes;
    }
    if (all_of(snapshots,
               [](const auto &entry) { return entry.second.bytes.empty(); })) {
      deviation.detail =
          "not compared: it is null, or the device does not know it";
    } else if (!isMet) {
      deviation.passes = false;
      deviation.detail = last.rewritten == 0
                             ? "the kernel is no longer launched"
                             : "the buffer is not found, or has another layout";
    }
  }
  std::vector<Deviation> deviations;
  for (Deviation &deviation : make_second_range(found)) {
    if (deviation.compared + deviation.setAside == 0 &&
        deviation.detail.empty())
      deviation.detail = "no launch that was saved changes it";
    deviations.push_back(std::move(deviation));
  }
  return deviations;
}

void compareFile(const Three<std::string> &contents, unsigned numberBytes,
                 const Limits &limits, Deviation &deviation) {
  const auto &[original, again, rewritten] = contents;
  if (numberBytes == 0 && !StringRef(original).contains('\0'))
    return compareText(contents, limits, deviation);
  if (original.size() != again.size()) {
    deviation.setAside = original.size();
    return;
  }
  if (original.size() != rewritten.size()) {
    deviation.passes = false;
    deviation.detail =
        formatv("has {0} bytes, had {1}", rewritten.size(), original.size());
    return;
  }
  size_t size = std::max(numberBytes, 1U);
  // A header whose size is no multiple of a number's comes first.
  size_t header = original.size() % size;
  auto get = [&](size_t index) {
    auto read = [&](const std::string &bytes) {
      return readNumber(&bytes[header + (index * size)], size, size == 1);
    };
    return Sample{{read(original), read(again), read(rewritten)}};
  };
  auto describe = [&](size_t index) {
    return formatv(size == 1 ? "without :f64 or :f32 it is compared byte by "
                               "byte, and byte {0}"
                             : "[{0}]",
                   index)
        .str();
  };
  addSeries({original.size() / size, size == 1, get, describe}, limits,
            deviation);
}

} // namespace gpurw
