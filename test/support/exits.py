"""Usage: exits.py STATUS COMMAND...  Succeeds if COMMAND exits with STATUS.

The command's standard error joins its standard output.
"""

import subprocess
import sys

status = subprocess.run(sys.argv[2:], stderr=subprocess.STDOUT).returncode
if status != int(sys.argv[1]):
    sys.exit(f"the command exited with {status}, not {sys.argv[1]}")
