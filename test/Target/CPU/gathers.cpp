// A kernel that does little but gather runs one item at a time. One that computes on what it gathers keeps its vectors.
// RUN: gpu-rewrite compile %s -o %t -- -I%inputs 2>&1 | FileCheck %s --check-prefix=LOG
// RUN: %t
// RUN: llvm-objdump -d --disassemble-symbols=gpurw_kernel_0_avx512 %t | FileCheck %s --check-prefix=SPARSE --implicit-check-not=vgather
// RUN: llvm-objdump -d --disassemble-symbols=gpurw_kernel_1_avx512 %t | FileCheck %s --check-prefix=TABLE
// SPARSE: vaddsd
// TABLE: vfmadd{{...}}ps {{.*}}%zmm
// The plans for the GPU and the CPU share this remark.
// LOG: [running-total]
// LOG-NOT: [running-total]
#include "expect.h"
#include <gpu-rewrite/array.h>

using gpurw::span;

int main() {
  const gpurw::array<long> starts(std::vector<long>{0, 1, 1, 4}), columns(std::vector<long>{2, 0, 1, 2});
  const gpurw::array<float> x(std::vector<float>{1, 2, 4});
  gpurw::array<float> out(3);
  gpurw::launch(gpurw::shape(3), [](gpurw::item<1> at, span<float> out, span<const long> starts, span<const long> columns, span<const float> x) {
    double total = 0;
    for (long k = starts[at[0]]; k < starts[at[0] + 1]; ++k)
      total += x[columns[k]];
    out[at[0]] = total;
  }, out, starts, columns, x);
  expectTrue("rows", out.to_vector() == std::vector<float>{4, 0, 7});

  gpurw::launch(gpurw::shape(3), [](gpurw::item<1> at, span<float> out, span<const long> columns, span<const float> x) {
    out[at[0]] = std::exp(x[columns[at[0]]]);
  }, out, columns, x);
  expectNear("table", out.to_vector()[0], expl(4), 1e-6L);
  return failures;
}
