// RUN: %on-all-devices %s %t
#include "compare.h"
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/noise.hpp>
#include <glm/gtc/quaternion.hpp>

using namespace glm;

double projected(double x) {
  const dmat4 view = lookAt(dvec3(3, x, 4), dvec3(0), dvec3(0, 1, 0));
  const dmat4 model = rotate(translate(dmat4(1), dvec3(x, 0, 1)), x, dvec3(0, 0, 1));
  const dvec4 clip = perspective(1.0, 1.5, 0.5, 10.0) * view * model * dvec4(1, 1, 0, 1);
  return clip.x / clip.w + inverse(model)[3][0] + determinant(view);
}

double shaded(double x) {
  const dvec3 normal = normalize(dvec3(x, 1, 0.3)), ray = normalize(dvec3(0.2, -1, x));
  return length(reflect(ray, normal) + refract(ray, normal, 0.7)) + smoothstep(0.0, 2.0, x) +
         dot(mix(sin(normal), exp(ray), 0.25), cross(normal, ray));
}

int main() {
  COMPARE("matrices", 0, 2, projected(x));
  COMPARE("vectors", 0, 2, shaded(x));
  COMPARE("quaternions", 0.1, 2, (slerp(dquat(1, 0, 0, 0), angleAxis(x, dvec3(0, 1, 0)), 0.4) * dvec3(1, 2, 3)).x);
  COMPARE("noise", 0, 2, 2 + perlin(dvec2(x, 0.3)));
  return failures;
}
