//===- cases.h - The suite's inputs, timing and errors ----------*- C++ -*-===//
//
// The includer defines `Buffer`, LAUNCH and `timeOnce`. A program takes a
// folder and a number of elements. It prints each kernel's name, its best time
// in microseconds and its error. The first program to be given the folder
// leaves its results there as the reference.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_BENCH_SUITE_CASES_H
#define GPU_REWRITE_BENCH_SUITE_CASES_H

#ifdef TWIN
#include "twins.h"
#else
#include "kernels.h"
#endif

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

/// Numbers that float holds exactly, so that all contenders get the same.
template <class T> std::vector<T> draw(std::size_t count, float lo, float hi) {
  std::mt19937 generator(static_cast<unsigned>(count + (hi * 100)));
  std::vector<T> values(count);
  for (T &value : values)
    value = static_cast<float>(
        lo +
        (double{hi - lo} * static_cast<double>(generator() >> 16) / 65536));
  return values;
}

/// So that no contender may fold it.
template <class T> T hide(T value) {
  const volatile T hidden = value;
  return hidden;
}

class Suite {
public:
  Suite(int argc, char **argv)
      : folder(argc > 1 ? argv[1] : "."),
        count(argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 1 << 21),
        only(argc > 3 ? argv[3] : ""),
        side(static_cast<std::size_t>(std::sqrt(count))) {}

  void run() const {
    runMath();
    runArithmetic();
    runMemory();
  }

private:
  template <class Launch, class Output>
  void measure(const char *name, const Output &output, Launch launch) const {
    if (!only.empty() && only != name)
      return;
    double best = timeOnce(launch);
    // Small runs are only tests.
    for (int left = count < 1 << 16 ? 0 : 20; left > 0; --left)
      best = std::min(best, timeOnce(launch));
    const auto results = output.download();
    std::printf("%s %g %g\n", name, best,
                compare(name, {results.begin(), results.end()}));
  }

  /// The largest difference from the reference, over its largest value.
  double compare(const char *name, const std::vector<double> &results) const {
    const std::string path = folder + "/" + name;
    std::vector<double> reference = results;
    std::FILE *file = std::fopen(path.c_str(), "rb");
    const bool isFirst = file == nullptr;
    if (isFirst)
      file = std::fopen(path.c_str(), "wb");
    if (file == nullptr ||
        (isFirst ? std::fwrite(reference.data(), sizeof(double),
                               reference.size(), file)
                 : std::fread(reference.data(), sizeof(double),
                              reference.size(), file)) != reference.size()) {
      std::perror(path.c_str());
      std::exit(1);
    }
    std::fclose(file);
    double largestError = 0;
    double largestResult = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const double error = std::fabs(results[i] - reference[i]);
      if (std::isnan(error))
        return error;
      largestError = std::max(largestError, error);
      largestResult = std::max(largestResult, std::fabs(reference[i]));
    }
    return largestError / largestResult;
  }

  void runMath() const {
    Buffer<Stored> prices(count);
    const Buffer<Stored> spots(draw<Stored>(count, 5, 30));
    const Buffer<Stored> strikes(draw<Stored>(count, 1, 100));
    const Buffer<Stored> terms(draw<Stored>(count, 0.25F, 10));
    measure("Black-Scholes", prices, [&] {
      LAUNCH(blackScholes, 1, count, prices.get(), spots.get(), strikes.get(),
             terms.get(), count, hide(0.02), hide(0.3));
    });

    Buffer<Stored> powers(count);
    const Buffer<Stored> angles(draw<Stored>(count, -10, 10));
    measure("exp(sin(x))", powers, [&] {
      LAUNCH(expSin, 1, count, powers.get(), angles.get(), count);
    });

    const std::size_t steps = hide(std::size_t{64});
    const std::size_t paths = count / steps;
    Buffer<Stored> payoffs(paths);
    measure("Monte-Carlo", payoffs, [&] {
      LAUNCH(monteCarlo, 1, paths, payoffs.get(), paths, steps, hide(1e-4),
             hide(0.03));
    });

    const std::size_t points = count / 2;
    Buffer<Stored> arrived(count);
    const Buffer<Stored> wave(draw<Stored>(count, -1, 1));
    const Buffer<Stored> depths(draw<Stored>(points, 0, 4));
    measure("complex-wave", arrived, [&] {
      LAUNCH(propagate, 1, points, arrived.get(), wave.get(), depths.get(),
             points, hide(0.25), hide(3.0));
    });
  }

  void runArithmetic() const {
    const std::size_t bodies = 2 * side;
    Buffer<Stored> pulls(3 * bodies);
    const Buffer<Stored> cloud(draw<Stored>(4 * bodies, 0, 1));
    measure("N-body", pulls, [&] {
      LAUNCH(nBody, 1, bodies, pulls.get(), cloud.get(), bodies, hide(0.01));
    });

    Buffer<Stored> energies(bodies);
    const Buffer<Stored> atoms(draw<Stored>(3 * bodies, 0, 8));
    measure("Lennard-Jones", energies, [&] {
      LAUNCH(lennardJones, 1, bodies, energies.get(), atoms.get(), bodies,
             hide(0.125), hide(4.0));
    });

    const std::size_t steps = hide(std::size_t{128});
    const std::size_t members = count / 64;
    Buffer<Stored> heights(members);
    const Buffer<Stored> rhos(draw<Stored>(members, 10, 30));
    measure("Lorenz", heights, [&] {
      LAUNCH(lorenz, 1, members, heights.get(), rhos.get(), members, steps,
             hide(0.01));
    });
  }

  void runMemory() const {
    Buffer<Stored> smoothed(side * side);
    const Buffer<Stored> grid(draw<Stored>(side * side, 0, 2));
    measure("stencil", smoothed, [&] {
      LAUNCH(stencil, side - 2, side - 2, smoothed.get(), grid.get(), side,
             hide(0.2));
    });

    // Rows have 1 to 15 entries, near the diagonal.
    const std::size_t rows = count / 8;
    std::mt19937 generator(static_cast<unsigned>(count));
    std::vector<Offset> hostStarts(rows + 1);
    std::vector<Offset> hostColumns;
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t left = 1 + (generator() % 15); left > 0; --left)
        hostColumns.push_back((row + (generator() % 1024)) % rows);
      hostStarts[row + 1] = hostColumns.size();
    }
    Buffer<Stored> product(rows);
    const Buffer<Offset> starts(hostStarts);
    const Buffer<Offset> columns(hostColumns);
    const Buffer<Stored> entries(draw<Stored>(hostColumns.size(), -1, 3));
    const Buffer<Stored> factor(draw<Stored>(rows, -1, 5));
    measure("sparse-product", product, [&] {
      LAUNCH(sparseProduct, 1, rows, product.get(), starts.get(), columns.get(),
             entries.get(), factor.get(), rows);
    });

    const std::size_t width = hide(std::size_t{48});
    const std::size_t height = hide(std::size_t{20});
    const std::size_t depth = count / width / height;
    const std::size_t cells = depth * height * width;
    Buffer<Stored> permuted(cells);
    const Buffer<Stored> tensor(draw<Stored>(cells, 0, 6));
    measure("permute", permuted, [&] {
      LAUNCH(permute, 1, cells, permuted.get(), tensor.get(), depth, height,
             width);
    });

    const std::size_t lanes = (count / 16) - 32;
    Buffer<Stored> sums(lanes);
    const Buffer<Stored> from(draw<Stored>(count, 0, 7));
    const Buffer<Stored> to(draw<Stored>(count, 0, 9));
    measure("reduction", sums, [&] {
      LAUNCH(reduction, 1, lanes, sums.get(), from.get(), to.get(), count,
             lanes);
    });
  }

  std::string folder;
  std::size_t count;
  /// The one kernel to run, if not all.
  std::string only;
  std::size_t side;
};

#endif // GPU_REWRITE_BENCH_SUITE_CASES_H
