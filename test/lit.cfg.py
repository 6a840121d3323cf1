import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import lit.formats

source = Path(__file__).parent
build = Path(lit_config.params["build"])

config.name = "gpu-rewrite"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".cu", ".mlir", ".test"]
config.excludes = ["Inputs", "support", "unit"]
config.test_source_root = str(source)
config.test_exec_root = str(build / "test/output")

doctor = subprocess.check_output([build / "bin/gpu-rewrite", "doctor"], text=True)
toolkit = re.search(r"CUDA toolkit: [\d.]+, (.*)", doctor)
if not toolkit:
    lit_config.fatal("the tests need a CUDA toolkit; run tools/dev build")
cuda = toolkit.group(1)

folders = [build / "bin", lit_config.params["llvm"], f"{cuda}/bin", os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(map(str, folders))
config.environment["CUDA_PATH"] = cuda
# NVIDIA's Python packages keep the runtime in lib, where nvcc does not look.
config.environment["LIBRARY_PATH"] = f"{cuda}/lib"
config.environment["GPU_REWRITE_DEVICE"] = "cpu"
config.environment["GPU_REWRITE_CACHE"] = str(build / "test/cache")

cpu_flags = Path("/proc/cpuinfo").read_text().split()
config.available_features |= {"avx2", "avx512vl"} & set(cpu_flags)
if re.search("GPU: +no NVIDIA driver", doctor):
    config.available_features.add("no-gpu")


if lit_config.params.get("huge"):
    config.available_features.add("huge")


def helper(name):
    return f"{shlex.quote(sys.executable)} {shlex.quote(str(source / 'support' / name))}"


config.substitutions += [
    ("%cuda", cuda),
    ("%build", str(build)),
    ("%fp64", helper("fp64.py")),
    ("%inputs", str(source / "Inputs")),
    ("%project", str(source.parent)),
    ("%resources", str(build / "lib/gpu-rewrite")),
    ("%recording-driver", str(build / "test/driver")),
    ("%math-sweep", str(build / "test/math-sweep")),
    ("%exits", helper("exits.py")),
    ("%array-suite", helper("array_suite.py")),
    ("%on-all-devices", helper("on_all_devices.py")),
    ("%both-routes", helper("both_routes.py")),
    ("%emulate-nvcc", helper("emulate_nvcc.py")),
    ("%emulate", "gpu-rewrite run --device=emulator --timeout=120"),
    ("%python", shlex.quote(sys.executable)),
    ("%same-as-clang", helper("same_as_clang.py")),
    ("%overloads", helper("overloads.py")),
    ("%random-kernels", helper("random_kernels.py")),
    ("%ptx", helper("checked_ptx.py")),
]
