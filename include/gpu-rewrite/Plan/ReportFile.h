//===- ReportFile.h - The files that --report writes ------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_REPORTFILE_H
#define GPU_REWRITE_PLAN_REPORTFILE_H

#include "gpu-rewrite/Plan/Evidence.h"
#include "gpu-rewrite/Plan/Plan.h"

namespace gpurw {

/// The plan of one source file for one device.
struct ReportPart {
  std::string device;
  Plan plan;
};

struct Report {
  /// Of the JSON's layout. Fields may be added without a new version.
  static constexpr unsigned version = 1;

  std::string toolVersion;
  std::vector<ReportPart> parts;
  StorageReport storage;
  /// The text that the positions refer to, by file.
  std::map<std::string, std::string> sources;
  /// From `check` and `tune`.
  std::optional<Evidence> evidence;
};

std::string formatJson(const Report &report);
std::string formatSarif(const Report &report);
std::string formatHtml(const Report &report);

/// The function that suits the ending of `path`, or null.
using ReportFormat = std::string (*)(const Report &);
ReportFormat findReportFormat(llvm::StringRef path);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_REPORTFILE_H
