"""Counts the FP64 instructions that Boost.Math's functions execute on the emulator."""

import json
import statistics
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).with_name("boost_math.cpp")


def measure(build: Path, *policy: str) -> dict[str, tuple[int, float]]:
    """By function: FP64 instructions with conversions, and the error."""
    counts = build / "bench/boost_math.json"
    counts.parent.mkdir(exist_ok=True)
    command = [str(build / "bin/gpu-rewrite"), "run", str(SOURCE), f"--stats={counts}", *policy]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    launches = json.loads(counts.read_text())["launches"]
    lines = map(str.split, done.stdout.splitlines())
    return {
        name: (launch["fp64"] + launch["conversions"], float(error))
        for (name, error), launch in zip(lines, launches, strict=True)
    }


def report(build: Path) -> None:
    baseline, rewritten = measure(build, "--no-rewrite"), measure(build)
    print("\nBoost.Math on the emulator: FP64 instructions and conversions for each call.\n")
    row = "{:<22} {:>12} {:>9} {:>6} {:>9}"
    print(row.format("function", "--no-rewrite", "default", "gone", "error"))
    shares = []
    for name, (before, _) in baseline.items():
        after, error = rewritten[name]
        shares.append(1 - after / before)
        cells = f"{before / 1000:.0f}", f"{after / 1000:.0f}", f"{shares[-1]:.0%}", f"{error:.0e}"
        print(row.format(name, *cells))
    print(f"\n{len(shares)} functions ran. The median lost {statistics.median(shares):.0%}.")


if __name__ == "__main__":
    report(Path(sys.argv[1]))
