//===- WorkFolder.cpp - Where trials are kept -----------------------------===//

#include "gpu-rewrite/Tuning/WorkFolder.h"
#include "Disk.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace gpurw {

/// The file that marks such a folder, and holds its lock.
static const char *const markName = "/gpu-rewrite-trials";

bool WorkFolder::isOne(const std::string &path) {
  return sys::fs::exists(path + markName);
}

Expected<std::unique_ptr<WorkFolder>> WorkFolder::open(const std::string &path,
                                                       bool isUnique) {
  SmallString<128> made(getRealPath(path));
  if (!isUnique && sys::fs::exists(made) && !isOne(path) &&
      (!sys::fs::is_directory(made) || !listFolder(path).empty()))
    return inputError(
        "the trials would go to '" + path +
        "', which is something else; move it, or give --work-dir");
  if (std::error_code problem =
          isUnique ? sys::fs::createUniqueDirectory(getRealPath(path), made)
                   : sys::fs::create_directory(made))
    return inputError("cannot make the folder '" + path +
                      "' for the trials: " + problem.message());
  std::string real(made);
  int lock =
      ::open((real + markName).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0)
    return inputError("cannot write in '" + path + "': " + sys::StrError());
  if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock);
    return inputError("another 'gpu-rewrite tune' is at work in '" + path +
                      "'");
  }
  auto folder = std::make_unique<WorkFolder>(real, lock);
  folder->clear();
  folder->keepsJournal = sys::fs::exists(folder->getJournal());
  return folder;
}

void WorkFolder::clear() const {
  for (const std::string &entry : listFolder(path))
    if (entry != getJournal() && entry != path + markName)
      removeTree(entry);
}

WorkFolder::~WorkFolder() {
  if (keepsJournal)
    clear();
  else
    removeTree(path);
  close(lock);
}

Error WorkFolder::beginJournal(StringRef setup) const {
  std::string file = getJournal() + "/setup";
  if (readOrEmpty(file) == setup)
    return Error::success();
  if (Error error = makeEmptyFolder(getJournal()))
    return error;
  return writeWhole(file, setup);
}

} // namespace gpurw
