//===- Records.cpp - Requests, units and trials as files ------------------===//

#include "Records.h"
#include "Disk.h"
#include "gpu-rewrite/Plan/Config.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/YAMLTraits.h"

using namespace gpurw;

LLVM_YAML_IS_SEQUENCE_VECTOR(Anchor)
LLVM_YAML_IS_SEQUENCE_VECTOR(Culprit)
LLVM_YAML_IS_SEQUENCE_VECTOR(Deviation)
LLVM_YAML_IS_SEQUENCE_VECTOR(KernelSpeed)
LLVM_YAML_IS_SEQUENCE_VECTOR(LineFacts)
LLVM_YAML_IS_SEQUENCE_VECTOR(ShadowSite)

namespace llvm::yaml {

template <class Value>
static void mapField(IO &io, size_t index, Value &value) {
  static constexpr const char *keys[] = {"a", "b", "c", "d", "e", "f", "g",
                                         "h", "i", "j", "k", "l", "m", "n"};
  if constexpr (std::is_enum_v<Value>) {
    auto number = static_cast<unsigned>(value);
    io.mapRequired(keys[index], number);
    value = static_cast<Value>(number);
  } else {
    io.mapRequired(keys[index], value);
  }
}

/// Only the same build of gpu-rewrite reads these files, so a field is known by
/// its place.
template <class... Values> static void mapFields(IO &io, Values &...values) {
  size_t index = 0;
  (mapField(io, index++, values), ...);
}

#define GPURW_FIELDS(Type, ...)                                                \
  template <> struct MappingTraits<Type> {                                     \
    static void mapping(IO &io, Type &it) { mapFields(io, __VA_ARGS__); }      \
  }

template <> struct ScalarTraits<Tuning> {
  static void output(const Tuning &tuning, void * /*context*/,
                     raw_ostream &os) {
    os << replaceTunedSection("", tuning.format());
  }
  static StringRef input(StringRef text, void * /*context*/, Tuning &tuning) {
    std::optional<Config> config = expectedToOptional(Config::parse("", text));
    if (!config)
      return "not a tuning";
    tuning = config->tuned;
    return {};
  }
  static QuotingType mustQuote(StringRef /*text*/) {
    return QuotingType::Double;
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses)
GPURW_FIELDS(SourcePosition, it.file, it.line, it.column);
GPURW_FIELDS(Anchor, it.file, it.function, it.code, it.occurrence, it.buffer);
GPURW_FIELDS(ShadowSite, it.kind, it.position);
GPURW_FIELDS(DeviceCosts, it.description, it.doubleOperation, it.conversion,
             it.instructionsPerByte);
GPURW_FIELDS(LineFacts, it.position, it.anchor, it.isNarrowed, it.isHeld,
             it.isUnprofitable, it.isSum, it.hasFastMath, it.hasSlowMath,
             it.gain, it.feeders);
GPURW_FIELDS(UnitRecord, it.id, it.source, it.userFiles, it.isCuda, it.costs,
             it.fingerprint, it.changesAnything, it.lines, it.buffers, it.sites,
             it.hiddenWriters);
GPURW_FIELDS(TrialRequest, it.kind, it.tuning, it.replacesTuned, it.config,
             it.device, it.folder, it.project, it.copy);
GPURW_FIELDS(Deviation, it.kernel, it.output, it.detail, it.passes, it.input,
             it.compared, it.setAside, it.newNans, it.newInfinities,
             it.mismatches, it.normwise, it.largest);
GPURW_FIELDS(Culprit, it.position, it.fault, it.error, it.real, it.rewritten);
GPURW_FIELDS(KernelSpeed, it.name, it.launches, it.before, it.after);
GPURW_FIELDS(Verdict, it.deviations, it.speeds, it.hasHung);
GPURW_FIELDS(Trial, it.tuning, it.number, it.purpose, it.verdict,
             it.fingerprint, it.changesAnything, it.lines, it.buffers);
// NOLINTEND(bugprone-macro-parentheses)

} // namespace llvm::yaml

using namespace llvm;

namespace gpurw {

template <class Record>
static Error saveRecord(const std::string &path, Record record) {
  std::string text;
  raw_string_ostream os(text);
  yaml::Output output(os);
  output << record;
  return writeWhole(path, text);
}

template <class Record>
static Expected<Record> loadRecord(const std::string &path) {
  std::string text = readOrEmpty(path);
  Record record;
  yaml::Input input(text, nullptr, [](const SMDiagnostic &, void *) {});
  input >> record;
  if (text.empty() || input.error())
    return inputError("cannot read the trial's file '" + path + "'");
  return record;
}

Expected<TrialRequest> TrialRequest::load(const std::string &folder) {
  return loadRecord<TrialRequest>(folder + "/request");
}

Error TrialRequest::save() const {
  return saveRecord(folder + "/request", *this);
}

Expected<std::vector<UnitRecord>>
UnitRecord::loadAll(const std::string &folder) {
  std::vector<UnitRecord> units;
  for (const std::string &path : listFolder(folder))
    if (path.ends_with(".unit"))
      if (Error error =
              loadRecord<UnitRecord>(path).moveInto(units.emplace_back()))
        return error;
  llvm::sort(units, [](const UnitRecord &a, const UnitRecord &b) {
    return std::tie(a.source, a.fingerprint) <
           std::tie(b.source, b.fingerprint);
  });
  return units;
}

Error UnitRecord::save(const std::string &folder) const {
  return saveRecord(folder + "/" + id + ".unit", *this);
}

Error saveTrial(const std::string &path, const Trial &trial) {
  return saveRecord(path, trial);
}

Expected<Trial> loadTrial(const std::string &path) {
  return loadRecord<Trial>(path);
}

Error saveCulprits(const std::string &path,
                   const std::vector<Culprit> &culprits) {
  return saveRecord(path, culprits);
}

Expected<std::vector<Culprit>> loadCulprits(const std::string &path) {
  return loadRecord<std::vector<Culprit>>(path);
}

} // namespace gpurw
