"""Usage: emulate_nvcc.py FILE FLAG...  Builds a program with stock nvcc, and emulates it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    program = Path(folder) / "program"
    # NVIDIA's Python packages keep the runtime in lib, where nvcc does not look.
    shared_runtime = ["-cudart", "shared", f"-L{os.environ['CUDA_PATH']}/lib"]
    subprocess.check_call(["nvcc", *shared_runtime, "-no-compress", *sys.argv[1:], "-o", program])
    sys.exit(subprocess.call(["gpu-rewrite", "run", program, "--device=emulator", "--timeout=120"]))
