//===- trajectory.h - Streams saved states to a CSV file --------*- C++ -*-===//
//
// Each saved state is copied aside on the device, and downloaded on a second
// stream while stepping goes on. Two slots take turns, so memory does not grow
// with the number of steps.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_EXAMPLES_TRAJECTORY_H
#define GPU_REWRITE_EXAMPLES_TRAJECTORY_H

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <gpu-rewrite/array.h>

/// A state has a row for each variable and a column for each member.
template <class T> class Trajectory {
public:
  explicit Trajectory(const char *variables) {
    std::printf("time,member,%s\n", variables);
  }

  void save(double time, const gpurw::array<T> &state) {
    Slot &slot = slots[saved++ % 2];
    write(slot);
    slot.time = time;
    slot.state = state;
    const gpurw::scope on(downloads);
    slot.arriving.start(slot.state);
    slot.isPending = true;
  }

  void finish() {
    write(slots[saved % 2]);
    write(slots[(saved + 1) % 2]);
  }

private:
  struct Slot {
    double time = 0;
    gpurw::array<T> state;
    gpurw::host_copy<T> arriving;
    bool isPending = false;
  };

  static void write(Slot &slot) {
    if (!std::exchange(slot.isPending, false))
      return;
    const T *values = slot.arriving.wait();
    const std::size_t members = slot.state.extent(1);
    for (std::size_t member = 0; member < members; ++member) {
      std::printf("%.9g,%zu", slot.time, member);
      for (std::size_t at = member; at < slot.state.size(); at += members)
        std::printf(",%.9g", static_cast<double>(values[at]));
      std::printf("\n");
    }
  }

  gpurw::stream downloads;
  Slot slots[2];
  std::size_t saved = 0;
};

/// The command line: members, steps, and the steps between saved states.
struct Run {
  Run(int argc, char **argv) {
    long *const fields[] = {&members, &steps, &every};
    for (int index = 1; index < argc; ++index) {
      const char *end = argv[index] + std::strlen(argv[index]);
      long number = 0;
      if (index > 3 || std::from_chars(argv[index], end, number).ptr != end ||
          number < 1) {
        std::fprintf(stderr,
                     "usage: %s [MEMBERS [STEPS [SAVE_EVERY]]] > FILE.csv\n",
                     argv[0]);
        std::exit(2);
      }
      *fields[index - 1] = number;
    }
  }

  long members = 100;
  long steps = 1000;
  long every = 100;
};

#endif // GPU_REWRITE_EXAMPLES_TRAJECTORY_H
