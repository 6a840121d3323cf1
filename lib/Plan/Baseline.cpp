//===- Baseline.cpp - The promotions that a project accepts ---------------===//

#include "gpu-rewrite/Plan/Baseline.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/InputLimits.h"
#include "gpu-rewrite/Plan/Json.h"
#include "gpu-rewrite/Plan/Paths.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {

static bool fromJSON(const json::Value &value, Fingerprint &finding,
                     json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("file", finding.file) &&
         fields.map("function", finding.function) &&
         fields.map("cause", finding.cause) && fields.map("code", finding.code);
}

Expected<Baseline> Baseline::parse(const std::string &path, StringRef text) {
  auto refuse = [&](Error error) {
    return inputError("this is no baseline: " + toString(std::move(error)) +
                          "; --update-baseline writes it afresh",
                      {path});
  };
  Expected<json::Value> value = parseJson(text);
  if (!value)
    return refuse(value.takeError());
  json::Path::Root root("baseline");
  json::ObjectMapper fields(*value, root);
  int given = 0;
  if (!fields || !fields.map("version", given))
    return refuse(root.getError());
  if (given != version)
    return inputError("this gpu-rewrite reads baselines of version " +
                          Twine(version) + ", not " + Twine(given),
                      {path});
  std::vector<Fingerprint> list;
  if (!fields.map("findings", list))
    return refuse(root.getError());
  return Baseline{{list.begin(), list.end()}};
}

std::string Baseline::getCode(StringRef line) {
  std::string code = line.split("//").first.str();
  erase_if(code, isSpace);
  return toUtf8(code);
}

Fingerprint Baseline::identify(StringRef baselinePath, StringRef file,
                               StringRef function, StringRef cause,
                               StringRef line) {

  return {toUtf8(getPathFrom(sys::path::parent_path(baselinePath), file)),
          toUtf8(function), toUtf8(cause), getCode(line)};
}

std::string Baseline::format() const {
  json::Array list;
  for (const Fingerprint &finding : findings)
    list.push_back(json::Object{{"file", finding.file},
                                {"function", finding.function},
                                {"cause", finding.cause},
                                {"code", finding.code}});
  return formatIndented(
      json::Object{{"version", version}, {"findings", std::move(list)}});
}

} // namespace gpurw
