"""Builds one source with gpu-rewrite and with the CPU's best compilers, and runs them in turns."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

PEER_FLAGS = ["-O3", "-march=native", "-ffast-math", "-fopenmp"]
PEERS = {"g++": [], "clang++-22": ["-fveclib=libmvec"]}


def describe_cpu() -> tuple[str, bool]:
    """The processor's name, and whether it has AVX-512."""
    info = Path("/proc/cpuinfo").read_text()
    name = next(line for line in info.splitlines() if line.startswith("model name"))
    return name.partition(":")[2].strip(), "avx512f" in info


def run_tool(*command: str | Path) -> str:
    """What `command` prints. Its failure ends the benchmark."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"bench: {' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def find_nvcc(build: Path) -> Path:
    doctor = run_tool(build / "bin/gpu-rewrite", "doctor")
    line = next(line for line in doctor.splitlines() if line.startswith("CUDA toolkit:"))
    return Path(line.partition(", ")[2]) / "bin/nvcc"


def list_peers(source: Path, *flags: str) -> dict[str, list[str]]:
    """A command for each compiler and each vector width."""
    widths = [256, 512] if describe_cpu()[1] else [256]
    return {
        f"{peer} {width}": [
            *[peer, *PEER_FLAGS, *own, *flags],
            *[f"-mprefer-vector-width={width}", str(source), "-lmvec"],
        ]
        for peer, own in PEERS.items()
        for width in widths
    }


def call_ours(build: Path, source: Path, *options: str) -> list[str]:
    return [str(build / "bin/gpu-rewrite"), "compile", str(source), *options]


def build_all(build: Path, commands: dict[str, list[str]]) -> dict[str, Path]:
    folder = build / "bench"
    folder.mkdir(exist_ok=True)
    programs = {name: folder / f"contender{index}" for index, name in enumerate(commands)}
    for name, command in commands.items():
        run_tool(*command, "-o", programs[name])
    return programs


def run_in_turns(
    programs: dict[str, Path], threads: int, rounds: int, arguments: Sequence[str] = ()
) -> Iterator[tuple[str, str, float, float]]:
    """The contenders take turns, so that a busy spell of the machine hits all of them."""
    environment = os.environ | {
        "GPU_REWRITE_DEVICE": "cpu",
        "GPU_REWRITE_THREADS": str(threads),
        "OMP_NUM_THREADS": str(threads),
    }
    for _ in range(rounds):
        for contender, program in programs.items():
            output = subprocess.check_output([program, *arguments], env=environment, text=True)
            for line in output.splitlines():
                name, time, other = line.split()
                yield contender, name, float(time), float(other)
