"""Measures what a command and its children use."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    # The peak of the largest process.
    megabytes: float


def measure(command: list[str]) -> Usage:
    with tempfile.TemporaryFile("w+") as log:
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, process.returncode, used = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
        if process.returncode != 0:
            log.seek(0)
            sys.exit(f"bench: {' '.join(command)} failed:\n{log.read()}")
    return Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
