"""Compares the result types of mixed-argument math calls in device code with nvcc's."""

import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from checked_ptx import compile_to_ptx

TYPES = ["float", "double", "int", "unsigned", "long", "short"]
UNARY = "abs fabs sqrt exp exp2 expm1 log log2 sin tanh floor round erf cbrt tgamma".split()
BINARY = "pow atan2 fmod fmin fmax hypot copysign fdim remainder nextafter ldexp".split()

SIGNATURES = [(name, 1) for name in UNARY] + [(name, 2) for name in BINARY] + [("fma", 3)]
SIGNATURES += [(f"std::{name}", arity) for name, arity in SIGNATURES] + [("min", 2), ("max", 2)]
CALLS = [
    (index, types)
    for index, (_, arity) in enumerate(SIGNATURES)
    for types in itertools.product(TYPES if arity < 3 else TYPES[:3], repeat=arity)
]


def write_probe(path):
    """A kernel that stores a code for each call's type, or 1000 if the call is ill-formed."""
    lines = ["#include <cmath>", "#include <type_traits>"]
    lines.append(
        "template <class T> constexpr int code = 1000 + sizeof(T) * 10 + "
        "std::is_floating_point<T>::value * 2 + std::is_signed<T>::value;"
    )
    for index, (name, _) in enumerate(SIGNATURES):
        lines.append(
            f"template <class... A> __device__ auto probe{index}(int, A... a) "
            f"-> decltype({name}(a...), 0) {{ return code<decltype({name}(a...))>; }}"
        )
        lines.append(
            f"template <class... A> __device__ int probe{index}(long, A...) {{ return 1000; }}"
        )
    lines.append("__global__ void probes(volatile int *out) {")
    for index, types in CALLS:
        arguments = ", ".join(f"({kind})1" for kind in types)
        lines.append(f"  *out = probe{index}(0, {arguments});")
    path.write_text("\n".join([*lines, "}"]))


def read_codes(ptx):
    values = dict(re.findall(r"mov\.\w+\s+(%r\d+), (\d+);", ptx))
    stored = re.findall(r"st\.volatile\S*\s+\[\S+\], (\S+);", ptx)
    assert len(stored) == len(CALLS), f"{len(stored)} stores for {len(CALLS)} calls"
    return [int(values.get(operand, operand)) for operand in stored]


with tempfile.TemporaryDirectory() as folder:
    source = Path(folder) / "probe.cu"
    write_probe(source)
    subprocess.check_call(["nvcc", "-w", "-ptx", source, "-o", source.with_suffix(".ptx")])
    theirs = read_codes(source.with_suffix(".ptx").read_text())
    ours = read_codes(compile_to_ptx([source, "--no-rewrite", "--", "-w"]))

accepted = [row for row in zip(CALLS, theirs, ours, strict=True) if row[1] != 1000]
differences = [
    f"{SIGNATURES[index][0]}({', '.join(types)}): nvcc {want}, gpu-rewrite {got}"
    for (index, types), want, got in accepted
    if want != got
]
print(f"{len(accepted)} calls compared")
sys.exit("\n".join(differences) or 0)
