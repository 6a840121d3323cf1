"""Usage: error_texts.py TOOLKIT EMULATOR  Compares what the two call each error."""

import ctypes
import re
import sys
from pathlib import Path

header = Path(__file__).resolve().parents[2] / "runtime/emulator/failure.h"
OWN_CODES = [int(code) for code in re.findall(r"= (\d+),", header.read_text())]
assert len(OWN_CODES) > 20


def describe(path):
    library = ctypes.CDLL(path)
    library.cudaGetErrorName.restype = library.cudaGetErrorString.restype = ctypes.c_char_p
    names = {library.cudaGetErrorName(code) for code in range(1000)}
    return names | {(code, library.cudaGetErrorString(code)) for code in [*OWN_CODES, 12345]}


# NVIDIA's goes first, or it would take the emulator for its driver.
toolkit, emulator = sys.argv[1:]
differences = describe(next(Path(toolkit).glob("lib*/libcudart.so.13"))) ^ describe(emulator)
assert not differences, differences
