"""Floating-point instructions that the ISA defines to the bit."""

import math
import operator
from fractions import Fraction
from itertools import product

from forms import FORMATS, Form, form, is_negative
from integers import ORDERS, join, split

MODES = "rn rz rm rp".split()


def saturate(value):
    return min(value, 1.0) if value > 0 else 0.0


def fused(mode, a, b, c):
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    signs = [is_negative(a) != is_negative(b), is_negative(c)]
    return exact or (-0.0 if (any if mode == "rm" else all)(signs) else 0.0)


def multiply(mode, a, b):
    return Fraction(a) * Fraction(b) if a and b and math.isfinite(a) and math.isfinite(b) else a * b


def divide(mode, a, b):
    if b == 0:
        return a * math.copysign(math.inf, b)
    return Fraction(a) / Fraction(b) if a and math.isfinite(a) and math.isfinite(b) else a / b


def root(mode, a):
    if not 0 < a < math.inf:
        return math.nan if a < 0 else a
    scaled = int(Fraction(a) * 4**700)
    whole = math.isqrt(scaled)
    return Fraction(2 * whole + (whole**2 != scaled), 2**701)


ROUNDED = {
    "add": (2, lambda mode, a, b: fused(mode, a, 1.0, b)),
    "sub": (2, lambda mode, a, b: fused(mode, a, 1.0, -b)),
    "mul": (2, multiply),
    "fma": (3, fused),
    "div": (2, divide),
    "rcp": (1, lambda mode, a: divide(mode, 1.0, a)),
    "sqrt": (1, root),
}


def modified(kind, modifiers, meaning):
    """`meaning`, under whichever of .ftz, .sat and .relu the modifiers have."""
    flush = FORMATS[kind].flush if "ftz" in modifiers else float

    def apply(*inputs):
        result = flush(meaning(*map(flush, inputs)))
        if "sat" in modifiers:
            return saturate(result)
        # The ISA does not say whether .relu keeps -0.
        if "relu" in modifiers and result <= 0:
            return 0.0 if result < 0 or not is_negative(result) else None
        return result

    return apply


def rounded(name, kind, mode, modifiers):
    count, exact = ROUNDED[name]
    meaning = modified(kind, modifiers, lambda *x: FORMATS[kind].round(exact(mode, *x), mode))
    return form(f"{name}.{mode}{modifiers}.{kind}", f"{kind} " * (count + 1), meaning)


def extremum(choose, modifiers):
    def apply(a, b):
        numbers = [x for x in (a, b) if not math.isnan(x)]
        if len(numbers) < (2 if "NaN" in modifiers else 1):
            return math.nan
        if "xorsign" in modifiers:
            return choose(map(abs, numbers)) * (-1 if is_negative(a) != is_negative(b) else 1)
        return choose(numbers, key=lambda x: (x, not is_negative(x)))

    return apply


def unrounded(kind, ftz):
    for name, meaning in (("abs", abs), ("neg", operator.neg)):
        yield form(f"{name}{ftz}.{kind}", f"{kind} " * 2, modified(kind, ftz, meaning))
    for choose, extra in product(
        (min, max), [""] if kind == "f64" else ["", ".NaN", ".xorsign.abs"]
    ):
        meaning = modified(kind, ftz, extremum(choose, extra))
        yield form(f"{choose.__name__}{ftz}{extra}.{kind}", f"{kind} " * 3, meaning)


def comparisons(kind, ftz):
    flush = FORMATS[kind].flush if ftz else float
    tests = [(name, order, False) for name, order in ORDERS.items()]
    tests += [(f"{name}u", order, True) for name, order in ORDERS.items()]
    tests += [("num", lambda a, b: True, False), ("nan", lambda a, b: False, True)]
    for name, order, if_unordered in tests:

        def compare(a, b, order=order, if_unordered=if_unordered):
            return if_unordered if math.isnan(a) or math.isnan(b) else order(flush(a), flush(b))

        yield form(f"setp.{name}{ftz}.{kind}", f"pred {kind} {kind}", compare)


def classes(kind):
    def is_subnormal(x):
        return FORMATS[kind].flush(x) != x and not math.isnan(x)

    tests = {
        "finite": math.isfinite,
        "infinite": math.isinf,
        "number": lambda x: not math.isnan(x),
        "notanumber": math.isnan,
        "normal": lambda x: math.isfinite(x) and not is_subnormal(x),
        "subnormal": is_subnormal,
    }
    for name, test in tests.items():
        yield form(f"testp.{name}.{kind}", f"pred {kind}", test)
    yield form(f"copysign.{kind}", f"{kind} " * 3, lambda a, b: math.copysign(b, a))


def pairs(kind):
    real = FORMATS[kind]

    def halves(word):
        return map(real.decode, split(word, "u16"))

    for single in (rounded(name, kind, "rn", "") for name in ("add", "mul", "fma")):

        def both(*words, meaning=single.meaning):
            return join(list(map(real.encode, map(meaning, *map(halves, words)))))

        yield form(single.text.split()[0] + "x2", "b32 " * (len(single.inputs) + 1), both)

    def less(a, b):
        return tuple(map(operator.lt, halves(a), halves(b)))

    t, words, one = f"{kind}x2", "b32 " * 3, real.encode(1.0)
    yield Form(f"setp.lt.{t} d|q, a, b", ["pred"] * 2, ["b32"] * 2, less)
    yield form(f"set.lt.{t}.{t}", words, lambda a, b: join([one * x for x in less(a, b)]))
    yield form(f"set.lt.u32.{t}", words, lambda a, b: join([-x for x in less(a, b)]))


def forms():
    for name, mode, (kind, ftz) in product(
        ROUNDED, MODES, [("f32", ""), ("f32", ".ftz"), ("f64", "")]
    ):
        yield rounded(name, kind, mode, ftz)
    for name in ("add", "sub", "mul", "fma"):
        yield rounded(name, "f32", "rn", ".sat")
        yield from (rounded(name, "f16", "rn", modifiers) for modifiers in ("", ".ftz", ".sat"))
        yield rounded(name, "bf16", "rn", "")
    for kind, ftz in [*product(FORMATS, [""]), ("f32", ".ftz"), ("f16", ".ftz")]:
        yield from [*unrounded(kind, ftz), *comparisons(kind, ftz)]
    for wide, half in (("f32", "f16"), ("f64", "bf16")):
        yield from [*classes(wide), *pairs(half), rounded("fma", half, "rn", ".relu")]
    yield form("slct.b32.f32", "b32 b32 b32 f32", lambda a, b, c: a if c >= 0 else b)
    yield Form(
        "add.f32 d, a, -1.5e1",
        ["f32"],
        ["f32"],
        lambda a: FORMATS["f32"].round(fused("rn", a, 1.0, -15.0)),
    )
