"""Usage: checked_ptx.py ARGUMENT...  Prints gpu-rewrite's PTX once ptxas has accepted it."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def compile_to_ptx(arguments):
    with tempfile.TemporaryDirectory() as folder:
        ptx = Path(folder) / "out.ptx"
        subprocess.check_call(["gpu-rewrite", "compile", "--emit=ptx", "-o", ptx, *arguments])
        text = ptx.read_text()
        arch = re.search(r"^\.target (\w+)", text, re.MULTILINE).group(1)
        subprocess.check_call(["ptxas", "--gpu-name", arch, ptx, "-o", ptx.with_suffix(".cubin")])
        return text


if __name__ == "__main__":
    print(compile_to_ptx(sys.argv[1:]))
