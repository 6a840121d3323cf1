//===- PolicyChoice.cpp - The policy and the card of a run ----------------===//

#include "Files.h"
#include "Options.h"
#include "gpu-rewrite/Plan/Config.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/InputLimits.h"
#include "gpu-rewrite/Plan/Paths.h"

using namespace llvm;

namespace gpurw {

std::optional<DeviceCosts> findSlowest(ArrayRef<std::string> archs) {
  std::optional<DeviceCosts> slowest;
  for (const std::string &arch : archs)
    if (std::optional<DeviceCosts> costs = findGpuCosts(arch);
        costs &&
        (!slowest || costs->doubleOperation > slowest->doubleOperation))
      slowest = costs;
  return slowest;
}

std::optional<std::string> Options::findConfig(StringRef source) const {
  // The original of a trial is weighed with the same card as the others.
  if (!policy.rewrite && !trial)
    return std::nullopt;
  if (!configFile.empty())
    return configFile;
  // The result of `tune` will be the only config.
  if (trial && trial->replacesTuned)
    return std::nullopt;
  std::string path = getRealPath(source);
  bool isGenerated = !sourceFolder.empty() &&
                     isWithin(getRealPath("."), path) &&
                     !isWithin(getRealPath(sourceFolder), path);
  return Config::findAbove(isGenerated ? sourceFolder + "/generated"
                                       : source.str());
}

void Options::adopt(TrialRequest request) {
  policy.rewrite &= request.kind != TrialRequest::Kind::Original;
  if (!request.replacesTuned)
    choices = request.tuning.policy.orElse(choices);
  if (!request.config.empty())
    configFile = request.config;
  trial = std::move(request);
}

static Error checkCard(const std::optional<std::string> &card, StringRef key,
                       const SourcePosition &position) {
  if (!card || findGpuCosts(*card))
    return Error::success();
  return inputError("unknown card '" + *card + "'; " + key +
                        " takes an architecture such as sm_90, or " +
                        listGpuNames(),
                    position);
}

static Expected<PolicyChoices>
readChoices(const std::optional<std::string> &path, const Options &options) {
  std::optional<PolicyChoices> tuned;
  if (options.trial && options.trial->replacesTuned)
    tuned = options.trial->tuning.policy;
  if (!path)
    return tuned.value_or(PolicyChoices());
  Expected<std::string> text = readSettingsFile(*path);
  if (!text)
    return text.takeError();
  Expected<Config> config = Config::parse(*path, *text);
  if (!config)
    return config.takeError();
  // Without a plan a build can still follow the lines of a tuning.
  if (options.command == Command::Launch && options.planFile.empty() &&
      config->tuned.policy.floats == Narrowing::Storage)
    config->tuned.policy.floats = Narrowing::Compute;
  PolicyChoices choices =
      tuned.value_or(config->tuned.policy).orElse(config->policy);
  if (Error error =
          checkCard(choices.card, "'target-gpu'", config->cardPosition))
    return error;
  return choices;
}

Error Options::settlePolicy(ArrayRef<std::string> sources) {
  if (Error error = checkCard(choices.card, "--target-gpu", {}))
    return error;
  std::optional<PolicyChoices> settled;
  for (const std::string &source : sources) {
    Expected<PolicyChoices> own = readChoices(findConfig(source), *this);
    if (!own)
      return own.takeError();
    // An audit looks at the code as it is written.
    if (command == Command::Audit)
      own = PolicyChoices{{}, {}, {}, own->card};
    if (settled && *settled != choices.orElse(*own))
      return inputError("the config files of '" + sources.front() + "' and '" +
                        source +
                        "' set different policies; take them one at a time, or "
                        "choose with options or --config");
    settled = choices.orElse(*own);
  }
  auto [floats, integers, math, card, force] = settled.value_or(choices);
  policy.force = force;
  policy.floats = floats.value_or(policy.floats);
  policy.integers = integers.value_or(policy.integers);
  policy.math = math.value_or(policy.math);
  std::optional<DeviceCosts> costs = card         ? findGpuCosts(*card)
                                     : namesArchs ? findSlowest(archs)
                                                  : std::nullopt;
  namesCard = costs.has_value();
  gpuCosts = costs.value_or(DeviceCosts{});
  return Error::success();
}

} // namespace gpurw
