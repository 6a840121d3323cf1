"""Usage: on_all_devices.py SOURCE OUTPUT [OPTION...] [-- FLAG...]

Runs a program that uses compare.h three ways: as an array program on the CPU and on the emulator,
and as CUDA on the emulator.
"""

import os
import subprocess
import sys
from pathlib import Path

source, output, *rest = sys.argv[1:]
rest += [*([] if "--" in rest else ["--"]), f"-I{Path(__file__).parents[1] / 'Inputs'}"]
Path(f"{output}.cu").write_text(f'#include "{source}"\n')
for path, devices in [(source, ["cpu", "emulator"]), (f"{output}.cu", ["emulator"])]:
    subprocess.run(["gpu-rewrite", "compile", path, "-o", output, *rest], check=True)
    for device in devices:
        print(f"{Path(path).suffix} on the {device}", flush=True)
        settings = os.environ | {"GPU_REWRITE_DEVICE": device}
        subprocess.run([output], env=settings, check=True, timeout=300)
