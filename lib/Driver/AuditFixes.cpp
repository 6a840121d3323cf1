//===- AuditFixes.cpp - Fixes that suit every file of a project -----------===//

#include "AuditFindings.h"
#include "UnreadFiles.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {

static bool hasAny(const std::set<std::string> &words,
                   const std::set<std::string> &names) {
  return any_of(names,
                [&](const std::string &name) { return words.contains(name); });
}

static bool asksFor(const AuditedFile &file, const Patch &patch) {
  for (const Finding &finding : file.findings)
    for (const Fix &fix : make_second_range(finding.fixes))
      if (any_of(fix.patches,
                 [&](const Patch &own) { return own.isSameEdit(patch); }))
        return true;
  return false;
}

void withdrawFixes(MutableArrayRef<AuditedFile> audited,
                   const Workspace &workspace, const ProjectFiles &files) {
  std::optional<std::vector<UnreadFile>> unread;
  auto findUnreadUser = [&](const Patch &patch,
                            const std::set<std::string> &names,
                            bool isDeviceOnly) -> const UnreadFile * {
    if (!unread) {
      std::set<std::string> parsed;
      for (const Unit &unit : workspace.units)
        for (const std::string &path : make_first_range(unit.texts))
          parsed.insert(path);
      unread = findUnreadFiles(files, listSourceFiles(files.root, ""), parsed);
    }
    auto found = find_if(*unread, [&](const UnreadFile &file) {
      return (file.isCuda || !isDeviceOnly) &&
             file.includes.contains(patch.file) && hasAny(file.words, names);
    });
    return found == unread->end() ? nullptr : &*found;
  };
  // Each file has judged its own uses of the macro, so all must ask for the
  // same.
  auto isMacroUsedOtherwise = [&](const Patch &patch) {
    for (auto [other, unit] : zip(audited, workspace.units))
      if (unit.texts.contains(patch.file) &&
          hasAny(other.macroUses, patch.macros) && !asksFor(other, patch))
        return true;
    return findUnreadUser(patch, patch.macros, /*isDeviceOnly=*/false) !=
           nullptr;
  };
  auto findObstacle = [&](const AuditedFile &own, const Fix &fix,
                          const SourcePosition &position) -> std::string {
    for (const AuditedFile &other : audited)
      for (const Instantiation &instantiation : other.instantiations)
        if (&other != &own && instantiation.objectsTo(fix, position))
          return "the edit would change another file's use of the template";
    for (const Patch &patch : fix.patches) {
      if (std::string owner = files.scope.findOwner(patch.file); !owner.empty())
        return owner;
      if (patch.isInMacroBody() && isMacroUsedOtherwise(patch))
        return "another file uses the macro too, where the double may count";
      if (const UnreadFile *user =
              fix.templates.empty()
                  ? nullptr
                  : findUnreadUser(patch, fix.templates, fix.isDeviceOnly))
        return "'" + sys::path::filename(user->path).str() +
               "' may use the template with other types; audit that file too";
    }
    return "";
  };

  std::vector<std::pair<Fix *, std::string>> withdrawn;
  for (AuditedFile &own : audited)
    for (Finding &finding : own.findings)
      for (auto &[position, fix] : finding.fixes)
        if (std::string obstacle = findObstacle(own, fix, position);
            !obstacle.empty())
          withdrawn.emplace_back(&fix, obstacle);
  for (const auto &[fix, obstacle] : withdrawn)
    *fix = {{}, obstacle};
}

} // namespace gpurw
