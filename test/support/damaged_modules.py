"""Usage: damaged_modules.py EMULATOR FILE...  Loads and runs damaged copies of each file."""

import os
import random
import re
import sys
import tempfile
from ctypes import CDLL, addressof, byref, c_size_t, c_void_p, create_string_buffer

ROUNDS = int(os.environ.get("ROUNDS", 300))


def damage(data, rng):
    pieces = re.findall(rb"[\w%$]+|\W", data)
    for _ in range(rng.randint(1, 3)):
        at = rng.choice([rng.randrange(len(pieces)), rng.randrange(min(len(pieces), 200))])
        while pieces[at].isspace() and at > 0:
            at -= 1
        pieces[at] = rng.choice([b"", rng.choice(pieces), rng.randbytes(1), b"4294967295"])
    return b"".join(pieces[: rng.choice([len(pieces)] * 9 + [rng.randrange(len(pieces))])])


def load_and_run(cuda, path, kernels):
    module, kernel, memory = c_void_p(), c_void_p(), c_void_p()
    if cuda.cuModuleLoad(byref(module), path.encode()) != 0:
        return False
    for name in kernels:
        if cuda.cuModuleGetFunction(byref(kernel), module, name) == 0:
            cuda.cuMemAlloc_v2(byref(memory), c_size_t(4096))
            arguments = create_string_buffer(bytes(memory) * 8)
            size = c_size_t(len(arguments))
            extra = [1, addressof(arguments), 2, addressof(size), 0]
            cuda.cuLaunchKernel(kernel, 1, 1, 1, 33, 1, 1, 0, None, None, (c_void_p * 5)(*extra))
            cuda.cuDevicePrimaryCtxReset_v2(0)
    assert cuda.cuModuleUnload(module) == 0
    return True


os.environ["GPU_REWRITE_TIMEOUT"] = "0.01"
cuda = CDLL(sys.argv[1])
assert cuda.cuInit(0) == 0 and cuda.cuCtxCreate_v4(byref(c_void_p()), None, 0, 0) == 0
for path in sys.argv[2:]:
    with open(path, "rb") as source, tempfile.NamedTemporaryFile(buffering=0) as copy:
        data = source.read()
        kernels = re.findall(rb"\.entry (\w+)", data)
        outcomes = set()
        for seed in range(ROUNDS):
            copy.truncate(copy.seek(0))
            copy.write(damage(data, random.Random(seed)))
            outcomes.add(load_and_run(cuda, copy.name, kernels))
    assert outcomes == {False, True}
print("survived", file=sys.stderr)
