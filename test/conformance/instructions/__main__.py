"""Usage: instructions FOLDER  Writes instructions.ptx and instructions.txt there.

Each form of an instruction gets a kernel, and each of its threads one set of inputs. The
expected results follow the PTX ISA's text, in Python's exact arithmetic. instructions.cpp runs
them on the emulator or on a GPU.
"""

import itertools
import random
import sys
from pathlib import Path

import conversions
import integers
import reals
from forms import FORMATS, draw, edges, to_bits, to_value, width

RANDOM_INPUTS = 70
MOST_EDGE_INPUTS = 400
INPUTS, OUTPUTS = 4, 2


def register_width(kind):
    return max(width(kind), 16)


def write_kernel(name, form):
    inputs = list(zip("abce", form.inputs, strict=False))
    outputs = list(zip("dq", form.outputs, strict=False))
    lines = [
        f".visible .entry {name}(.param .u64 cells, .param .u32 count) {{",
        ".reg .b64 at, cell; .reg .b32 index, limit; .reg .pred is_idle;",
        "mov.u32 index, %tid.x; ld.param.u32 limit, [count]; ld.param.u64 at, [cells];",
        "setp.ge.u32 is_idle, index, limit; @is_idle ret;",
        f"mad.wide.u32 at, index, {8 * (INPUTS + OUTPUTS)}, at;",
    ]
    for register, kind in inputs + outputs:
        lines.append(
            f".reg .{'pred' if kind == 'pred' else f'b{register_width(kind)}'} {register};"
        )
    for index, (register, kind) in enumerate(inputs):
        if kind == "pred":
            lines.append(f"ld.u64 cell, [at+{8 * index}]; setp.ne.u64 {register}, cell, 0;")
        else:
            lines.append(f"ld.b{register_width(kind)} {register}, [at+{8 * index}];")
    lines.append(form.text + ";")
    for index, (register, kind) in enumerate(outputs, INPUTS):
        if kind == "pred":
            lines.append(f"selp.u64 cell, 1, 0, {register}; st.u64 [at+{8 * index}], cell;")
        else:
            lines.append(f"st.b{register_width(kind)} [at+{8 * index}], {register};")
    return "\n".join([*lines, "}"])


def list_cases(form):
    rng = random.Random(form.text)
    corners = list(itertools.product(*map(edges, form.inputs)))
    cases = rng.sample(corners, min(len(corners), MOST_EDGE_INPUTS))
    cases += [tuple(draw(kind, rng) for kind in form.inputs) for _ in range(RANDOM_INPUTS)]
    for bits in cases:
        results = form.meaning(*map(to_value, form.inputs, bits))
        if results is None:
            continue
        results = results if isinstance(results, tuple) else (results,)
        wanted = [
            to_bits(kind, result) % 2 ** register_width(kind)
            for kind, result in zip(form.outputs, results, strict=True)
        ]
        cells = [*bits, *[0] * (INPUTS - len(bits)), *wanted, *[0] * (OUTPUTS - len(wanted))]
        yield " ".join(f"{cell:x}" for cell in cells)


def main(folder):
    kernels = [".version 8.1\n.target sm_90\n.address_size 64"]
    table = []
    for index, form in enumerate([*integers.forms(), *reals.forms(), *conversions.forms()]):
        kernels.append(write_kernel(f"form{index}", form))
        cases = list(list_cases(form))
        # Any NaN stands for any other, so the runner needs to know infinity's bits.
        result = FORMATS.get(form.outputs[0])
        table += [f"{len(cases):x} {result.infinity if result else 0:x} {form.text}", *cases]
    (folder / "instructions.ptx").write_text("\n".join(kernels) + "\n")
    (folder / "instructions.txt").write_text("\n".join(table) + "\n")


main(Path(sys.argv[1]))
