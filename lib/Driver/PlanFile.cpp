//===- PlanFile.cpp - A project's narrowed storage, saved for 'launch' ----===//

#include "Retyping.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/InputLimits.h"
#include "gpu-rewrite/Plan/Json.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace gpurw {

static constexpr int planVersion = 1;

namespace {
struct SavedEdit {
  uint64_t offset = 0;
  uint64_t length = 0;
  std::string text;
};

struct SavedFile {
  std::string path;
  std::string hash;
  std::vector<SavedEdit> edits;
};

struct SavedSource {
  std::string path;
  bool isAffected = false;
  std::vector<std::string> helpers;
  std::vector<std::vector<std::string>> macros;
};

bool fromJSON(const json::Value &value, SavedEdit &edit, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("offset", edit.offset) &&
         fields.map("length", edit.length) && fields.map("text", edit.text);
}

bool fromJSON(const json::Value &value, SavedFile &file, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("path", file.path) &&
         fields.map("hash", file.hash) && fields.map("edits", file.edits);
}

bool fromJSON(const json::Value &value, SavedSource &source, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("path", source.path) &&
         fields.map("affected", source.isAffected) &&
         fields.map("helpers", source.helpers) &&
         fields.map("macros", source.macros);
}
} // namespace

static std::string getHash(StringRef text) {
  return utohexstr(xxh3_64bits(text), /*LowerCase=*/true);
}

/// Paths in a plan begin in its folder, so that it can move with the project.
static std::string getFolder(StringRef plan) {
  return getRealPath(sys::path::parent_path(getAbsolutePath(plan)));
}

static std::string format(const Retyping &retyping, StringRef folder) {
  json::Array files;
  for (const auto &[path, text] : retyping.patch.sources) {
    json::Array edits;
    if (auto own = retyping.patch.edits.find(path);
        own != retyping.patch.edits.end())
      for (const Edit &edit : own->second)
        edits.push_back(
            json::Object{{"offset", edit.span.begin},
                         {"length", edit.span.end - edit.span.begin},
                         {"text", toUtf8(edit.text)}});
    files.push_back(json::Object{{"path", toUtf8(getPathFrom(folder, path))},
                                 {"hash", getHash(text)},
                                 {"edits", std::move(edits)}});
  }
  json::Array sources;
  for (const auto &[path, source] : retyping.sources) {
    json::Array macros;
    for (const std::vector<std::string> &flags : source.macros)
      macros.push_back(json::Array(map_range(flags, toUtf8)));
    sources.push_back(json::Object{{"path", toUtf8(getPathFrom(folder, path))},
                                   {"affected", source.isAffected},
                                   {"helpers", source.helpers},
                                   {"macros", std::move(macros)}});
  }
  std::string layout;
  for (const Buffer &buffer : retyping.report.buffers)
    layout += buffer.isNarrowed() ? buffer.describe() : "";
  return formatIndented(
      json::Object{{"version", planVersion},
                   {"layout", getHash(layout)},
                   {"files", std::move(files)},
                   {"sources", std::move(sources)},
                   {"symbols", json::Array(retyping.symbols)}});
}

Error savePlan(Session &session, const ProjectFiles &files) {
  const Options &options = session.options;
  if (!options.policy.narrowsStorage())
    return inputError("only storage needs a plan; give --save-plan with --all, "
                      "--float=storage or --int=storage");
  if (sys::path::filename(options.planFile) == "compile_commands.json")
    return inputError("--save-plan would overwrite the compilation database");
  if (Error error = retype(session, files))
    return error;
  session.report({}, files.costs);
  return session.finish(
      {{options.planFile,
        format(*session.retyping, getFolder(options.planFile))}});
}

Error refuseAsStale(const std::string &path, const Twine &cause) {
  return inputError(
      "this plan is stale: " + cause +
          "; make it again with 'gpu-rewrite -p BUILD --all --save-plan=" +
          path + "'",
      {path});
}

static Error addFile(const SavedFile &file, const std::string &plan,
                     std::map<std::string, std::string> &texts,
                     FileEdits &edits) {
  std::string path = getRealPath(getFolder(plan) + "/" + file.path);
  std::optional<std::string> text = expectedToOptional(readFile(path));
  if (!text || getHash(*text) != file.hash)
    return refuseAsStale(plan,
                         "'" + path + (text ? "' has changed" : "' is gone"));
  uint64_t done = 0;
  for (const SavedEdit &edit : file.edits) {
    if (edit.offset < done || edit.offset > text->size() ||
        edit.length > text->size() - edit.offset)
      return inputError(
          "this plan is damaged: an edit does not fit '" + path + "'", {plan});
    done = edit.offset + edit.length;
    edits[path].push_back(
        {{static_cast<unsigned>(edit.offset), static_cast<unsigned>(done)},
         edit.text});
  }
  return texts.try_emplace(path, std::move(*text)).second
             ? Error::success()
             : inputError("this plan is damaged: it lists '" + path + "' twice",
                          {plan});
}

Expected<std::shared_ptr<const Retyping>> loadPlan(const std::string &path) {
  auto refuse = [&](Error error) {
    return inputError(
        "this is no plan: " + toString(std::move(error)) +
            "; 'gpu-rewrite -p BUILD --all --save-plan=FILE' makes one",
        {path});
  };
  Expected<std::string> text = readFile(path);
  Expected<json::Value> value = text ? parseJson(*text) : text.takeError();
  if (!value)
    return refuse(value.takeError());
  json::Path::Root root("plan");
  json::ObjectMapper fields(*value, root);
  int version = 0;
  if (!fields || !fields.map("version", version))
    return refuse(root.getError());
  if (version != planVersion)
    return inputError("this gpu-rewrite reads plans of version " +
                          Twine(planVersion) + ", not " + Twine(version),
                      {path});
  std::string layout;
  std::vector<SavedFile> files;
  std::vector<SavedSource> sources;
  std::vector<std::string> symbols;
  if (!fields.map("layout", layout) || !fields.map("files", files) ||
      !fields.map("sources", sources) || !fields.map("symbols", symbols))
    return refuse(root.getError());

  std::map<std::string, std::string> texts;
  FileEdits edits;
  for (const SavedFile &file : files)
    if (Error error = addFile(file, path, texts, edits))
      return error;
  auto retyping = std::make_shared<Retyping>();
  retyping->patch = ProjectPatch(std::move(texts), std::move(edits));
  for (const SavedSource &source : sources)
    retyping->sources[getRealPath(getFolder(path) + "/" + source.path)] = {
        source.isAffected,
        source.helpers,
        {source.macros.begin(), source.macros.end()}};
  retyping->symbols.insert(symbols.begin(), symbols.end());
  retyping->symbolSuffix = ".gpurw_plan_" + layout;
  return retyping;
}

} // namespace gpurw
