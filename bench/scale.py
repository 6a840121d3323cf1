"""Measures how the compiler's time and memory grow with the size of its input."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from usage import Usage, measure

TO_PTX = ["--emit=ptx", "-o", os.devnull]
COMMANDS = {
    # This one is Clang's and LLVM's share.
    "compile --no-rewrite": TO_PTX,
    "compile": TO_PTX,
    "rewrite": [],
    "rewrite --all": [],
    "audit": [f"--baseline={os.devnull}", "--update-baseline"],
}


def write_kernels(count: int) -> str:
    """Kernels that share a helper, each launched on a buffer of its own."""
    lines = ["__device__ double bell(double x) { return 0.4 * exp(-0.5 * x * x); }"]
    for number in range(count):
        lines += [
            f"__global__ void k{number}(const float *x, double *y, size_t n, double a) {{",
            "  size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;",
            "  if (i < n)",
            f"    y[i] = a * bell(x[i] + {number}.5) + sqrt(x[i] * 0.25 + 1.0);",
            "}",
        ]
    lines += ["int main() {", "  float *x;", "  cudaMalloc(&x, 256 * sizeof(float));"]
    for number in range(count):
        lines += [
            f"  double *y{number};",
            f"  cudaMalloc(&y{number}, 256 * sizeof(double));",
            f"  k{number}<<<1, 256>>>(x, y{number}, 256, 1.5);",
        ]
    return "\n".join([*lines, "}", ""])


def write_statements(count: int) -> str:
    """One kernel such as a code generator writes: loads, arithmetic, calls, branches and stores."""
    lines = [
        "__global__ void k(const float *x, double *y, size_t n) {",
        "  size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;",
        "  double v0 = x[i];",
    ]
    for new in range(1, count // 5 + 1):
        lines += [
            f"  double a{new} = x[i + {new} * n] * 0.5;",
            f"  double b{new} = a{new} * v{new - 1} + {new}.25;",
            f"  double v{new} = tanh(b{new}) * 0.75;",
            f"  if (a{new} > 0.125) v{new} = v{new} * a{new} + v{new // 2};",
            f"  y[i + {new} * n] = v{new};",
        ]
    lines += [
        "}",
        "int main() {",
        "  float *x;",
        "  double *y;",
        f"  cudaMalloc(&x, {count} * 256 * sizeof(float));",
        f"  cudaMalloc(&y, {count} * 256 * sizeof(double));",
        "  k<<<1, 256>>>(x, y, 256);",
    ]
    return "\n".join([*lines, "}", ""])


def write_diamonds(depth: int) -> str:
    """Each level reaches the next through two functions, so there are 2^depth paths."""
    lines = ["__device__ double f0(double x) { return tanh(x); }"]
    for level in range(1, depth + 1):
        lines += [
            f"__device__ double l{level}(double x) {{ return f{level - 1}(x * 0.5); }}",
            f"__device__ double r{level}(double x) {{ return f{level - 1}(x + 1.0); }}",
            f"__device__ double f{level}(double x) {{ return l{level}(x) * r{level}(x); }}",
        ]
    lines += [f"__global__ void k(const float *x, double *y) {{ *y = f{depth}(*x); }}"]
    return "\n".join([*lines, ""])


class Shape(NamedTuple):
    write: Callable[[int], str]
    small: int
    large: int


SHAPES = {
    "kernels": Shape(write_kernels, 100, 1000),
    "statements": Shape(write_statements, 1000, 10000),
    "diamonds": Shape(write_diamonds, 15, 30),
}


def run(build: Path, shape: str, size: int, command: str) -> Usage:
    source = build / f"bench/{shape}{size}.cu"
    source.parent.mkdir(exist_ok=True)
    source.write_text(SHAPES[shape].write(size))
    program = str(build / "bin/gpu-rewrite")
    return measure([program, *command.split(), *COMMANDS[command], str(source)])


def report(build: Path, shapes: list[str], commands: list[str]) -> None:
    print("\nCPU seconds and peak megabytes, for inputs of three sizes")
    row = "{:<21}" + 3 * " {:>7}" + "  |" + 3 * " {:>6}"
    for command in commands:
        # The first run fills the cache of headers.
        run(build, shapes[0], 1, command)
    for shape in shapes:
        sizes = [1, SHAPES[shape].small, SHAPES[shape].large]
        print("\n" + row.format(shape, *sizes, *sizes))
        for command in commands:
            used = [run(build, shape, size, command) for size in sizes]
            seconds = [f"{each.cpu_seconds:.2f}" for each in used]
            megabytes = [f"{each.megabytes:.0f}" for each in used]
            print(row.format(command, *seconds, *megabytes), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--shape", action="append", choices=SHAPES)
    parser.add_argument("--command", action="append", choices=COMMANDS)
    given = parser.parse_args()
    report(given.build, given.shape or list(SHAPES), given.command or list(COMMANDS))
