__global__ void twice(float *v) { *v *= 2; }
