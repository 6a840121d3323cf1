"""Usage: interrupt.py INT|TERM PATTERN COMMAND...  Interrupts COMMAND once a file matches PATTERN.

INT is a Ctrl-C on its terminal, and TERM goes to that one process. Prints how it has ended, and
fails if a process of its session is left.
"""

import glob
import os
import pty
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path


def list_session(leader: int) -> list[int]:
    members = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, _, _, session = (entry / "stat").read_text().rpartition(")")[2].split()[:4]
            if int(session) == leader and state != "Z":
                members.append(int(entry.name))
    return members


def main(name: str, pattern: str, *command: str) -> None:
    output = os.dup(1)
    child, terminal = pty.fork()
    if child == 0:
        os.dup2(output, 1)
        os.dup2(output, 2)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        # The end of a session's leader would hang up on what it has left.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.execvp(command[0], command)
    while not glob.glob(pattern):
        if os.waitpid(child, os.WNOHANG)[0]:
            sys.exit("the command has ended too soon")
        time.sleep(0.01)
    if name == "INT":
        os.write(terminal, b"\x03")
    else:
        os.kill(child, signal.SIGTERM)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    strays = list_session(child)
    for stray in strays:
        os.kill(stray, signal.SIGKILL)
    if strays:
        sys.exit(f"{len(strays)} processes were left")
    print(f"ended by {signal.Signals(-status).name}" if status < 0 else f"exited with {status}")


if __name__ == "__main__":
    main(*sys.argv[1:])
