"""Kernels of double arithmetic, with a twin on the host that derives a bound on the error."""

THREADS = 64

# Each form is continuous and stays within its function's domain.
FORMS = (
    *["({0} + {1})", "({0} - {1})", "({0} * {1})"] * 3,
    "({0} / (1.5 + fabs({1})))",
    "(1.0 / (0.75 + fabs({0})))",
    "({0} / sqrt(0.5 + fabs({1})))",
    "sqrt(0.25 + fabs({0}))",
    "exp(fmin({0}, 3.0))",
    "exp(-fabs({0}))",
    "log(0.1 + fabs({0}))",
    "log(2.5 + fabs({0}))",
    "sin({0})",
    "cos(tanh({0}))",
    "(sin({0}) * cos({0}))",
    "atan({0})",
    "erf({0})",
    "hypot({0}, {1})",
    "fmax({0}, {1})",
    "pow(tanh({0}), 2)",
    "HELPER({0}, {1})",
)


def expression(choices, forms, names, depth):
    if depth == 0:
        return choices.choice(names)
    first = expression(choices, forms, names, depth - 1)
    second = expression(choices, forms, names, choices.randrange(depth))
    if choices.random() < 0.3:
        second = f"{choices.uniform(0.1, 3):.6f}"
    return choices.choice(forms).format(first, second)


def statements(choices, forms):
    names, lines = ["x", "y", "z"], []
    for number in range(choices.randint(1, 4)):
        name, kind = f"v{number}", choices.random()
        value = expression(choices, forms, names, choices.randint(1, 3))
        if kind < 0.2:
            term = expression(choices, forms, [*names, "REAL(in[j % 64])"], 2)
            lines.append(f"REAL {name} = 0; for (int j = 0; j < n; ++j) ADD({name}, {term});")
            lines.append(f"{name} = {name} * 0.002;")
        elif kind < 0.35:
            lines.append(f"REAL {name} = x;")
            lines.append(f"for (int j = 0; j < 3; ++j) {name} = 0.5 * {name} + {value};")
        else:
            lines.append(f"const REAL {name} = {value};")
        names += [name] * 2
    return "\n  ".join([*lines, f"out[i] = {' + '.join(dict.fromkeys(names[3:]))};"])


def real_kernel(name, choices):
    return write_kernel(name, choices, FORMS)


def costed_kernel(name, choices):
    """PTX has a division or a root as one instruction, though a card runs many for it."""
    forms = [form for form in FORMS if "/" not in form and "sqrt" not in form]
    return write_kernel(name, choices, forms)


def write_kernel(name, choices, forms):
    helper = expression(choices, forms, ["p", "q"], 2).replace("HELPER", "fmin")
    body = statements(choices, forms).replace("HELPER", f"{name}_helper")
    on_device = body.replace("REAL", "double")
    for number in range(4):
        on_device = on_device.replace(f"ADD(v{number}, ", f"v{number} += (")
    on_host = body.replace("REAL", "real").replace("ADD", "accumulate")
    inputs, results = choices.choice(("float", "double")), choices.choice(("float", "double"))
    inlining = "__noinline__" if choices.random() < 0.3 else ""
    scale = choices.uniform(0.5, 2)
    return f"""
__device__ {inlining} double {name}_helper(double p, double q) {{ return {helper}; }}
__global__ void {name}(const {inputs} *in, double z, int n, {results} *out) {{
  const int i = threadIdx.x;
  const double x = in[i], y = in[i + {THREADS}];
  {on_device}
}}
namespace tracked {{
real {name}_helper(real p, real q) {{ return {helper}; }}
void {name}_on_host(const {inputs} *in, real z, int n, real *out, int i) {{
  const real x = in[i], y = in[i + {THREADS}];
  {on_host}
}}
}}
int check_{name}() {{
  {inputs} *in;
  {results} *out;
  cudaMallocManaged(&in, {2 * THREADS} * sizeof *in);
  cudaMallocManaged(&out, {THREADS} * sizeof *out);
  for (int i = 0; i < {2 * THREADS}; ++i)
    in[i] = 2 * sin(i * {choices.uniform(1, 9)});
  {name}<<<1, {THREADS}>>>(in, {scale}, 500, out);
  cudaDeviceSynchronize();
  tracked::real want[{THREADS}];
  for (int i = 0; i < {THREADS}; ++i) {{
    tracked::{name}_on_host(in, {scale}, 500, want, i);
    if (!admits(want[i], out[i]))
      return printf("{name}[%d]: %.9g, not %.9Lg within %.3Lg\\n", i, (double)out[i], want[i].value,
                    want[i].error);
  }}
  return 0;
}}
"""
