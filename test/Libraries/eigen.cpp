// RUN: %on-all-devices %s %t -- -isystem /usr/include/eigen3
// RUN: %if avx2 %{ gpu-rewrite run %s --device=cpu -- -I%inputs -I/usr/include/eigen3 -march=x86-64-v3 -DONLY_SMALL %}
#include "compare.h"
#include <Eigen/Dense>
#include <Eigen/Geometry>

using namespace Eigen;

const Vector3d gravity(0, 0.5, -9.81);

Matrix3d stiffness(double x) {
  Matrix3d m;
  m << 4 + x, 1, 0.5, 1, 3, x / 4, 0.5, x / 4, 5;
  return m;
}

double products(double x) {
  const Matrix4d m = Matrix4d::Identity() * (2 + x) + Vector4d(1, x, 0.5, 0.2) * Vector4d::Ones().transpose();
  return (m * m.transpose()).trace() + m.inverse().cwiseAbs().maxCoeff() + m.determinant();
}

double floats(float x) {
  const Array4f a(x, 1, 2 * x, 0.5f);
  return (a.exp() + a.sqrt() + a.min(1.f)).sum() + (Matrix4f::Identity() + a.matrix() * a.matrix().transpose()).inverse()(1, 1);
}

double turned(double x) {
  const Quaterniond q(AngleAxisd(x, Vector3d(1, 2, x).normalized()));
  const Isometry3d pose = Translation3d(1, x, 0) * Quaterniond::Identity().slerp(0.3, q * q);
  return (pose.inverse() * gravity).cross(q * Vector3d::UnitX()).norm();
}

int main() {
  COMPARE("products", 0, 2, products(x));
  COMPARE("floats", 0.1, 2, floats(x));
  COMPARE("inverse", 0, 2, (stiffness(x).inverse() * gravity).dot(Vector3d(1, x, 1)));
  COMPARE("cholesky", 0, 2, stiffness(x).llt().solve(gravity).sum());
#ifndef ONLY_SMALL
  COMPARE("eigenvalues", 0, 2, SelfAdjointEigenSolver<Matrix3d>(stiffness(x)).eigenvalues()(2));
#endif
  COMPARE("geometry", 0.1, 1.4, turned(x));
  return failures;
}
