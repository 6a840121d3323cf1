//===- DeepThread.cpp - Threads that can walk deep trees ------------------===//

#include "gpu-rewrite/Driver/DeepThread.h"

#include <csignal>
#include <memory>

namespace gpurw {

static constexpr std::optional<unsigned> deepStackSize = 512U << 20;
static constexpr size_t signalStackSize = size_t(1) << 20;

llvm::thread startDeepThread(std::function<void()> work) {
  return llvm::thread(deepStackSize, [work = std::move(work)] {
    auto memory = std::make_unique_for_overwrite<char[]>(signalStackSize);
    stack_t spare{memory.get(), 0, signalStackSize};
    sigaltstack(&spare, nullptr);
    work();
    spare.ss_flags = SS_DISABLE;
    sigaltstack(&spare, nullptr);
  });
}

} // namespace gpurw
