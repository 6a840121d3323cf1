"""Usage: fp64.py PROGRAM ARGUMENT...  Emulates it, and says which launches computed in FP64."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

program, *arguments = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    stats = Path(folder) / "stats.json"
    command = ["gpu-rewrite", "run", program, "--device=emulator", "--timeout=120"]
    subprocess.check_call([*command, f"--stats={stats}", *(f"--arg={a}" for a in arguments)])
    for launch in json.loads(stats.read_text())["launches"]:
        print(f"{launch['kernel']}:", "wide" if launch["fp64"] else "narrow")
