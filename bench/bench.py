"""Times gpu-rewrite's CPU code beside the best that g++ and clang++ make of the same source."""

import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Each source, with the options that gpu-rewrite builds it under.
SOURCES = {"bench.cpp": [], "storage.cpp": ["--all"]}
DEFAULT = "gpu-rewrite, default"
PEER_FLAGS = ["-O3", "-march=native", "-ffast-math", "-fopenmp"]
PEERS = {"g++": [], "clang++-22": ["-fveclib=libmvec"]}


@dataclass(frozen=True, order=True)
class Result:
    nanoseconds: float
    error: float
    contender: str


def describe_cpu() -> tuple[str, bool]:
    """The processor's name, and whether it has AVX-512."""
    info = Path("/proc/cpuinfo").read_text()
    name = next(line for line in info.splitlines() if line.startswith("model name"))
    return name.partition(":")[2].strip(), "avx512f" in info


def build_contenders(build: Path, source: Path, options: list[str]) -> dict[str, Path]:
    widths = [256, 512] if describe_cpu()[1] else [256]
    compiler = str(build / "bin/gpu-rewrite")
    commands = {"gpu-rewrite": [compiler, "compile", *options, str(source)]}
    if options:
        commands[DEFAULT] = [compiler, "compile", str(source)]
    for peer, flags in PEERS.items():
        for width in widths:
            width_flag = f"-mprefer-vector-width={width}"
            command = [peer, *PEER_FLAGS, *flags, width_flag, str(source), "-lmvec"]
            commands[f"{peer} ({width}-bit)"] = command

    folder = build / "bench"
    folder.mkdir(exist_ok=True)
    programs = {name: folder / f"contender{index}" for index, name in enumerate(commands)}
    for name, command in commands.items():
        done = subprocess.run([*command, "-o", programs[name]], capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"bench: {name} cannot build {source.name}:\n{done.stderr}")
    return programs


def run_in_turns(
    programs: dict[str, Path], threads: int, rounds: int
) -> Iterator[tuple[str, str, float, float]]:
    """The contenders take turns, so that a busy spell of the machine hits all of them."""
    environment = os.environ | {
        "GPU_REWRITE_DEVICE": "cpu",
        "GPU_REWRITE_THREADS": str(threads),
        "OMP_NUM_THREADS": str(threads),
    }
    for _ in range(rounds):
        for contender, program in programs.items():
            for line in subprocess.check_output([program], env=environment, text=True).splitlines():
                name, time, other = line.split()
                yield contender, name, float(time), float(other)


def report(build: Path, rounds: int) -> None:
    threads = len(os.sched_getaffinity(0))
    results: dict[str, list[Result]] = {}
    for name, options in SOURCES.items():
        programs = build_contenders(build, Path(__file__).with_name(name), options)
        for contender, kernel, time, error in run_in_turns(programs, threads, rounds):
            results.setdefault(kernel, []).append(Result(time, error, contender))
    print(f"{describe_cpu()[0]}, {threads} threads. Peers: {' '.join(PEER_FLAGS)}, libmvec.")
    print("Times are ns an element. Errors are against long double, over the largest result.\n")
    row = "{:<14} {:>7} {:>8}   {:<21} {:>7} {:>8}   {:>8}"
    print(row.format("kernel", "ours", "error", "fastest peer", "time", "error", "speed-up"))
    for kernel, runs in results.items():
        ours = min(run for run in runs if run.contender == "gpu-rewrite")
        fastest = min(run for run in runs if not run.contender.startswith("gpu-rewrite"))
        for peer in [fastest, *sorted(run for run in runs if run.contender == DEFAULT)[:1]]:
            print(
                row.format(
                    kernel,
                    f"{ours.nanoseconds:.2f}",
                    f"{ours.error:.1e}",
                    peer.contender,
                    f"{peer.nanoseconds:.2f}",
                    f"{peer.error:.1e}",
                    f"{peer.nanoseconds / ours.nanoseconds:.2f}x",
                )
            )


if __name__ == "__main__":
    report(Path(sys.argv[1]), rounds=5)
