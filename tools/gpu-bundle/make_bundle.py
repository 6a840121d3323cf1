"""Usage: make_bundle.py BUILD FOLDER [PATTERN [ARCH...]]  Writes what run.sh needs for a GPU.

The programs are those of test/Cases and test/conformance. Their RUN lines say which routes they
take, so a new test joins the bundle by itself. A few more are built through `launch`, or
with their storage narrowed. PATTERN, a regular expression, chooses among the tests' names.
The benchmarks are built for each ARCH, such as 90, or else for all.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
TEST_ARCHS = "--arch=sm_75,sm_90"
BENCH_ARCHS = [75, 80, 86, 89, 90, 100, 120]
LARGEST_SIZE = 40_000_000
MODEL = "runtime/emulator/isa/approximate"
RUNTIME = "libgpurwRuntime.a -ldl -lpthread"
PROBE = [f"runtime/probe/{name}.cpp" for name in ("cuda", "outputs", "recorder")]
EXTRA_INPUTS = {
    "approximations": f"{MODEL}.cpp",
    "driver_api": "-l:libcuda.so.1",
    "probe": f"-std=c++20 {' '.join(PROBE)} -ldl",
}
HEADERS = [
    "test/Inputs/compare.h",
    "test/Inputs/expect.h",
    "test/conformance/harness.h",
    "test/conformance/arrays/suite.h",
]


class Bundle:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build = build
        self.folder = folder
        self.commands: list[list[str]] = []
        self.tests: list[str] = []
        (folder / "objects").mkdir()

    def copy(self, source: Path, into: str) -> str:
        (self.folder / into).mkdir(parents=True, exist_ok=True)
        shutil.copy(source, self.folder / into)
        return f"{into}/{source.name}"

    def produce(self, output: str, *arguments: str) -> str:
        compiler = str(self.build / "bin/gpu-rewrite")
        self.commands.append([compiler, *arguments, "-o", output, "--", "-Itests"])
        return output

    def compile(self, source: str, *options: str) -> str:
        output = f"objects/{Path(source).stem}.o"
        return self.produce(output, "compile", source, "--emit=obj", TEST_ARCHS, *options)

    def add_program(self, path: Path, run_lines: str) -> None:
        name, source = path.stem, self.copy(path, "tests")
        own = rf"(?:%s|%S/{path.name})"
        if re.search(f"%emulate-nvcc {own}", run_lines):
            self.tests.append(f"{name}-nvcc {source} {EXTRA_INPUTS.get(name, '')}")
        if "%emulate-nvcc %t.cu" in run_lines:
            self.tests.append(f"{name}-source {self.produce(f'tests/{name}.new.cu', source)}")
        if runs := re.findall(f"%emulate {own}(.*)", run_lines):
            rewritten = [run for run in runs if "--no-rewrite" not in run]
            policy = re.findall(r"--float=\w+", rewritten[0]) if rewritten else ["--no-rewrite"]
            self.tests.append(f"{name}-compiled {self.compile(source, *policy)} {RUNTIME}")

    def add_tests(self) -> None:
        conformance = PROJECT / "test/conformance"
        run_lines = "".join(path.read_text() for path in conformance.glob("*.test"))
        for path in sorted(conformance.glob("*.cu")):
            self.add_program(path, run_lines)
        for path in sorted(PROJECT.glob("test/Cases/*.c*")):
            self.add_program(path, path.read_text())
        for path in sorted(conformance.glob("arrays/*.cpp")):
            if "%array-suite" in path.read_text():
                compiled = self.compile(self.copy(path, "tests"))
                self.tests.append(f"arrays-{path.stem} {compiled} {RUNTIME}")
        for name in ("language", "glm"):
            source = self.copy(PROJECT / f"test/Libraries/{name}.cpp", "tests")
            self.tests.append(f"ported-{name} {self.compile(source)} {RUNTIME}")
            as_cuda = f"tests/{name}_cuda.cu"
            (self.folder / as_cuda).write_text(f'#include "{name}.cpp"\n')
            self.tests.append(f"ported-{name}-cuda {self.compile(as_cuda)} {RUNTIME}")
        for name in ("bytes", "edges", "groups", "host"):
            self.add_narrowed(PROJECT / f"test/Storage/{name}.cu")
        for name in ("managed", "stand-ins"):
            self.add_launched(name, [PROJECT / f"test/Frontend/{name}.cu"])
        self.add_launched("waves", sorted(PROJECT.glob("examples/project/*.cu")), "-rdc=true")
        runner = self.copy(conformance / "instructions.cpp", "tests")
        self.tests.append(f"instructions {runner} {RUNTIME}")
        self.commands.append([sys.executable, "-B", str(conformance / "instructions"), "."])

    def add_narrowed(self, path: Path) -> None:
        """Only NVIDIA's runtime can confirm the copies that convert."""
        source = self.copy(path, "tests")
        rewritten = self.produce(f"tests/{path.stem}.new.cu", source, "--all")
        self.tests.append(f"storage-{path.stem}-source {rewritten}")

    def add_launched(self, name: str, sources: list[Path], *flags: str) -> None:
        """NVIDIA's runtime must take the registrations in these objects for nvcc's own."""
        compiler = str(self.build / "bin/gpu-rewrite")
        doctor = subprocess.check_output([compiler, "doctor"], text=True)
        toolkit = re.findall(r"CUDA toolkit: [\d.]+, (.*)", doctor)[0]
        nvcc = [compiler, "launch", f"{toolkit}/bin/nvcc", "-no-compress", *flags]
        objects = [f"objects/{name}-{source.stem}.o" for source in sources]
        for source, output in zip(sources, objects, strict=True):
            self.commands.append([*nvcc, "-c", str(source), "-o", output])
        self.tests.append(f"{name}-launched {' '.join(objects)}")

    def add_benchmarks(self, archs: list[int]) -> None:
        for path in [PROJECT / "bench/suite/gpu.cu", *PROJECT.glob("bench/suite/*.h")]:
            self.copy(path, "bench")
        for arch in archs:
            options = ["--all", "--math=fastest", "--emit=obj", f"--arch=sm_{arch}"]
            self.produce(f"objects/bench-{arch}.o", "compile", "bench/gpu.cu", *options)

    def run(self, command: list[str]) -> None:
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"gpu-bundle: {' '.join(command)} failed:\n{done.stderr}")

    def choose_tests(self, pattern: str) -> None:
        """Also drops the commands whose output only the other tests need."""
        others = [test for test in self.tests if not re.search(pattern, test.split()[0])]
        self.tests = [test for test in self.tests if test not in others]
        unneeded = set(" ".join(others).split()) - set(" ".join(self.tests).split())
        self.commands = [
            command
            for command in self.commands
            if "-o" not in command or command[command.index("-o") + 1] not in unneeded
        ]

    def write(self, pattern: str, archs: list[int]) -> None:
        for path in (HERE / "run.sh", HERE / "card.cu"):
            self.copy(path, ".")
        self.copy(self.build / "lib/gpu-rewrite/libgpurwRuntime.a", ".")
        for name in HEADERS:
            self.copy(PROJECT / name, "tests")
        for name in (f"{MODEL}.h", f"{MODEL}.cpp", "runtime/cuda/driver.h", *PROBE):
            self.copy(PROJECT / name, os.path.dirname(name))
        for path in PROJECT.glob("runtime/probe/*.h"):
            self.copy(path, "runtime/probe")
        self.add_tests()
        self.choose_tests(pattern)
        self.add_benchmarks(archs)
        (self.folder / "tests.txt").write_text("\n".join(self.tests) + "\n")
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(self.run, self.commands))


def main(build: Path, target: Path, pattern: str, archs: list[int]) -> None:
    is_bundle = all((target / name).is_file() for name in ("run.sh", "tests.txt", "card.cu"))
    if target.exists() and not is_bundle and (target.is_file() or any(target.iterdir())):
        sys.exit(f"gpu-bundle: {target} exists, and is neither empty nor an older bundle")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        folder = Path(scratch) / "bundle"
        folder.mkdir()
        Bundle(build, folder).write(pattern, archs)
        size = sum(path.stat().st_size for path in folder.rglob("*"))
        if size >= LARGEST_SIZE:
            sys.exit(f"gpu-bundle: {size} bytes are too many to carry to another machine")
        shutil.rmtree(target, ignore_errors=True)
        folder.rename(target)
    print(f"{target} has {size / 1e6:.0f} MB. Copy it to a machine with a GPU, and run its run.sh.")


if __name__ == "__main__":
    chosen = list(map(int, sys.argv[4:])) or BENCH_ARCHS
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), "".join(sys.argv[3:4]), chosen)
