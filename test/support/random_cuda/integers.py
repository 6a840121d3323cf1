"""Kernels of 64-bit index arithmetic, launched with arguments near the ends of 32 bits."""

from dataclasses import dataclass

LAUNCHES = 60
RESULTS = 4
# No signed value may pass this many bits, so that no kernel has undefined behaviour.
WIDEST = 62
ARGUMENT_BITS = 34
EDGES = (1290, 46340, 65536, 2**24, 2**30, 2**31, 2**31, 2**31, 2**32, -(2**31), 0)


@dataclass
class Value:
    text: str
    bits: int


class Body:
    """Statements over the arguments a, b and c, the divisor d and the small count n."""

    def __init__(self, choices, helper):
        self.choices = choices
        self.helper = helper
        self.lines = []
        self.values = [Value(name, ARGUMENT_BITS) for name in "abc"]
        self.values += [Value("id", 10), Value("id", 10), Value("n", 5), Value("row", 4)]

    def leaf(self):
        if self.choices.random() < 0.2:
            return Value(f"(T){self.choices.choice((1, 2, 3, 7, 32, 1000))}", 10)
        return self.choices.choice(self.values)

    def divisor(self):
        return self.choices.choice(("d", "d", "(n + 1)", "(T)7", "(T)16", "(d * 3)"))

    def expression(self, depth):
        if depth == 0:
            return self.leaf()
        x, y = self.expression(depth - 1), self.expression(self.choices.randrange(depth))
        a, b, wider = x.text, y.text, max(x.bits, y.bits) + 1
        shift = self.choices.choice(("1", "4", "n"))
        forms = [
            *[(f"({a} + {b})", wider)] * 4,
            *[(f"({a} * {b})", x.bits + y.bits)] * 4,
            *[(f"({a} - {b})", wider)] * 2,
            (f"({a} / {self.divisor()})", x.bits),
            (f"({a} % {self.divisor()})", x.bits),
            (f"({a} {self.choices.choice('&|^')} {b})", wider),
            (f"({a} >> {shift})", x.bits),
            (f"({a} * ((T)1 << {shift}))", x.bits + 20),
            (f"({a} < {b} ? {a} : {b})", wider),
            (f"{self.choices.choice(('min', 'max'))}((T){a}, (T){b})", wider),
            (f"(T)({self.choices.choice(('int', 'unsigned'))}){a}", 33),
            (f"{self.helper}({a}, {b})", wider),
        ]
        return Value(
            *self.choices.choice([form for form in forms if form[1] <= WIDEST] or [(a, x.bits)])
        )

    def small(self):
        """A value that leaves room for sums of many of its kind."""
        while (value := self.expression(self.choices.randint(0, 2))).bits > WIDEST - 12:
            pass
        return value

    def record(self, slot):
        value = self.expression(self.choices.randint(1, 2)).text
        operator = self.choices.choice("/%")
        self.lines.append(
            f"out[{slot}] = out[{slot}] * 31 + ({value} {operator} {self.divisor()});"
        )

    def within(self, opening, closing, slot, *names):
        self.lines.append(opening)
        self.values += names * 3
        self.record(slot)
        del self.values[len(self.values) - 3 * len(names) :]
        self.lines.append(closing)

    def loop(self, slot):
        start, step = self.small(), self.small()
        counter = Value("j", start.bits + 7)
        offset = Value("k", step.bits + 7)
        # An unsigned start may have wrapped round, and the loop would then do so for ever.
        self.lines.append(f"if (T s = {start.text}, k = 0; (T)-1 < 0 || s >> 56 == 0)")
        opening, closing = self.choices.choice(
            (
                ("for (T j = s; j < s + n; ++j) {", "}"),
                ("for (T j = s; j <= s + n; j += 5) {", "}"),
                ("for (T j = s + id; j < s + n * 9; j += stride) {", "}"),
                ("for (T j = s + n; j > s; --j) {", "}"),
                ("for (T j = s; j > 0; j /= 16) {", "}"),
                ("for (T j = 1; j < s; j *= 16) {", "}"),
                ("for (int j0 = 0; j0 < n; ++j0) { T j = j0;", "}"),
                ("{ T j = s; do {", "j += 3; } while (j < s + n); }"),
            )
        )
        self.within(opening, f"k += {step.text}; {closing}", slot, counter, offset)

    def statement(self, slot):
        kind = self.choices.random()
        value = self.expression(self.choices.randint(1, 2))
        name = f"v{slot}"
        self.lines.append(f"const T {name} = {value.text};")
        self.values += [Value(name, value.bits)] * 2
        if kind < 0.35:
            self.loop(slot)
        elif kind < 0.7:
            test = self.choices.choice(("<", "<", "<=", ">", ">=", "==", "!="))
            self.within(f"if ({name} {test} {self.leaf().text}) {{", "}", slot)
            self.within("else {", "}", slot)
        else:
            self.record(slot)


def choose_arguments(choices):
    def small():
        return choices.randrange(2 ** choices.choice((3, 6, 10)))

    def large():
        if choices.random() < 0.4:
            return int(2 ** choices.uniform(8, 33)) * choices.choice((1, 1, 1, -1))
        return choices.choice(EDGES) // choices.choice((1, 1, 1, 2, 3, 7)) - choices.randint(-3, 70)

    values = [small() for _ in range(4)]
    for _ in range(choices.choice((0, 1, 1, 1, 2, 3))):
        values[choices.randrange(4)] = large()
    values[3] = values[3] or -1
    return [*values, choices.randrange(20), choices.randint(1, 3), choices.choice((1, 5, 32))]


def integer_kernel(name, choices):
    body = Body(choices, f"{name}_gap")
    for slot in range(RESULTS):
        body.statement(slot)
    kind = choices.choice(("long", "long", "long long", "unsigned long"))
    in_struct = choices.random() < 0.3
    names = ("a", "b", "c", "d", "n")
    parameters = "Arguments p" if in_struct else ", ".join(f"T {each}" for each in names)
    unpack = "const T " + ", ".join(f"{each} = p.{each}" for each in names) + ";"
    passed = "p" if in_struct else ", ".join(f"p.{each}" for each in names)
    statements = "\n  ".join(body.lines)
    launches = ",\n    ".join(
        "{" + ", ".join(map(str, choose_arguments(choices))) + "}" for _ in range(LAUNCHES)
    )
    # A kernel whose address is taken has to test its own guard.
    address = f"cudaFuncSetCacheConfig({name}, cudaFuncCachePreferL1);"
    inlining = "__attribute__((noinline))" if choices.random() < 0.3 else ""
    return f"""
#define T {kind}
#define Arguments {name}_arguments
struct Arguments {{ T a, b, c, d, n; }};
__host__ __device__ {inlining} T {name}_gap(T x, T y) {{ return x > y ? x - y : y - x; }}
__global__ void {name}({parameters}, uint64_t *out) {{
  {unpack if in_struct else ""}
  const T id = blockIdx.x * (T)blockDim.x + threadIdx.x, row = threadIdx.y;
  const T stride = (T)gridDim.x * blockDim.x;
  out += (row * stride + id) * {RESULTS};
  {statements}
}}
void {name}_on_host(Arguments p, T id, T row, T stride, uint64_t *out) {{
  {unpack}
  {statements}
}}
int check_{name}() {{
  static const long launches[][7] = {{
    {launches}}};
  {address if choices.random() < 0.2 else ""}
  uint64_t *out;
  cudaMallocManaged(&out, 192 * {RESULTS} * 8);
  for (const long *at : launches) {{
    const Arguments p{{(T)at[0], (T)at[1], (T)at[2], (T)at[3], (T)at[4]}};
    const long stride = at[5] * at[6];
    cudaMemset(out, 0, 192 * {RESULTS} * 8);
    {name}<<<at[5], dim3(at[6], 2)>>>({passed}, out);
    cudaDeviceSynchronize();
    for (long thread = 0; thread < 2 * stride; ++thread) {{
      uint64_t want[{RESULTS}] = {{}};
      {name}_on_host(p, thread % stride, thread / stride, stride, want);
      for (int slot = 0; slot < {RESULTS}; ++slot)
        if (out[thread * {RESULTS} + slot] != want[slot])
          return printf("{name}(%ld, %ld, %ld, %ld, %ld): thread %ld, result %d\\n",
                        at[0], at[1], at[2], at[3], at[4], thread, slot);
    }}
  }}
  return 0;
}}
#undef T
#undef Arguments
"""
