//===- RuntimeTest.cpp - The thread pool and the CPU device ---------------===//

#include "core/devices.h"
#include "cpu/thread_pool.h"

#include <algorithm>
#include <gpu-rewrite/device.h>
#include <gtest/gtest.h>
#include <immintrin.h>

using namespace gpurw;

TEST(ThreadPool, CoversEachItemOnceInWholeVectors) {
  thread_pool pool(4);
  for (std::size_t count : {1, 63, 64, 65, 1000, 100003}) {
    std::vector<std::atomic<int>> visits(count);
    auto visit = [&](std::size_t begin, std::size_t end) {
      EXPECT_EQ(begin % 64, 0U);
      for (std::size_t item = begin; item < end; ++item)
        ++visits[item];
    };
    pool.run(count, 64, visit, thread_pool::schedule::balanced);
    pool.run(count, 64, visit, thread_pool::schedule::fixed);
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 2), count);
  }
}

TEST(ThreadPool, ServesSeveralCallers) {
  thread_pool pool(3);
  std::atomic<std::size_t> total = 0;
  auto call = [&] {
    for (int round = 0; round < 100; ++round)
      pool.run(1000, 64, [&](std::size_t begin, std::size_t end) {
        total += end - begin;
      });
  };
  std::thread other(call);
  call();
  other.join();
  EXPECT_EQ(total, 200000U);
}

TEST(ThreadPool, WorksInTheChildOfAFork) {
  thread_pool pool(2);
  auto runInChild = [&] {
    alarm(20);
    pool.run(1000, 64, [](std::size_t, std::size_t) {});
    std::_Exit(0);
  };
  EXPECT_EXIT(runInChild(), testing::ExitedWithCode(0), "");
}

TEST(CpuDevice, FlushesSubnormalsOnlyInsideTheKernel) {
  static volatile float value;
  std::atomic<float> cost = -1;
  compiled_row_function halve = [](const void *, std::size_t, std::size_t,
                                   std::size_t, bool) { value = value / 2; };
  unsigned before = _MM_GET_FLUSH_ZERO_MODE();
  for (bool flushes : {false, true}) {
    kernel_image image{{halve, halve, halve}, nullptr, nullptr, flushes};
    value = 0x1p-126F;
    make_cpu_backend()->make_stream(true)->launch(
        {{nullptr, &image, 0, false, &cost}, nullptr, 1, 1});
    EXPECT_EQ(value, flushes ? 0 : 0x1p-127F);
    EXPECT_EQ(_MM_GET_FLUSH_ZERO_MODE(), before);
  }
}

TEST(CpuDevice, RunsAStreamWhileTheCallerGoesOn) {
  static std::atomic<bool> mayEnd;
  std::atomic<float> cost = -1;
  compiled_row_function wait = [](const void *, std::size_t, std::size_t,
                                  std::size_t, bool) { mayEnd.wait(false); };
  kernel_image image{{wait, wait, wait}, nullptr, nullptr, false};
  std::unique_ptr<backend> cpu = make_cpu_backend();
  std::unique_ptr<backend_stream> first = cpu->make_stream(false);
  std::unique_ptr<backend_stream> second = cpu->make_stream(false);
  std::unique_ptr<backend_event> event = cpu->make_event();
  first->launch({{nullptr, &image, 1, false, &cost}, "", 1, 1});
  first->record(*event);
  second->wait(*event);
  EXPECT_FALSE(event->is_done());
  mayEnd = true;
  mayEnd.notify_all();
  second->synchronize();
  EXPECT_TRUE(event->is_done());
}
