"""Usage: run.py BUILD [SECONDS [NAME...]]  Runs each fuzzer for a minute, or those that are named.

What they learn stays under BUILD/test/fuzz for the next run, and so does an input that fails.
"""

import subprocess
import sys
from pathlib import Path

SEEDS = Path(__file__).resolve().with_name("seeds")
NAMES = ["bodies", "command-line", "config", "fatbin", "outputs", "ptx", "steering"]


def compile_seed(build: Path, name: str, corpus: Path) -> None:
    """Binary formats start from what today's tools write."""
    seed = corpus / "seed"
    command = [str(build / "bin/gpu-rewrite"), "compile", "-o", str(seed)]
    if name == "fatbin":
        subprocess.run([*command, "--emit=fatbin", SEEDS / "kernel.cu"], check=True)
    elif name == "bodies":
        subprocess.run([*command, "--emit=obj", SEEDS / "helper.cpp"], check=True)
        contents = seed.read_bytes()
        seed.write_bytes(contents[contents.index(b"GPURW-IR") :])


def fuzz(build: Path, name: str, seconds: int) -> bool:
    folder = build / "test/fuzz" / name
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS.glob(f"{name}.*"):
        (corpus / seed.name).write_bytes(seed.read_bytes())
    compile_seed(build, name, corpus)
    options = [f"-max_total_time={seconds}", "-max_len=8192", "-timeout=10", "-rss_limit_mb=1500"]
    done = subprocess.run(
        [str(folder.with_name(f"fuzz-{name}")), *options, str(corpus)],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )
    # The lines of progress begin with a count of runs.
    lines = [line for line in done.stderr.splitlines() if not line.startswith("#")]
    if done.returncode == 0:
        print(f"{name}: {lines[-1]}", flush=True)
    else:
        print(f"{name} has failed in {folder}:", *lines, sep="\n", flush=True)
    return done.returncode == 0


def main(build: str, seconds: str = "60", *names: str) -> bool:
    if not set(names) <= set(NAMES):
        sys.exit(f"the fuzzers are {', '.join(NAMES)}")
    return all([fuzz(Path(build).resolve(), name, int(seconds)) for name in names or NAMES])


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
