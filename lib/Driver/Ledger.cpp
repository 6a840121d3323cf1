//===- Ledger.cpp - What a run tells its supervisor -----------------------===//

#include "gpu-rewrite/Driver/Ledger.h"
#include "gpu-rewrite/Tuning/WorkFolder.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

#include <atomic>
#include <filesystem>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace gpurw::ledger {
namespace {

/// It begins as zeros, and only the pages that are written take memory.
struct Shared {
  pid_t caller;
  std::atomic<bool> hasBug;
  std::atomic<int> uninterrupted;
  std::atomic<size_t> used;
  /// Each is a `Leftover`, a path and a zero.
  char entries[size_t(32) << 20];
};

} // namespace

static Shared *shared = nullptr;

void open() {
  void *memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return;
  shared = static_cast<Shared *>(memory);
  shared->caller = getppid();
}

pid_t getCaller() { return shared ? shared->caller : getppid(); }

void addLeftover(Leftover kind, StringRef path) {
  SmallString<128> absolute(path);
  if (!shared || sys::fs::make_absolute(absolute))
    return;
  size_t size = absolute.size() + 2;
  size_t start = shared->used.fetch_add(size);
  if (start + size > sizeof shared->entries)
    return;
  // The kind comes last, so that half a path is never taken for an entry.
  copy(absolute, &shared->entries[start + 1]);
  std::atomic_thread_fence(std::memory_order_release);
  shared->entries[start] = static_cast<char>(kind);
}

void removeLeftovers(bool wasCutShort) {
  if (!shared)
    return;
  SmallVector<StringRef> entries;
  StringRef(shared->entries, sizeof shared->entries)
      .take_front(shared->used)
      .split(entries, '\0', -1, /*KeepEmpty=*/false);
  for (StringRef entry : reverse(entries)) {
    auto kind = static_cast<Leftover>(entry.front());
    std::string path = entry.drop_front().str();
    std::error_code ignored;
    if (kind == Leftover::Temporary)
      std::filesystem::remove_all(path, ignored);
    else if (kind == Leftover::OutputFolder)
      rmdir(path.c_str());
    else if (kind == Leftover::Trials && wasCutShort && WorkFolder::isOne(path))
      // It tidies itself as it is closed.
      consumeError(WorkFolder::open(path, /*isUnique=*/false).takeError());
  }
}

void noteBug() {
  if (shared)
    shared->hasBug = true;
}

bool hasBug() { return shared && shared->hasBug; }

Uninterrupted::Uninterrupted() {
  sigset_t held;
  sigemptyset(&held);
  for (int number : interrupts)
    sigaddset(&held, number);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  if (shared)
    ++shared->uninterrupted;
}

Uninterrupted::~Uninterrupted() {
  if (shared)
    --shared->uninterrupted;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

bool Uninterrupted::isInForce() { return shared && shared->uninterrupted > 0; }

} // namespace gpurw::ledger
