//===- TrialUnit.cpp - What one file does for a trial ---------------------===//

#include "TrialUnit.h"
#include "../Commands.h"
#include "../Retyping.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Faults.h"
#include "gpu-rewrite/Plan/Findings.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Target/Outputs.h"
#include "gpu-rewrite/Target/Pipeline.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include <filesystem>

using namespace llvm;

namespace gpurw {

static constexpr StringLiteral libraryTable = "gpurw_shadow_table";

static std::string makeId(StringRef text) {
  return utohexstr(xxh3_64bits(text));
}

TrialUnit::TrialUnit(Session &session, const std::string &file, bool isCuda)
    : session(session),
      request(session.options.trial ? &*session.options.trial : nullptr) {
  if (!request)
    return;
  record.source = spell(file);
  record.isCuda = isCuda;
  record.costs = session.options.gpuCosts;
  record.id = probes.id =
      makeId(record.source + llvm::join(session.options.flags, " "));
  if (isShadow()) {
    probes.table = (libraryTable + "_" + probes.id).str();
    probes.tableBytes = shadowSlotCount * sizeof(ShadowSlot);
  }
}

std::string TrialUnit::spell(const std::string &path) const {
  if (request->copy.empty() || path.empty())
    return path;
  std::string real = getRealPath(path);
  return isWithin(request->copy, real)
             ? request->project + real.substr(request->copy.size())
             : real;
}

/// A kernel is the same kernel once its storage is narrowed.
static std::string identify(StringRef symbol) {
  for (StringRef suffix : {"__static__", "__intern__", "."})
    symbol = symbol.split(suffix).first;
  std::string name = demangle(symbol);
  for (auto [wide, narrow] :
       {std::pair("double", "float"), {"long long", "int"}, {"long", "int"}})
    name = join(split(name, wide), narrow);
  return name;
}

/// A library's kernel can have a name of a thousand letters.
static std::string shorten(StringRef name) {
  constexpr size_t longest = 60;
  if (name.size() <= longest)
    return name.str();
  StringRef plain = name.split('<').first;
  return plain.substr(plain.rfind(':') + 1).str() +
         (plain == name ? "" : "<...>");
}

void TrialUnit::describe(const Module &module, ArrayRef<std::string> kernels,
                         const SourceFacts &facts) {
  if (!request)
    return;
  for (const std::string &file : facts.userFiles)
    record.userFiles.push_back(spell(file));
  std::unique_ptr<Module> simple = CloneModule(module);
  if (record.isCuda)
    simplifyKernels(*simple, kernels);
  removeSiteMarks(*simple);
  std::multiset<std::string> identities;
  for (const std::string &symbol : kernels)
    identities.insert(identify(symbol));
  for (const std::string &symbol : kernels) {
    Function &kernel = *simple->getFunction(symbol);
    std::string name = getDisplayName(symbol);
    if (!record.isCuda) {
      SourcePosition position = findUserPosition(kernel, facts);
      name = position.line == 0
                 ? "array library"
                 : formatv("{0}:{1}", sys::path::filename(position.file),
                           position.line)
                       .str();
    }
    std::string identity = identify(symbol);
    if (identities.count(identity) > 1)
      identity += name;
    name = shorten(name);
    KernelOutputs outputs = describeOutputs(
        kernel, facts, /*hasClosure=*/!record.isCuda, probes.id);
    if (outputs.hasHiddenOutputs)
      record.hiddenWriters.push_back(name);
    probes.descriptions.try_emplace(symbol, makeId(record.source + identity) +
                                                " " + name + "\n" +
                                                outputs.lines);
  }
}

static void addDecision(const Decision &decision, LineFacts &line) {
  bool isRuled =
      isNumerical(decision.rule) && decision.rule != Rule::BitPattern;
  if (decision.aspect == Aspect::Math) {
    line.hasFastMath |=
        decision.isNarrowed() && decision.rule != Rule::FloatPair;
    line.hasSlowMath |= isRuled || decision.rule == Rule::IntrinsicDomain;
    return;
  }
  line.isNarrowed |= decision.isNarrowed();
  line.isHeld |= isRuled;
  line.isUnprofitable |=
      decision.isOperation && decision.rule == Rule::Unprofitable;
  line.isSum |= decision.isOperation && decision.rule == Rule::RunningTotal &&
                decision.origin.line == decision.position.line;
  line.gain += decision.gain;
}

void TrialUnit::addLines(const Plan &plan, const SourceFacts &facts) {
  Anchors anchors(facts);
  std::map<Anchor, LineFacts> lines;
  auto find = [&](const SourcePosition &position) -> LineFacts * {
    std::optional<Anchor> anchor = facts.userFiles.contains(position.file)
                                       ? anchors.make(position)
                                       : std::nullopt;
    if (!anchor)
      return nullptr;
    LineFacts &line = lines[*anchor];
    line.anchor = *anchor;
    line.position = {spell(position.file), position.line};
    return &line;
  };
  for (const Decision &decision : plan.getDecisions())
    if (decision.aspect != Aspect::Integer &&
        (decision.isOperation || decision.isVariable))
      if (LineFacts *line = find(decision.position))
        addDecision(decision, *line);
  for (const auto &[position, feeders] : plan.feeders)
    for (const SourcePosition &source : feeders)
      if (LineFacts *line = find(position), *feeder = find(source);
          line && feeder)
        line->feeders.push_back(feeder->anchor);
  append_range(record.lines, make_second_range(lines));
  if (!session.retyping)
    return;
  for (const Buffer &buffer : session.retyping->report.buffers) {
    std::optional<Anchor> anchor = anchors.make(buffer.position);
    if (anchor && buffer.isNarrowed() && buffer.hasFloats &&
        !buffer.hasFields && buffer.kind != Buffer::Kind::Host) {
      anchor->buffer = buffer.name;
      record.buffers.push_back(*anchor);
    }
  }
}

void TrialUnit::take(PlannedModule &planned, const SourceFacts &facts,
                     const DeviceCosts &costs) {
  if (!request)
    return;
  Plan &plan = planned.plan;
  addLines(plan, facts);
  for (const Decision &decision : plan.getDecisions()) {
    if (!decision.isNarrowed())
      continue;
    record.changesAnything |= decision.isOperation;
    choices += formatv(
        "{0} {1} {2} {3},", decision.place.site, decision.place.copy,
        getName(decision.aspect),
        decision.aspect == Aspect::Math ? getRuleName(decision.rule) : "");
  }
  if (!isShadow())
    return;
  size_t known = record.sites.size();
  addShadows(*planned.module, plan, facts, record.sites);
  for (ShadowSite &site : drop_begin(record.sites, known))
    site.position.file = spell(site.position.file);
  planned.shadowTable = probes.table;
  if (record.isCuda || !costs.isGpu)
    return;
  // The CPU follows the errors of array kernels, and has no GPU's intrinsics.
  Plan portable;
  for (const Decision &decision : plan.getDecisions())
    if (decision.rule == Rule::SmallPower)
      portable.add(decision);
  plan = std::move(portable);
}

Error TrialUnit::save() {
  if (!request || probes.descriptions.empty())
    return Error::success();
  const Policy &policy = session.options.policy;
  if (request->device == "cpu" ? policy.flushesSubnormalsOnCpu()
                               : policy.flushesSubnormalsOnGpu())
    choices += "flushes";
  if (session.retyping) {
    record.changesAnything |= session.retyping->report.narrowsAnything();
    for (const std::string &text :
         make_second_range(session.retyping->patch.edited))
      choices += text;
  }
  record.fingerprint = makeId(choices);
  return record.save(request->folder);
}

Error linkShadows(Module &module, const std::string &table,
                  const Installation &installation) {
  bool isForGpu = module.getTargetTriple().isNVPTX();
  auto prepare = [&](Module &library) {
    for (Function &function : library)
      for (const char *key : {"target-cpu", "target-features", "tune-cpu"})
        function.removeFnAttr(key);
  };
  if (Error error = linkLibrary(
          module, installation.getResource("ShadowLibrary.bc"), prepare))
    return error;
  // The host looks for the table even if no kernel has a use for it.
  GlobalVariable *slots = module.getNamedGlobal(libraryTable);
  if (!slots) {
    Type *type = ArrayType::get(Type::getInt8Ty(module.getContext()),
                                shadowSlotCount * sizeof(ShadowSlot));
    slots = new GlobalVariable(module, type, /*isConstant=*/false,
                               GlobalValue::ExternalLinkage,
                               Constant::getNullValue(type));
  }
  slots->setName(table);
  slots->setLinkage(GlobalValue::ExternalLinkage);
  slots->setExternallyInitialized(isForGpu);
  appendToCompilerUsed(module, slots);
  return Error::success();
}

static Error checkOutputs(ArrayRef<std::string> words,
                          const TrialRequest &request) {
  for (auto [word, value] : zip(words, words.drop_front())) {
    std::error_code ignored;
    std::string path =
        std::filesystem::weakly_canonical(getAbsolutePath(value), ignored);
    if ((word == "-o" || word == "--output-file") && !isWithin("/dev", path) &&
        !isWithin(sys::path::parent_path(request.folder), path))
      return inputError("a trial would overwrite '" + path +
                        "'; the build has to write below the folder in which "
                        "'check' or 'tune' is started");
  }
  return Error::success();
}

Expected<Options> joinTrial(Options options, const std::string &folder,
                            const Installation &installation) {
  Expected<TrialRequest> request = TrialRequest::load(folder);
  if (!request)
    return request.takeError();
  if (Error error = checkOutputs(options.compilerCommand, *request))
    return error;
  if (sys::path::filename(options.compilerCommand.front()) == "ccache" &&
      options.compilerCommand.size() > 1)
    options.compilerCommand.erase(options.compilerCommand.begin());
  if (request->replacesTuned && !options.configFile.empty() &&
      (request->config.empty() ||
       getRealPath(options.configFile) != getRealPath(request->config)))
    return inputError("the build gives 'launch' a config file of its own; give "
                      "'tune' that file, with --config and with -o");
  if (request->device == "cuda" && options.device == Device::Emulator)
    return inputError(
        "the build asks for the emulator, and the trials for a GPU");
  // Whether there is CUDA to emulate shows only once all is built.
  if (request->device == "emulator" ||
      (request->device == "auto" &&
       !errorToBool(checkEmulator(options, installation))))
    options.device = Device::Emulator;
  options.isQuiet = true;
  options.reportFile.clear();
  options.adopt(std::move(*request));
  return options;
}

} // namespace gpurw
