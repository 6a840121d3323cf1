"""Times the suite on the CPU, beside the best that g++ and clang++ make of it and of its twins."""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import contenders

SUITE = Path(__file__).with_name("suite")
MATH = ["Black-Scholes", "exp(sin(x))", "Monte-Carlo", "complex-wave"]
ARITHMETIC = ["N-body", "Lennard-Jones", "Lorenz"]
MEMORY = ["stencil", "sparse-product", "permute", "reduction"]
ROW = "{:<16}{:>8}{:>9}   {:>8}{:>9}{:>7}   {:>8}{:>9}{:>7}   {}"


@dataclass(frozen=True, order=True)
class Result:
    microseconds: float
    error: float
    contender: str


# By kernel, and then by the first word of the contender's name.
Results = dict[str, dict[str, Result]]


def list_peers(kind: str, *flags: str) -> dict[str, list[str]]:
    return {
        f"{kind} {name}{note}": command
        for note, more in {"": [], " across items": ["-DACROSS_ITEMS"]}.items()
        for name, command in contenders.list_peers(SUITE / "cpu.cpp", *flags, *more).items()
    }


def compete(programs: dict[str, Path], rounds: int, *arguments: str) -> Results:
    """The best run of each kind of contender."""
    threads = len(os.sched_getaffinity(0))
    results: Results = {}
    for contender, kernel, time, error in contenders.run_in_turns(
        programs, threads, rounds, arguments
    ):
        kind, _, name = contender.partition(" ")
        best = results.setdefault(kernel, {})
        run = Result(time, error, name)
        best[kind] = min(best.get(kind, run), run)
    return results


def print_rows(results: Results, title: str, kernels: list[str], other: str) -> None:
    """Ours beside the peers' original and one other kind."""
    ratios: dict[str, list[float]] = {"original": [], other: []}
    heads = [head for kind in ratios for head in (kind, "error", "ratio")]
    print("\n" + ROW.format(title, "ours", "error", *heads, "fastest"))
    for kernel in kernels:
        ours = results[kernel]["ours"]
        cells = [f"{ours.microseconds:.0f}", f"{ours.error:.1e}"]
        for kind, found in ratios.items():
            peer = results[kernel][kind]
            found.append(peer.microseconds / ours.microseconds)
            cells += [f"{peer.microseconds:.0f}", f"{peer.error:.1e}", f"{found[-1]:.2f}"]
        print(ROW.format(kernel, *cells, "; ".join(results[kernel][k].contender for k in ratios)))
    means = [cell for found in ratios.values() for cell in ("", "", f"{geometric_mean(found):.2f}")]
    print(ROW.format("geometric mean", "", "", *means, ""))


def run_suite(build: Path, peers: dict[str, list[str]], rounds: int, *choice: str) -> Results:
    """`choice` is what the suite's programs take after the folder."""
    print(f"{contenders.describe_cpu()[0]}, {len(os.sched_getaffinity(0))} threads.")
    print(f"Peers: the best of g++ and clang++ with {' '.join(contenders.PEER_FLAGS)}, libmvec.")
    print("Times are in microseconds. Errors are against strict double, over the largest result.")
    ours = {"ours": contenders.call_ours(build, SUITE / "cpu.cpp")}
    programs = contenders.build_all(build, ours | peers)
    with tempfile.TemporaryDirectory() as folder:
        reference = Path(folder, "reference")
        contenders.run_tool("g++", "-O2", "-DDOUBLE_ARRAYS", SUITE / "cpu.cpp", "-o", reference)
        contenders.run_tool(reference, folder, *choice)
        return compete(programs, rounds, folder, *choice)


def report_default(build: Path, rounds: int) -> None:
    results = run_suite(build, list_peers("original") | list_peers("twin", "-DTWIN"), rounds)
    for title, kernels in {"Math": MATH, "Arithmetic": ARITHMETIC, "Memory": MEMORY}.items():
        print_rows(results, title, kernels, "twin")


def report_storage(build: Path, rounds: int) -> None:
    source = SUITE / "storage.cpp"
    commands = {f"original {name}": each for name, each in contenders.list_peers(source).items()}
    commands["ours"] = contenders.call_ours(build, source, "--all")
    commands["default gpu-rewrite"] = contenders.call_ours(build, source)
    results = compete(contenders.build_all(build, commands), rounds)
    print_rows(results, "With --all", list(results), "default")


if __name__ == "__main__":
    report_default(Path(sys.argv[1]), rounds=3)
    report_storage(Path(sys.argv[1]), rounds=5)
