"""Counts the suite's SASS instructions and registers beside nvcc's. These are no timings."""

import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from contenders import call_ours, find_nvcc, run_tool

SUITE = Path(__file__).with_name("suite")
INSTRUCTION = re.compile(r"/\*[0-9a-f]{4}\*/\s+(?:@\S+\s+)?([A-Z]\w*)")
RESOURCES = re.compile(r"Function (\S+):\s+REG:(\d+) STACK:(\d+)")
ROW = "{:<16}{:>7}{:>7}{:>7}   {:>7}{:>7}{:>7}   {:>6}{:>6}"


@dataclass(frozen=True)
class Kernel:
    instructions: int
    registers: int
    stack: int


def read_kernels(program: Path) -> dict[str, Kernel]:
    """By name. Of a kernel that has a 32-bit copy, this gives the copy."""
    sizes = {}
    for text in run_tool("cuobjdump", "-sass", program).split("Function : ")[1:]:
        sizes[text.split()[0]] = sum(name != "NOP" for name in INSTRUCTION.findall(text))
    kernels = {}
    usage = RESOURCES.findall(run_tool("cuobjdump", "-res-usage", program))
    for symbol, registers, stack in sorted(usage, key=lambda each: "__i32" in each[0]):
        if length := re.match(r"_Z(\d+)", symbol):
            name = symbol[length.end() :][: int(length[1])].removesuffix("__i32")
            kernels[name] = Kernel(sizes[symbol], int(registers), int(stack))
    return kernels


def copy_without_unrolling(folder: Path) -> Path:
    shutil.copytree(SUITE, folder, dirs_exist_ok=True)
    for header in folder / "kernels.h", folder / "twins.h":
        header.write_text(header.read_text().replace("  for (", "#pragma unroll 1\n  for ("))
    return folder / "gpu.cu"


def compare(title: str, ours: list[str], peer: list[str], output: Path) -> None:
    sides = []
    for command in ours, peer:
        run_tool(*command, "-o", output)
        sides.append(read_kernels(output))
    print(f"\n{title}\n{'':16}{'instructions':>21}   {'registers':>21}   {'stack bytes':>12}")
    print(ROW.format("", *["ours", "nvcc", "ratio"] * 2, "ours", "nvcc"))
    ratios: dict[str, list[float]] = {"instructions": [], "registers": []}
    for name, theirs in sorted(sides[1].items()):
        cells = []
        for field, found in ratios.items():
            pair = getattr(sides[0][name], field), getattr(theirs, field)
            found.append(pair[0] / pair[1])
            cells += [*pair, f"{found[-1]:.2f}"]
        print(ROW.format(name, *cells, sides[0][name].stack, theirs.stack))
    means = [cell for found in ratios.values() for cell in ("", "", f"{geometric_mean(found):.3f}")]
    print(ROW.format("geometric mean", *means, "", ""))


def report(build: Path) -> None:
    print("\nStatic counts in SASS, with no loop unrolled. Nothing here ran on a GPU.")
    with tempfile.TemporaryDirectory() as folder:
        source = copy_without_unrolling(Path(folder))
        for arch in "sm_89", "sm_90":
            ours = call_ours(build, source, "--emit=obj", f"--arch={arch}")
            nvcc = [str(find_nvcc(build)), "-O3", "-cubin", f"-arch={arch}", str(source)]
            compare(
                f"{arch}: --all --math=fastest, and nvcc --use_fast_math on the twins",
                [*ours, "--all", "--math=fastest"],
                [*nvcc, "--use_fast_math", "-DTWIN"],
                Path(folder, "code"),
            )
            compare(
                f"{arch}: --no-rewrite, and nvcc",
                [*ours, "--no-rewrite"],
                nvcc,
                Path(folder, "code"),
            )


if __name__ == "__main__":
    report(Path(sys.argv[1]))
