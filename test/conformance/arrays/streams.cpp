//===- streams.cpp - Streams, the pool and host threads -------------------===//

// RUN: %array-suite %s %t --threads

#include "suite.h"

#include <thread>

using gpurw::array;
using gpurw::scope;
using gpurw::stream;

static void testOrder() {
  const stream streams[3];
  auto a = makeScrambled<int>(30001);
  array<int> b(30001);
  gpurw::event start;
  gpurw::event end;
  start.record(streams[0]);
  // Each step reads what another stream wrote, and overwrites what one read.
  for (int step = 0; step < 30; ++step) {
    const scope on(streams[step % 3]);
    const array<int> temporary = a + 1;
    b = temporary + 1;
    const scope next(streams[(step + 1) % 3]);
    a = b + 1;
  }
  end.record(streams[0]);
  streams[1].wait(end);
  expectEach("across streams", a, 30001,
             [](long i) { return scramble(i) + 90; });
  expect("events", end.seconds_since(start) > 0 && end.is_done());
  expectError("before it was recorded",
              [&] { gpurw::event().seconds_since(start); });

  gpurw::host_copy<int> copies[2];
  for (gpurw::host_copy<int> &copy : copies) {
    {
      const scope on(streams[2]);
      copy.start(a);
    }
    const scope on(streams[0]);
    a = a + 1;
  }
  expect("a copy is of its own time",
         copies[0].wait()[30000] == scramble(30000) + 90 &&
             copies[1].wait()[30000] == scramble(30000) + 91);

  const auto refuse = [](int) -> int { throw std::range_error("refused"); };
  expectError("refused", [&] {
    const scope first(streams[0]);
    a = gpurw::map(refuse, a);
    const scope second(streams[1]);
    b = a + 1;
    const scope third(streams[2]);
    b.to_vector();
  });
  gpurw::synchronize();

  // Another thread waits for the stream first, and may be told too.
  expectError("refused", [&] {
    const scope on(streams[0]);
    a = gpurw::map(refuse, a);
    std::thread([&] {
      expectError("refused", [&] { streams[0].synchronize(); });
    }).join();
    a.to_vector();
  });
}

static void testPool() {
  gpurw::device &where = gpurw::default_device();
  where.trim();
  expect("trim",
         where.statistics().cached == 0 && where.statistics().in_use == 0);
  auto state = makeScrambled<int>(5000);
  std::size_t allocations = 0;
  for (int step = 0; step < 20; ++step) {
    if (step == 2)
      allocations = where.statistics().allocations;
    const array<int> next = state + 1;
    state = next + 0;
    expect("sum", gpurw::sum(next) == gpurw::sum(state));
  }
  expect("a steady loop allocates nothing",
         where.statistics().allocations == allocations);
  expect("statistics", where.statistics().in_use == 20000 &&
                           where.statistics().peak >= 40000 &&
                           where.statistics().reuses >= 18);

  where.set_memory_limit(100000);
  gpurw::zeros<char>(50000);
  expect("it is cached", where.statistics().cached >= 50000);
  {
    const auto large = gpurw::zeros<char>(79000);
    expect("the cache gave way",
           where.statistics().in_use + where.statistics().cached <= 100000);
    expectError<gpurw::out_of_memory>(
        "the limit is 100000", [&] { state = state.reshape({5000, 1}) + 1; });
  }
  where.set_memory_limit(SIZE_MAX);
  expectError<gpurw::out_of_memory>(
      "is out of memory", [] { gpurw::uninitialized<char>(1L << 60); });
  expect("it was released for a retry", where.statistics().cached == 0);
  expectEach("arrays outlive it", state, 5000,
             [](long i) { return scramble(i) + 20; });
}

static void testDevices() {
  gpurw::device &cpu = gpurw::get_device("cpu");
  expect("the CPU is first", gpurw::devices().front() == &cpu);
  expectError("there is no device 'abacus'",
              [] { gpurw::get_device("abacus"); });
  auto here = makeScrambled<int>(100);
  const array<int> there = here.to(cpu) + 1;
  expect("placement follows the arrays", &there.get_device() == &cpu);
  if (!here.get_device().uses_host_memory())
    expectError("different devices", [&] { here = there + 1; });
  here = there;
  expectEach("a copy between devices", here, 100,
             [](long i) { return scramble(i) + 1; });
  const scope on(cpu);
  expect("a scope places new arrays", &array<int>(1).get_device() == &cpu);
}

static void testThreads() {
  const auto common = makeScrambled<int>(3001);
  const std::int64_t total = gpurw::sum(common);
  const auto work = [&](int number) {
    const stream own;
    std::optional<scope> on;
    if (number % 2 == 1)
      on.emplace(own);
    for (int step = 0; step < 40; ++step) {
      const array<int> mine = common + (number * step);
      expect("threads", gpurw::sum(mine) == total + (3001L * number * step));
      if (step % 16 == 0)
        gpurw::default_device().trim();
    }
  };
  std::thread threads[4];
  for (int number = 0; number < 4; ++number)
    threads[number] = std::thread(work, number);
  for (std::thread &each : threads)
    each.join();
}

int main() {
  testOrder();
  testPool();
  testDevices();
  testThreads();
  return failures;
}
