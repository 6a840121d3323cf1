"""Shows the main job: a patch, the FP64 that it removes, and a faster array program."""

import re
import subprocess
import sys
from pathlib import Path

import contenders
import cpu

KERNEL = "examples/black_scholes.cu"
FP64 = re.compile(r"^\s*(?:@\S+\s+)?(\w+)[\w.]*\.f64\b", re.MULTILINE)
MOVES = {"ld", "st", "mov", "selp"}


def describe_fp64(compiler: Path, *arguments: str) -> str:
    command = [str(compiler), "compile", *arguments, "--emit=ptx", "-o", "-"]
    ptx = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    kernel = ptx[ptx.index(".entry") :]
    opcodes = [opcode for opcode in FP64.findall(kernel) if opcode not in MOVES]
    conversions = opcodes.count("cvt")
    return f"{len(opcodes) - conversions:4} arithmetic, {conversions:2} conversions"


def main(build: Path) -> None:
    compiler = build / "bin/gpu-rewrite"
    print(f"\n== gpu-rewrite {KERNEL} --diff\n", flush=True)
    subprocess.run([compiler, KERNEL, "--diff"], check=True)

    print("\n== FP64 instructions in the kernel's PTX (a static count, not a timing)\n")
    print("as written:", describe_fp64(compiler, KERNEL, "--no-rewrite"))
    print("rewritten: ", describe_fp64(compiler, KERNEL))

    print("\n== Black-Scholes written in double (bench/suite/kernels.h), on the CPU\n", flush=True)
    peers = contenders.list_peers(cpu.SUITE / "cpu.cpp", "-DACROSS_ITEMS")
    named = {f"peer {name}": command for name, command in peers.items()}
    results = cpu.run_suite(build, named, 3, str(2**21), "Black-Scholes")["Black-Scholes"]
    for label, result in ("gpu-rewrite", results["ours"]), ("best peer", results["peer"]):
        print(f"{label:12}{result.microseconds:8.0f}, with an error of {result.error:.1e}")
    print(f"{'speed-up':12}{results['peer'].microseconds / results['ours'].microseconds:8.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
