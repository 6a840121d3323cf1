"""Sets the array library's bandwidth and its cost of a launch beside OpenMP's."""

import os
import sys
from pathlib import Path

from contenders import build_all, call_ours, describe_cpu, list_peers, run_in_turns


def report(build: Path, rounds: int) -> None:
    threads = len(os.sched_getaffinity(0))
    source = Path(__file__).with_name("arrays.cpp")
    programs = build_all(build, {"gpu-rewrite": call_ours(build, source)} | list_peers(source))
    ours: dict[str, list[float]] = {}
    peers: dict[str, list[float]] = {}
    sizes: dict[str, float] = {}
    for contender, name, time, size in run_in_turns(programs, threads, rounds):
        (ours if contender == "gpu-rewrite" else peers).setdefault(name, []).append(time)
        sizes[name] = size
    allocations = max(ours.pop("allocations"))

    print(f"\nArrays of floats on {describe_cpu()[0]}, {threads} threads.\n")
    row = "{:<12} {:>12} {:>12} {:>9}"
    print(row.format("work", "ours", "best OpenMP", "speed-up"))
    for name, times in ours.items():
        pair = min(times), min(peers[name])
        cells = [f"{sizes[name] / t:.1f} GB/s" if sizes[name] else f"{t:.0f} ns" for t in pair]
        print(row.format(name, *cells, f"{pair[1] / pair[0]:.2f}x"))
    print(f"\nHeap allocations in 1000 steady steps: {allocations:.0f}")


if __name__ == "__main__":
    report(Path(sys.argv[1]), rounds=5)
