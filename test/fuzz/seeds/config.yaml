version: 1
float: compute
int: keep
math: fast
target-gpu: h100
steer:
  - {file: "src/*.cu", function: f, variable: x, range: [-pi, 1]}
  - kernel: k
    action: keep
  - {function: g, context: fast}
contexts:
  fast:
    math: fastest
    force: true
    replace: {erf: my::erf}
    skip: [log]
    hooks: [{call: exp, before: a, after: b}]
tuned:
  float: storage
  steer:
    - file: a.cu
      function: 'f'
      code: "x += \"a\" * 0.5;"
      occurrence: 2
      action: pair
      math: accurate
