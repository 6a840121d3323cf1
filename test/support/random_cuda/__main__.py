"""Generates CUDA kernels from a seed, and runs them on the emulator.

usage: random_cuda FOLDER FIRST_SEED PROGRAMS

Each program checks its integer results against the same code on the host, and its float
results against a bound that it derives. It runs as written, compiled by gpu-rewrite, and
as rewritten source.
"""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from integers import integer_kernel
from reals import costed_kernel, real_kernel

KERNELS_OF_EACH_KIND = 12
INPUTS = Path(__file__).parents[2] / "Inputs"
# On the default card, an FP64 instruction takes the time of this many others.
FP64_COST = 64


def write_program(path, seed):
    choices = random.Random(seed)
    names, parts = [], ['#include "tracked.h"\n#include <cstdio>\n#include <cstdint>\n']
    for number in range(KERNELS_OF_EACH_KIND):
        real = ("costed", costed_kernel) if number % 2 else ("real", real_kernel)
        for prefix, generate in (("integer", integer_kernel), real):
            names.append(f"{prefix}{number}")
            parts.append(generate(names[-1], choices))
    checks = " + ".join(f"check_{name}()" for name in names)
    path.write_text("\n".join(parts) + f"\nint main() {{ return {checks} != 0; }}\n")


def execute(*arguments):
    command = ["gpu-rewrite", *map(str, arguments), "--", f"-I{INPUTS}", "-w"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)}\n{done.stdout[:2000]}{done.stderr[-2000:]}")


def run(path, *options):
    statistics = path.with_suffix(".json")
    execute("run", path, "--device=emulator", "--timeout=60", f"--stats={statistics}", *options)
    return json.loads(statistics.read_text())["launches"]


def estimate_cost(launch):
    return launch["instructions"] + (FP64_COST - 1) * (launch["fp64"] + launch["conversions"])


def check(path, totals):
    for before, after in zip(run(path, "--no-rewrite"), run(path), strict=True):
        if before["kernel"].startswith("integer"):
            totals["integer launches"] += 1
            totals["of them in 32 bits"] += after["kernel"].endswith("__i32")
            continue
        totals["float launches"] += 1
        totals["of them with less FP64"] += after["fp64"] < before["fp64"]
        if before["kernel"].startswith("costed") and estimate_cost(after) > estimate_cost(before):
            sys.exit(f"{path}: {before} became dearer: {after}")
    rewritten = path.with_suffix(".rewritten.cu")
    execute(path, "-o", rewritten)
    run(rewritten, "--no-rewrite")


def main():
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    totals = Counter()
    for seed in range(first, first + count):
        path = folder / f"seed{seed}.cu"
        write_program(path, seed)
        check(path, totals)
        totals["kernels"] += 2 * KERNELS_OF_EACH_KIND
    for what, number in totals.items():
        print(f"{what}: {number}")


main()
