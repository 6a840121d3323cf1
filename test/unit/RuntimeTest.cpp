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
    pool.run(count, [&](std::size_t begin, std::size_t end) {
      EXPECT_EQ(begin % thread_pool::granule, 0U);
      for (std::size_t item = begin; item < end; ++item)
        ++visits[item];
    });
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), count);
  }
}

TEST(ThreadPool, ServesSeveralCallers) {
  thread_pool pool(3);
  std::atomic<std::size_t> total = 0;
  auto call = [&] {
    for (int round = 0; round < 100; ++round)
      pool.run(1000, [&](std::size_t begin, std::size_t end) {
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
    pool.run(1000, [](std::size_t, std::size_t) {});
    std::_Exit(0);
  };
  EXPECT_EXIT(runInChild(), testing::ExitedWithCode(0), "");
}

TEST(CpuDevice, FlushesSubnormalsOnlyInsideTheKernel) {
  static volatile float value;
  range_function halve = [](const void *, std::size_t, std::size_t) {
    value = value / 2;
  };
  unsigned before = _MM_GET_FLUSH_ZERO_MODE();
  for (bool flushes : {false, true}) {
    kernel_image image{{halve, halve, halve}, nullptr, nullptr, flushes};
    value = 0x1p-126F;
    make_cpu_device()->launch({nullptr, &image}, nullptr, 1);
    EXPECT_EQ(value, flushes ? 0 : 0x1p-127F);
    EXPECT_EQ(_MM_GET_FLUSH_ZERO_MODE(), before);
  }
}

TEST(CpuDevice, SaysWhenMemoryRunsOut) {
  EXPECT_THROW(make_cpu_device()->allocate(std::size_t{1} << 62), error);
}
