"""Usage: array_suite.py SOURCE OUTPUT [--threads]  Runs one part of the array suite everywhere.

gpu-rewrite's build runs on each instruction set and on the emulator. g++'s header-only build runs
under the address and undefined-behaviour sanitizers and, with --threads, the thread sanitizer.
"""

import os
import subprocess
import sys
from pathlib import Path

INCLUDE = Path(__file__).parents[2] / "runtime/include"
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-Werror"]


def run(*command, **settings):
    print(settings, *command, flush=True)
    subprocess.run(command, env=os.environ | settings, check=True, timeout=600)


source, output, *options = sys.argv[1:]
run("gpu-rewrite", "compile", source, "-o", output)
run(output)
run(output, GPU_REWRITE_CPU_ISA="baseline", GPU_REWRITE_THREADS="5")
if "avx2" in Path("/proc/cpuinfo").read_text().split():
    run(output, GPU_REWRITE_CPU_ISA="avx2", GPU_REWRITE_THREADS="1")
run(output, GPU_REWRITE_DEVICE="emulator")

for sanitizers in ["address,undefined", *(["thread"] if options else [])]:
    flags = ["-std=c++17", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all", "-pthread"]
    run("g++", *flags, *WARNINGS, f"-I{INCLUDE}", source, "-o", output)
    # The suite asks for more memory than there is.
    refusal = "allocator_may_return_null=1"
    run(output, ASAN_OPTIONS=refusal, TSAN_OPTIONS=refusal)
