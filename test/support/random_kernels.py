"""Usage: random_kernels.py SEED COUNT  Prints an array program of random kernels.

Each kernel mixes 64-bit integers, doubles, branches, loops and local arrays. Run with an argument,
the program prints every result. The doubles only ever hold small multiples of 1/16, which float
holds exactly, so that any correct build prints the very same text. Nothing is undefined in C++.
"""

import random
import sys

EDGES = [0, 1, 2, 3, 7, 31, 100, 255, 65535, 2**31 - 1, 2**31, 2**32 - 1, 2**32]


class Kernel:
    def __init__(self, rng):
        self.rng = rng
        self.lines = []
        self.count = 0
        self.signed = ["a", "(long)b", "(long)c"]
        self.unsigned = ["(unsigned long)a", "(unsigned long)c"]
        self.reals = ["x"]
        self.counters = []

    def name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def small(self, depth):
        """A long of at most 33 bits, so that the operations on it cannot overflow."""
        rng = self.rng
        if self.counters and rng.random() < 0.3:
            return rng.choice(self.counters)
        return rng.choice(
            [
                f"({self.long(depth - 1)} % {rng.choice(EDGES[2:])}L)",
                f"({self.long(depth - 1)} & {rng.choice(EDGES)}L)",
                f"{rng.choice([1, -1]) * rng.choice(EDGES)}L",
                "(long)b",
                "(long)c",
            ]
        )

    def long(self, depth):
        rng = self.rng
        if depth <= 0:
            return rng.choice(self.signed)
        left, right = self.small(depth), self.small(depth)
        return rng.choice(
            [
                f"({left} {rng.choice('+-&|^')} {right})",
                f"({left} * ({right} % {rng.choice([3, 100, 65536])}))",
                f"({left} {rng.choice('/%')} ({right} | 1))",
                f"({left} >> ({right} & {rng.choice([7, 31, 63])}))",
                f"({self.condition(depth - 1)} ? {left} : {right})",
                f"(long){self.ulong(depth - 1)}",
                f"(- {left})",
            ]
        )

    def ulong(self, depth):
        rng = self.rng
        if depth <= 0:
            return rng.choice(self.unsigned)
        left = rng.choice([self.ulong(depth - 1), f"(unsigned long){self.small(depth)}"])
        right = f"({self.ulong(depth - 1)} % {rng.choice(EDGES[2:])}UL)"
        return rng.choice(
            [
                f"({left} {rng.choice('+-*&|^')} {right})",
                f"({left} {rng.choice('/%')} ({right} + 1))",
                f"({right} {rng.choice(['<<', '>>'])} ({left} & {rng.choice([3, 31, 63])}))",
                right,
            ]
        )

    def real(self, depth):
        """A multiple of 1/16 of at most 64 in size."""
        rng = self.rng
        if depth <= 0:
            return rng.choice([*self.reals, f"{rng.randrange(-64, 64) / 16}"])
        left, right = self.real(depth - 1), self.real(depth - 1)
        return rng.choice(
            [
                f"std::fmin(std::fmax({left} {rng.choice('+-')} {right}, -64.0), 64.0)",
                f"std::fmin(std::fabs({left} * ({self.long(0)} % 8)), 50.5)",
                f"({self.condition(depth - 1)} ? {left} : {right})",
                f"std::sqrt(square({left}))",
                f"(double)({self.small(1)} % 64)",
                f"(- {left})",
            ]
        )

    def condition(self, depth):
        rng = self.rng
        operator = rng.choice(["<", "<=", ">", ">=", "==", "!="])
        choices = [
            f"{self.long(depth)} {operator} {rng.choice([1, -1]) * rng.choice(EDGES)}L",
            f"{rng.choice(self.signed)} {operator} {self.small(1)}",
            f"{self.ulong(depth)} {operator} {rng.choice(EDGES)}UL",
            f"{self.real(depth)} {rng.choice('<>')} {self.real(0)}",
            f"uniform {operator} {rng.randrange(6)}",
        ]
        first, second = rng.sample(choices, 2)
        return rng.choice([f"({first})", f"({first} && {second})", f"({first} || {second})"])

    def loop(self, depth):
        rng = self.rng
        counter = self.name("i")
        bound = rng.choice(["5", "uniform", f"({self.small(1)} & 7)"])
        start = rng.choice([0, 0, -3, 2**31 - 4, 2**32 - 4])
        header = rng.choice(
            [
                f"long {counter} = {start}; {counter} < {start}L + {bound}; ++{counter}",
                f"long {counter} = {start}L + {bound}; {counter} > {start}; {counter} -= 2",
                f"long {counter} = 0; {counter} < 6 && {self.condition(0)}; {counter}++",
            ]
        )
        self.counters.append(counter)
        self.block(f"for ({header})", depth - 1)
        self.counters.pop()

    def statement(self, depth):
        rng = self.rng
        kind = rng.randrange(11 if depth > 0 else 7)
        if kind == 0:
            self.lines.append(f"long {(name := self.name('s'))} = {self.long(2)};")
            self.signed.append(name)
        elif kind == 1:
            self.lines.append(f"unsigned long {(name := self.name('u'))} = {self.ulong(2)};")
            self.unsigned.append(name)
        elif kind == 2:
            self.lines.append(f"double {(name := self.name('r'))} = {self.real(2)};")
            self.reals.append(name)
        elif kind == 3:
            self.lines.append(f"{rng.choice(self.reals)} = {self.real(2)};")
        elif kind == 4:
            target = rng.choice(self.unsigned[2:] or ["hash"])
            self.lines.append(f"{target} {rng.choice('+-*&|^')}= {self.ulong(1)};")
        elif kind == 5:
            self.lines.append(f"table[{self.small(1)} & 3] = {self.real(1)};")
            self.lines.append(f"out = table[{self.small(1)} & 3] + {self.real(1)};")
        elif kind == 6:
            self.lines.append(f"hash = hash * 31 + {self.long(2)} + {self.ulong(1)};")
        elif kind == 7:
            jump = rng.choice(["break", "continue"] * bool(self.counters) + ["return {hash, out}"])
            self.lines.append(f"if {self.condition(1)} {jump};")
        elif kind == 8:
            self.block(f"if {self.condition(1)}", depth - 1)
            self.block("else", depth - 1)
        else:
            self.loop(depth)

    def block(self, header, depth):
        outer = self.signed[:], self.unsigned[:], self.reals[:]
        self.lines.append(header + " {")
        for _ in range(self.rng.randrange(2, 6)):
            self.statement(depth)
        self.lines.append(f"hash = hash * 33 + {self.signed[-1]} + {self.unsigned[-1]};")
        self.lines.append(f"out = {self.reals[-1]};")
        self.lines.append("}")
        self.signed, self.unsigned, self.reals = outer


PRELUDE = """\
#include <cmath>
#include <cstdio>
#include <gpu-rewrite/array.h>
struct Result { unsigned long hash; double out; };
static double square(double v) { return v * v; }
static void print(int kernel, const gpurw::array<Result> &results) {
  for (Result result : results.to_vector())
    std::printf("%d %lu %.4f\\n", kernel, result.hash, result.out + 0.0);
}"""

MAIN = """\
int main(int argc, char **) {
  const long edges[] = {0, 1, -1, 5, -7, 100, 65536, 2147483647, 2147483648, -2147483648,
                        -2147483649, 4294967295, 4294967296, 1L << 40, -(1L << 62), 12345};
  std::vector<long> as; std::vector<int> bs; std::vector<unsigned> cs; std::vector<float> xs;
  for (int i = 0; i < 301; ++i) {
    as.push_back(edges[i % 16]);
    bs.push_back(edges[i / 16 % 16]);
    cs.push_back(edges[i * 7 / 3 % 16]);
    xs.push_back(i * 37 % 128 / 16.0 - 4);
  }
  const gpurw::array<long> a(as); const gpurw::array<int> b(bs);
  const gpurw::array<unsigned> c(cs); const gpurw::array<float> x(xs);
  const int uniform = argc + 2;"""

seed, count = map(int, sys.argv[1:])
print(PRELUDE)
for index in range(count):
    kernel = Kernel(random.Random(f"{seed} {index}"))
    kernel.block("", depth=3)
    print(f"static Result kernel{index}(long a, int b, unsigned c, double x, int uniform) {{")
    print("unsigned long hash = 0;\ndouble out = 0;\ndouble table[4] = {x, x, x, x};")
    print("\n".join(kernel.lines), "\nreturn {hash, out};\n}")
print(MAIN)
for index in range(count):
    call = f"return kernel{index}(a, b, c, x, uniform);"
    body = f"[=](long a, int b, unsigned c, float x) {{ {call} }}"
    print(f"  print({index}, gpurw::map({body}, a, b, c, x));")
print("}")
