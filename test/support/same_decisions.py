"""Usage: same_decisions.py FILE... -- FLAG...  Compares the plans of `rewrite` and `compile`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def decide(command, path, flags):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        outputs = ["-o", f"{folder}/out", f"--report={report}"]
        subprocess.check_call(["gpu-rewrite", *command, path, *outputs, *flags])
        decisions = json.loads(report.read_text())["decisions"]
    places = {}
    for decision in decisions:
        if decision["subject"] == "operation":
            place = tuple(decision[key] for key in ("kernel", "line", "column", "kind"))
            verdict = "narrowed" if decision["outcome"] == "narrowed" else decision["rule"]
            places.setdefault(place, set()).add(verdict)
    return places


split = sys.argv.index("--")
for path in sys.argv[1:split]:
    compiled = decide(["compile", "--emit=obj"], path, sys.argv[split:])
    edited = decide(["rewrite"], path, sys.argv[split:])
    assert compiled, f"{path} has nothing to decide"
    for place in compiled.keys() | edited.keys():
        ours, theirs = edited.get(place, set()), compiled.get(place, set())
        # What stays double has no cheaper form either.
        causes = ours | edited.get((*place[:-1], "float"), set())
        if ours != theirs and not causes & {"tie", "uneditable"}:
            sys.exit(f"{path} {place}: compile has {theirs}, and rewrite {ours}")
