"""`cvt`, between every two types."""

import math
from itertools import product

from forms import FORMATS, Form, clamp, form, limits, round_to_integer, to_value, width
from integers import join
from reals import MODES, modified, saturate

INTEGERS = "s8 u8 s16 u16 s32 u32 s64 u64".split()


def between_integers(to, source):
    yield form(f"cvt.{to}.{source}", f"{to} {source}", int)
    if any(clamp(limit, to) != limit for limit in limits(source)):
        yield form(f"cvt.sat.{to}.{source}", f"{to} {source}", lambda a: clamp(a, to))
    if width(to) < 64:
        # The result is extended to a wider register, and a wider source is cut.
        yield form(f"cvt.{to}.{source}", "u64 u64", lambda a: to_value(to, to_value(source, a)))


def with_integer(real, whole, mode):
    def to_integer(a):
        if math.isnan(a):
            return 2 ** (width(whole) - 1) if 64 in (width(real), width(whole)) else 0
        return clamp(round_to_integer(a, mode) if math.isfinite(a) else a, whole)

    yield form(f"cvt.{mode}i.{whole}.{real}", f"{whole} {real}", to_integer)
    yield form(
        f"cvt.{mode}.{real}.{whole}", f"{real} {whole}", lambda a: FORMATS[real].round(a, mode)
    )


def between_reals(to, source, mode):
    def to_whole(a):
        return math.copysign(round_to_integer(a, mode), a) if math.isfinite(a) else a

    types = f"{to} {source}"
    if to == source:
        yield form(f"cvt.{mode}i.{to}.{source}", types, to_whole)
    elif width(to) < width(source):
        yield form(f"cvt.{mode}.{to}.{source}", types, lambda a: FORMATS[to].round(a, mode))
    elif width(to) > width(source) and mode == "rn":
        yield form(f"cvt.{to}.{source}", types, float)


def to_halves(kind):
    real = FORMATS[kind]

    def finite(a):
        return math.copysign(real.largest, a) if abs(a) > real.largest else real.round(a)

    def both(a, b):
        return join([real.encode(real.round(x)) for x in (b, a)])

    yield form(f"cvt.rn.{kind}x2.f32", "b32 f32 f32", both)
    yield form(
        f"cvt.rn.relu.{kind}.f32",
        f"{kind} f32",
        lambda a: modified(kind, "relu", float)(real.round(a)),
    )
    yield form(f"cvt.rn.satfinite.{kind}.f32", f"{kind} f32", finite)


def forms():
    for to, source in product(INTEGERS, INTEGERS):
        yield from between_integers(to, source)
    for real, whole, mode in product(FORMATS, INTEGERS, MODES):
        if real != "bf16" or width(whole) > 8:
            yield from with_integer(real, whole, mode)
    for to, source, mode in product(FORMATS, FORMATS, MODES):
        yield from between_reals(to, source, mode)
    yield from [*to_halves("f16"), *to_halves("bf16")]
    single = FORMATS["f32"]
    yield form("cvt.sat.f32.f32", "f32 f32", saturate)
    yield form("cvt.ftz.f64.f32", "f64 f32", single.flush)
    yield form("cvt.rn.ftz.f32.f64", "f32 f64", lambda a: single.flush(single.round(a)))
    yield form(
        "cvt.rpi.ftz.s32.f32",
        "s32 f32",
        lambda a: clamp(math.ceil(single.flush(a)), "s32") if math.isfinite(a) else None,
    )
    yield form(
        "cvt.pack.sat.s16.s32", "b32 s32 s32", lambda a, b: join([clamp(x, "s16") for x in (b, a)])
    )
    yield Form(
        "cvt.pack.sat.u8.s32.b32 d, a, b, c",
        ["b32"],
        ["s32", "s32", "b32"],
        lambda a, b, c: c << 16 | clamp(a, "u8") << 8 | clamp(b, "u8"),
    )
