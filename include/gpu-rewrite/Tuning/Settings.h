//===- Settings.h - What the user asks of trials ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_TUNING_SETTINGS_H
#define GPU_REWRITE_TUNING_SETTINGS_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpurw {

/// A file that the program writes.
struct ComparedFile {
  std::string path;
  /// Of each number, if the file is a raw array of them.
  unsigned numberBytes = 0;
};

/// What makes a trial pass.
struct Limits {
  /// Without one, `verification` alone judges the numbers.
  std::optional<double> tolerance;
  /// A difference up to this counts as none.
  double absolute = 0;
  /// The share of an output's integers that may differ.
  double mismatches = 0;
  /// Regular expressions, as `translateRegex` gives them.
  std::vector<std::string> ignoredLines;
  /// Globs for `BUFFER` or `KERNEL:BUFFER`.
  std::vector<std::string> ignoredBuffers;
  std::vector<ComparedFile> files;
  /// For the shell.
  std::string verification;
};

struct TrialSettings {
  Limits limits;
  /// For the shell, as are the next three. Each is the arguments of one run.
  std::vector<std::string> inputs;
  std::string launcher;
  std::string build;
  std::vector<std::string> runs;
  std::string workFolder;
  /// In seconds.
  std::optional<double> budget;
};

/// Spells `\d`, `\s`, `\w` and their opposites as POSIX does.
std::string translateRegex(const std::string &pattern);

} // namespace gpurw

#endif // GPU_REWRITE_TUNING_SETTINGS_H
