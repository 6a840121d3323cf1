"""Usage: both_routes.py FILE OUTPUT [OPTION...] [-- FLAG...]

Narrows a program's storage with `run`, and with `rewrite` and stock nvcc, and emulates both.
Prints a line for each buffer, and then what the program prints. The routes must agree on both.
"""

import json
import subprocess
import sys
from pathlib import Path

source, output, *rest = sys.argv[1:]
split = rest.index("--") if "--" in rest else len(rest)
options = rest[:split] or ["--all"]
flags = [*rest[split + 1 :], f"-I{Path(__file__).parent.parent / 'Inputs'}"]
report = Path(f"{output}.json")


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def list_buffers():
    lines = []
    for buffer in json.loads(report.read_text())["buffers"]:
        fate = f"to {buffer['bytesAfter']}" if buffer["outcome"] == "narrowed" else buffer["rule"]
        converted = " converted" if buffer["converted"] else ""
        lines.append(f"{buffer['name']}: {buffer['bytesBefore']} {fate}{converted}\n")
    return "".join(lines)


def list_verdicts(printed):
    """The two compilers may round differently."""
    return [line.partition(":")[0] for line in printed.splitlines()]


common = [source, *options, f"--report={report}"]
printed = run("gpu-rewrite", "run", "--device=emulator", "--timeout=120", *common, "--", *flags)
buffers = list_buffers()
run("gpu-rewrite", *common, "-o", output, "--", *flags)
by_nvcc = run(sys.executable, Path(__file__).with_name("emulate_nvcc.py"), output, *flags)
if (buffers, list_verdicts(printed)) != (list_buffers(), list_verdicts(by_nvcc)):
    sys.exit(f"the routes differ:\n{buffers}{printed}\n{list_buffers()}{by_nvcc}")
print(buffers + printed, end="")
