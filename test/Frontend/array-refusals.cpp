// RUN: %exits 2 gpu-rewrite compile %s -o %t -- -DBODY='pointer(x)' | FileCheck %s --check-prefix=POINTER
// RUN: %exits 2 gpu-rewrite compile %s -o %t -- -DBODY='x * table[0]' | FileCheck %s --check-prefix=CAPTURE
// RUN: %exits 2 gpu-rewrite compile %s -o %t -- -DBODY='forgiving(x)' | FileCheck %s --check-prefix=CATCH
// RUN: %exits 2 gpu-rewrite compile %s -o %t -- -DBODY='long(__int128(x) >> 70)' | FileCheck %s --check-prefix=HUGE
// RUN: %exits 2 gpu-rewrite compile %s -o %t -- -DBODY=x -frounding-math | FileCheck %s --check-prefix=MODES
// HUGE: error: a kernel converts between a 128-bit integer and floating point
// MODES: error: kernels have neither rounding modes nor floating-point traps
// RUN: gpu-rewrite run %s --device=cpu -- -DBODY='checked(x)' | FileCheck %s --check-prefix=FAULT
// RUN: %ptx %s -- -DBODY='checked(x)' | grep exit
#include <cstdio>
#include <cstdlib>
#include <gpu-rewrite/array.h>

double checked(double x) {
  if (x < 0)
    // FAULT: array-refusals.cpp:[[@LINE+1]]: a kernel threw an exception or failed an assertion
    throw std::domain_error("negative: " + std::to_string(x));
  return x;
}

// RUN: %exits 2 gpu-rewrite compile %s -o %t -- -DBODY=x -DRECURSES | FileCheck %s --check-prefix=BARRIER
#ifdef RECURSES
void descend(gpurw::group_item<1> at, int depth) {
  at.barrier();
  // BARRIER: :[[@LINE+1]]:{{.*}} error: a recursive function has a barrier
  if (depth > 0) descend(at, depth - 1);
}
void start() { gpurw::launch(64, descend, 3); }
#endif

// CATCH: :[[@LINE+1]]:{{.*}} error: a kernel catches an exception
double forgiving(double x) try { return checked(x); } catch (...) { return 0; }

int main() try {
  double (*pointer)(double) = checked;
  std::vector<double> table{1, 2};
  gpurw::array<float> v(1000, -1.0f);
  // POINTER: :[[@LINE+1]]:{{.*}} error: a kernel calls through a pointer
  v = gpurw::map([=](double x) { return BODY; }, v);
  // CAPTURE: a kernel's captures are copied to the device byte by byte
} catch (const gpurw::error &problem) {
  std::puts(problem.what());
}
