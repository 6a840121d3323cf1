"""Usage: same_as_clang.py FILE...  Compares the PTX of --no-rewrite with Clang's own."""

import difflib
import os
import subprocess
import sys

from checked_ptx import compile_to_ptx

CUDA = os.environ["CUDA_PATH"]


def code(ptx):
    """Comments name IR blocks, which have no bearing on the program."""
    lines = (line.partition("//")[0].strip() for line in ptx.splitlines())
    return [line for line in lines if line]


def compile_with_clang(path):
    # Clang never rounds sqrtf correctly by itself. nvcc and gpu-rewrite do.
    precise_root = ["-mllvm", "-nvvm-reflect-add=__CUDA_PREC_SQRT=1"]
    device = ["--cuda-device-only", "--cuda-gpu-arch=sm_90", f"--cuda-path={CUDA}"]
    command = ["clang++", "-O3", "-w", "-S", "-o", "-", "-isystem", f"{CUDA}/include/cccl"]
    prelude = f"{os.path.dirname(__file__)}/../../resources/include/prelude"
    fallback = ["-idirafter", prelude]  # for a toolkit without cuRAND
    return subprocess.check_output([*command, *device, *fallback, *precise_root, path], text=True)


for path in sys.argv[1:]:
    ours = code(compile_to_ptx([path, "--no-rewrite", "--arch=sm_90"]))
    theirs = code(compile_with_clang(path))
    if not any(".entry" in line for line in theirs):
        sys.exit(f"{path} has no kernel to compare")
    if ours != theirs:
        sys.exit("\n".join(difflib.unified_diff(theirs, ours, "clang", path, lineterm="")))
