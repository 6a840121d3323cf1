// RUN: gpu-rewrite %s 2>%t.log | grep -v '^ *//' | FileCheck %s
// RUN: FileCheck %s --check-prefix=RANKED < %t.log
// RUN: gpu-rewrite %s --float=promotions | grep -v '^ *//' | FileCheck %s --check-prefix=PROMOTIONS

// The hazard that blocks more comes first, wherever it is.
// RANKED: :[[@LINE+5]]:11: note: this keeps 2 operations, by estimate {{[0-9]+}}% of the arithmetic of 'held'; '// gpu-rewrite: narrow' here overrules it
// RANKED: :[[@LINE+2]]:{{.*}} note: this keeps 1 operation,
__global__ void held(const float *in, int *bin) {
  bin[0] = in[0] * 0.3;
  const double x = exp(in[1] * 0.3);
  bin[1] =x;
}

__global__ void released(const float *in, int *bin, double *total, int n) {
  // CHECK: const float x = __expf(in[1] * 0.4f);
  const double x = exp(in[1] * 0.4);
  bin[1] = x; // gpu-rewrite: narrow
  // CHECK: float sum = 0;
  // PROMOTIONS: sum = 0;
  double sum = 0;
  for (int i = 0; i < n; ++i)
    // CHECK: sum += in[i] * 0.5f;
    sum += in[i] * 0.5; // gpu-rewrite: narrow
  *total = sum;
  // Bits are beyond the comment's power.
  // CHECK: bin[2] = __double2hiint(in[2] * 0.6);
  bin[2] = __double2hiint(in[2] * 0.6); // gpu-rewrite: narrow
}

// It overrules the cost model too, and the closer comment holds.
// gpu-rewrite: narrow
__global__ void nested(double *v) {
  // CHECK: v[0] = (float)v[1] * 0.7f;
  // PROMOTIONS: v[0] = (float)v[1] * 0.7f;
  v[0] = v[1] * 0.7;
  // CHECK: v[2] = v[3] * 0.8;
  v[2] = v[3] * 0.8; // gpu-rewrite: keep
}
