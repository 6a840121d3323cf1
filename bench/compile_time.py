"""Sets the time and memory of compiling to a cubin beside nvcc's."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from contenders import call_ours, find_nvcc
from usage import measure

HERE = Path(__file__).parent
SOURCES = ["compile/small.cu", "suite/gpu.cu", "compile/thrust.cu"]
ROW = "{:<18}{:<8}{:>9}{:>7}{:>9}{:>7}{:>7}{:>7}"


def report(build: Path, rounds: int) -> None:
    print(f"\nCompiling to a cubin for sm_89: the least of {rounds} runs, and its ratio to nvcc's.")
    print(ROW.format("", "", "seconds", "", "of CPU", "", "MB", ""))
    with tempfile.TemporaryDirectory() as folder:
        cache = os.environ["GPU_REWRITE_CACHE"] = f"{folder}/cache"
        output = ["-o", f"{folder}/code"]
        for name in SOURCES:
            ours = call_ours(build, HERE / name, "--emit=cubin", "--arch=sm_89", *output)
            nvcc = [str(find_nvcc(build)), "-O3", "-cubin", "-arch=sm_89", str(HERE / name)]
            commands = {"nvcc": nvcc + output, "cold": ours, "cached": ours}
            least: dict[str, list[float]] = {}
            for _ in range(rounds):
                shutil.rmtree(cache, ignore_errors=True)
                for kind, command in commands.items():
                    used = list(measure(command))
                    least[kind] = list(map(min, least.get(kind, used), used))
            for kind, used in least.items():
                cells = []
                for own, peer, digits in zip(used, least["nvcc"], [2, 2, 0], strict=True):
                    cells += [f"{own:.{digits}f}", "" if kind == "nvcc" else f"{own / peer:.2f}"]
                print(ROW.format(name if kind == "nvcc" else "", kind, *cells))


if __name__ == "__main__":
    report(Path(sys.argv[1]), rounds=3)
