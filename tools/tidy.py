"""Usage: tidy.py BUILD FILE...  Runs clang-tidy on C++ files that the build compiles.

Nearly all of a file's time goes to LLVM's headers. So the compiler's files are checked in batches:
those of one folder that have the same flags and open the same namespaces are read as one.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
BATCHED = ("lib", "passes")


def write_batches(build: Path, files: list[Path]) -> list[list[str]]:
    """Returns clang-tidy's arguments for each batch, the longest first."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    batches: dict[tuple[Path, str, frozenset[str]], list[Path]] = {}
    for file in files:
        flags = commands[file].partition(" -o ")[0]
        namespaces = frozenset(re.findall(r"^using namespace \w+", file.read_text(), re.MULTILINE))
        batches.setdefault((file.parent, flags, namespaces), []).append(file)

    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    database = []
    for number, ((_, flags, _), members) in enumerate(
        sorted(batches.items(), key=lambda batch: -len(batch[1]))
    ):
        name = f"{number}.cpp"
        lines = [
            f'#include "{member}" // NOLINT(bugprone-suspicious-include)' for member in members
        ]
        (folder / name).write_text("\n".join(lines) + "\n")
        database.append({"directory": str(folder), "file": name, "command": f"{flags} -c {name}"})
    (folder / "compile_commands.json").write_text(json.dumps(database))
    return [["-p", str(folder), str(folder / entry["file"])] for entry in database]


def tidy(arguments: list[str]) -> bool:
    done = subprocess.run(["clang-tidy-22", "--quiet", *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout + done.stderr, end="", flush=True)
    return done.returncode == 0


def main(build: Path, files: list[Path]) -> bool:
    batched = [file for file in files if file.relative_to(PROJECT).parts[0] in BATCHED]
    runs = write_batches(build, batched)
    runs += [["-p", str(build), str(file)] for file in files if file not in batched]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(tidy, runs)))


if __name__ == "__main__":
    paths = [Path(argument).resolve() for argument in sys.argv[1:]]
    sys.exit(0 if main(paths[0], paths[1:]) else 1)
