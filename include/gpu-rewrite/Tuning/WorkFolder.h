//===- WorkFolder.h - Where trials are kept ---------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TUNING_WORKFOLDER_H
#define GPU_REWRITE_TUNING_WORKFOLDER_H

#include "llvm/Support/Error.h"

#include <memory>

namespace gpurw {

/// A folder that only one process uses at a time. It goes away with this
/// object.
class WorkFolder {
public:
  /// A folder that is there already has to be one of these. With `isUnique`
  /// it is a new one, whose name begins with `path`.
  static llvm::Expected<std::unique_ptr<WorkFolder>>
  open(const std::string &path, bool isUnique);

  WorkFolder(std::string path, int lock) : path(std::move(path)), lock(lock) {}
  WorkFolder(const WorkFolder &) = delete;
  WorkFolder &operator=(const WorkFolder &) = delete;
  ~WorkFolder();

  /// The subfolder that can outlast this object.
  std::string getJournal() const { return path + "/journal"; }
  /// Empties the journal unless it was written under the same `setup`.
  llvm::Error beginJournal(llvm::StringRef setup) const;
  /// Whether `path` is one of these folders.
  static bool isOne(const std::string &path);

  /// A real path.
  const std::string path;
  bool keepsJournal = false;

private:
  void clear() const;

  int lock;
};

} // namespace gpurw

#endif // GPU_REWRITE_TUNING_WORKFOLDER_H
