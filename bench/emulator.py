"""Measures the emulator on one core, beside the same work as native scalar code."""

import json
import os
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).with_name("emulator.cu")
HOST_FLAGS = ["-O2", "-march=native", "-fno-vectorize", "-fno-slp-vectorize"]


def report(build: Path) -> None:
    statistics = build / "bench/emulator.json"
    statistics.parent.mkdir(exist_ok=True)
    options = ["--no-rewrite", "--device=emulator", f"--stats={statistics}"]
    # The results must agree to the bit.
    flags = ["-ffp-contract=off"]
    flags += [word for flag in HOST_FLAGS for word in ("-Xarch_host", flag)]
    lines = subprocess.check_output(
        [str(build / "bin/gpu-rewrite"), "run", str(SOURCE), *options, "--", *flags],
        env=os.environ | {"GPU_REWRITE_THREADS": "1"},
        text=True,
    ).splitlines()
    launches = json.loads(statistics.read_text())["launches"]
    counts = {launch["kernel"]: launch["instructions"] for launch in launches}

    print(f"\nThe emulator on one core. Peer: clang++ {' '.join(HOST_FLAGS)}.\n")
    row = "{:<20} {:>36} {:>24}"
    print(row.format("kernel", "million thread-instructions a second", "time over the peer's"))
    for line, count in zip(lines, counts.values(), strict=True):
        name, emulated, native = line.split(";")
        rate, ratio = count / float(emulated) / 1e6, float(emulated) / float(native)
        print(row.format(name, f"{rate:.0f}", f"{ratio:.2f}"))


if __name__ == "__main__":
    report(Path(sys.argv[1]))
