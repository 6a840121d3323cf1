double helper(double x) {
  // gpu-rewrite: range(x, 0, 1)
  double y = x * 0.5;
  return y + 1; // gpu-rewrite: keep
}
