"""Sets what `tune` finds against an exhaustive search, on seeded random kernels.

The exhaustive side shares nothing with `tune` but the compiler and the emulator: it works out
each error from the printed results, and each cost from `--stats`. Costs are estimates.
"""

import argparse
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# P is an earlier line's value, or the input. All stay between about 1 and 10.
FORMULAS = [
    "exp(-0.3 * P) * cos(P) + 2.0",
    "sqrt(P * P + 1.0) / (P + 3.0) + 1.0",
    "sqrt((huge * P) * (huge * x)) / huge",
    "((P + far) - far) * x / P",
    "sin(P * far) + 2.0",
    "pow(P, 0.7) + log(P + 1.0)",
    "0.5 * P + x",
    "erf(P - x) + tanh(0.2 * P) + 2.0",
]
SUM = "double {name} = 0; for (int j = 0; j < n; ++j) {name} += (P + j) * step;"
TOLERANCES = [1e-3, 1e-5, 1e-6, 1.5e-7]
# One program has many copies of this, each under its own choices. @ is the copy's number.
COPY = """
__global__ void work@(const double *in, double *out, double huge, double far, double step, int n) {
  const int i = threadIdx.x;
  const double x = in[i];
  LINES
}
void launch@() {
  double *in, *out;
  cudaMallocManaged(&in, 32 * sizeof(double));
  cudaMallocManaged(&out, 32 * sizeof(double));
  for (int i = 0; i < 32; ++i)
    in[i] = 1 + i / 31.7;
  work@<<<1, 32>>>(in, out, atof("1e25"), atof("317.3"), atof("1e-4"), atoi("150"));
  cudaDeviceSynchronize();
  for (int i = 0; i < 32; ++i)
    printf("%.17g\\n", out[i]);
}
"""
COPIES = 48
LARGEST_RATIO = 1.05


@dataclass
class Kernel:
    tolerance: float
    # For each line of code, the entries of a config that it may have.
    choices: dict[str, list[str]]

    def write(self, copies: int) -> str:
        copy = COPY.replace("LINES", "\n  ".join(self.choices))
        text = "".join(copy.replace("@", str(number)) for number in range(copies))
        calls = "".join(f"  launch{number}();\n" for number in range(copies))
        return f"#include <cstdio>\n#include <cstdlib>\n{text}int main() {{\n{calls}}}\n"


def draw_kernel(seed: int, line_count: int) -> Kernel:
    chance = random.Random(seed)
    choices: dict[str, list[str]] = {}
    unused: list[str] = []
    for index, formula in enumerate(chance.sample([*FORMULAS, SUM], line_count)):
        name = f"t{index}"
        operand = unused.pop() if unused and chance.random() < 0.6 else "x"
        unused.append(name)
        if formula == SUM:
            line, others = SUM.format(name=name), ["action: pair"]
        else:
            line = f"const double {name} = {formula};"
            others = [f"action: narrow, math: {level}" for level in ("accurate", "fastest")]
        choices[line.replace("P", operand)] = ["action: keep", "action: narrow", *others]
    choices[f"out[i] = {' + '.join(unused)};"] = ["action: keep", "action: narrow"]
    return Kernel(chance.choice(TOLERANCES), choices)


def estimate_cost(launch: dict[str, int]) -> float:
    """By the formula of docs/check.md, for the default card."""
    compute = launch["instructions"] + 63 * (launch["fp64"] + launch["conversions"])
    compute += 5 * launch["divisions"] + (7 * 64 - 5) * launch["fp64Divisions"]
    memory = 12 * launch["bytes"]
    return max(compute, memory) + min(compute, memory) / 8


class Laboratory:
    def __init__(self, build: Path, kernel: Kernel) -> None:
        self.compiler = str(build / "bin/gpu-rewrite")
        self.kernel = kernel
        ((self.exact, self.original_cost),) = self.execute(1, "", "--no-rewrite")

    def call(self, copies: int, config: str, *words: str) -> tuple[str, Any]:
        """What the command prints, and the JSON that it writes."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "kernel.cu").write_text(self.kernel.write(copies))
            Path(folder, ".gpu-rewrite").write_text(config or "version: 1")
            command = [self.compiler, *words, "kernel.cu", "--device=emulator"]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if done.returncode != 0:
                sys.exit(f"{' '.join(command)} failed on\n{self.kernel.write(1)}{done.stderr}")
            return done.stdout, json.loads(Path(folder, "out.json").read_text())

    def execute(self, copies: int, config: str, *options: str) -> list[tuple[list[float], float]]:
        """The results and the cost of each copy."""
        printed, counts = self.call(copies, config, "run", "--stats=out.json", *options)
        numbers = list(map(float, printed.split()))
        return [
            (numbers[32 * number : 32 * (number + 1)], estimate_cost(launch))
            for number, launch in enumerate(counts["launches"])
        ]

    def find_least_cost(self, copies: int, config: str) -> float:
        """Infinite if all copies are past the tolerance."""
        limit = self.kernel.tolerance * math.hypot(*self.exact)
        return min(
            cost if math.dist(results, self.exact) <= limit else math.inf
            for results, cost in self.execute(copies, config)
        )

    def try_batch(self, floats: str, batch: list[tuple[str, ...]]) -> float:
        entries = (
            f'    - {{file: kernel.cu, function: work{number}, code: "{line}", {pick}}}\n'
            for number, picks in enumerate(batch)
            for line, pick in zip(self.kernel.choices, picks, strict=True)
        )
        config = f"tuned:\n  float: {floats}\n  steer:\n{''.join(entries)}"
        return self.find_least_cost(len(batch), config)

    def search_all(self) -> tuple[float, int]:
        every = list(itertools.product(*self.kernel.choices.values()))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            batches = [
                pool.submit(self.try_batch, floats, every[start : start + COPIES])
                for floats in ("compute", "storage")
                for start in range(0, len(every), COPIES)
            ]
        return min(self.original_cost, *(batch.result() for batch in batches)), 2 * len(every)

    def tune(self) -> tuple[float, int]:
        tolerance = f"--tolerance={self.kernel.tolerance}"
        config, report = self.call(1, "", "tune", tolerance, "-o", "-", "--report=out.json")
        return self.find_least_cost(1, config), len(report["evidence"]["trials"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(10))
    parser.add_argument("--lines", type=int, default=3)
    given = parser.parse_args()

    print("\ntune against an exhaustive search. Gains are estimates from the emulator's counts.\n")
    row = "{:>4} {:>9} {:>8} {:>9} {:>7} {:>10} {:>10}"
    print(
        row.format(
            "seed", "tolerance", "configs", "best gain", "trials", "tuned gain", "cost ratio"
        )
    )
    worst = 0.0
    for seed in given.seeds:
        kernel = draw_kernel(seed, given.lines)
        lab = Laboratory(given.build.resolve(), kernel)
        (best, configs), (tuned, trials) = lab.search_all(), lab.tune()
        worst = max(worst, tuned / best)
        gains = (f"{lab.original_cost / cost:.2f}" for cost in (best, tuned))
        cells = kernel.tolerance, configs, next(gains), trials, next(gains)
        print(row.format(seed, *cells, f"{tuned / best:.3f}"), flush=True)
    print(f"\nAt worst, the tuned cost is {worst:.3f} times the best.")
    return int(worst > LARGEST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
