"""Usage: run_on_host.py FILE.cu FLAG...  Builds a simple CUDA program with g++ and runs it.

This checks what rewritten source means in C++. It is no emulator: threads run one after
another, and each intrinsic is the C library's function.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SHIM = Path(__file__).with_name("cuda_on_host.h")
LAUNCH = re.compile(r"(\w+(?:<\w+>)?)<<<(.*?)>>>\((.*?)\);")

with tempfile.TemporaryDirectory() as folder:
    source = Path(folder) / "program.cpp"
    text = Path(sys.argv[1]).read_text()
    source.write_text(LAUNCH.sub(r"launchOnHost(\2, [&] { \1(\3); });", text))
    program = source.with_suffix("")
    checks = ["-fsanitize=undefined", "-fno-sanitize-recover=all"]
    subprocess.check_call(["g++", *checks, "-include", SHIM, source, *sys.argv[2:], "-o", program])
    sys.exit(subprocess.run([program], timeout=60).returncode)
