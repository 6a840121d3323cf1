"""Integer, logic and video instructions."""

import operator
from fractions import Fraction
from itertools import product

from forms import COUNT, Form, clamp, form, to_value, width

TYPES = "s16 u16 s32 u32 s64 u64".split()
ORDERS = {name: getattr(operator, name) for name in "eq ne lt le gt ge".split()}
LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


def bit(value, index):
    return value >> index & 1


def from_bits(count, choose):
    return sum(choose(index) << index for index in range(count))


def arithmetic(t):
    n, three, four = width(t), f"{t} " * 3, f"{t} " * 4
    yield form(f"add.{t}", three, operator.add)
    yield form(f"sub.{t}", three, operator.sub)
    yield form(f"min.{t}", three, min)
    yield form(f"max.{t}", three, max)
    yield form(f"mul.lo.{t}", three, operator.mul)
    yield form(f"mul.hi.{t}", three, lambda a, b: a * b >> n)
    yield form(f"mad.lo.{t}", four, lambda a, b, c: a * b + c)
    yield form(f"mad.hi.{t}", four, lambda a, b, c: (a * b >> n) + c)
    yield form(f"sad.{t}", four, lambda a, b, c: abs(a - b) + c)
    yield form(f"div.{t}", three, lambda a, b: int(Fraction(a, b)) if b else None)
    yield form(f"rem.{t}", three, lambda a, b: a - b * int(Fraction(a, b)) if b else None)
    yield form(f"shr.{t}", f"{t} {t} {COUNT}", operator.rshift)
    for name, order in ORDERS.items():
        yield form(f"setp.{name}.{t}", f"pred {t} {t}", order)
    if n < 64:
        wide = f"{t[0]}{2 * n}"
        yield form(f"mul.wide.{t}", f"{wide} {t} {t}", operator.mul)
        yield form(f"mad.wide.{t}", f"{wide} {t} {t} {wide}", lambda a, b, c: a * b + c)
    if t[0] == "s":
        yield form(f"abs.{t}", f"{t} {t}", abs)
        yield form(f"neg.{t}", f"{t} {t}", operator.neg)


def carries(t):
    """Each sequence works on numbers of two words."""
    n = width(t)

    def sequence(text, meaning):
        return Form(text, [t, t], [t] * 4, lambda *x: (meaning(*x), meaning(*x) >> n))

    for name, sign in (("add", 1), ("sub", -1)):
        text = f"{name}.cc.{t} d, a, c; {name}c.{t} q, b, e"
        yield sequence(text, lambda a, b, c, e, s=sign: a + (b << n) + s * (c + (e << n)))
    text = f"mad.lo.cc.{t} d, a, b, c; madc.hi.{t} q, a, b, e"
    yield sequence(text, lambda a, b, c, e: a * b + c + (e << n))
    text = f"add.cc.{t} d, a, c; addc.cc.{t} d, b, e; addc.{t} q, 0, 0"
    yield sequence(text, lambda a, b, c, e: (a + (b << n) + c + (e << n)) >> n)


def logic(n):
    t = f"b{n}"
    for name, meaning in LOGIC.items():
        yield form(f"{name}.{t}", f"{t} " * 3, meaning)
    yield form(f"not.{t}", f"{t} {t}", operator.invert)
    yield form(f"cnot.{t}", f"{t} {t}", operator.not_)
    yield form(f"shl.{t}", f"{t} {t} {COUNT}", operator.lshift)
    yield form(f"selp.{t}", f"{t} {t} {t} pred", lambda a, b, c: a if c else b)
    yield form(f"slct.{t}.s32", f"{t} {t} {t} s32", lambda a, b, c: a if c >= 0 else b)


def fields(n):
    t = f"b{n}"
    yield form(f"popc.{t}", f"u32 {t}", int.bit_count)
    yield form(f"clz.{t}", f"u32 {t}", lambda a: n - a.bit_length())
    yield form(f"brev.{t}", f"{t} {t}", lambda a: int(f"{a:0{n}b}"[::-1], 2))

    def insert(a, b, start, length):
        return from_bits(n, lambda i: bit(a, i - start) if 0 <= i - start < length else bit(b, i))

    def find(a):
        return (~a if a < 0 else a).bit_length() - 1

    yield form(f"bfi.{t}", f"{t} {t} {t} {COUNT} {COUNT}", insert)
    for s in (f"s{n}", f"u{n}"):

        def extract(a, start, length, s=s):
            sign = bit(a, min(start + length - 1, n - 1)) if s[0] == "s" and length else 0
            return from_bits(
                n, lambda i: bit(a, start + i) if i < length and start + i < n else sign
            )

        yield form(f"bfe.{s}", f"{s} {s} {COUNT} {COUNT}", extract)
        yield form(f"bfind.{s}", f"u32 {s}", find)
        yield form(
            f"bfind.shiftamt.{s}", f"u32 {s}", lambda a: n - 1 - find(a) if find(a) >= 0 else -1
        )


def counted(mode):
    def count(n):
        return min(n, 32) if mode == "clamp" else n % 32

    def extend(sign):
        return lambda a, n: to_value(f"{sign}{count(n)}", a) if count(n) else 0

    words = f"b32 b32 b32 {COUNT}"
    yield form(f"shf.l.{mode}.b32", words, lambda a, b, n: (b << 32 | a) << count(n) >> 32)
    yield form(f"shf.r.{mode}.b32", words, lambda a, b, n: (b << 32 | a) >> count(n))
    yield form(
        f"bmsk.{mode}.b32", f"b32 {COUNT} {COUNT}", lambda a, b: 2 ** count(b) - 1 << count(a)
    )
    yield form(f"szext.{mode}.s32", f"s32 s32 {COUNT}", extend("s"))
    yield form(f"szext.{mode}.u32", f"u32 u32 {COUNT}", extend("u"))


def permutations():
    def byte(a, b, index):
        return (b << 32 | a) >> 8 * (index % 8) & 255

    def general(a, b, c):
        picks = [c >> 4 * i & 15 for i in range(4)]
        parts = [255 * bit(byte(a, b, p), 7) if p > 7 else byte(a, b, p) for p in picks]
        return int.from_bytes(parts, "little")

    yield form("prmt.b32", "b32 " * 4, general)
    sources = {
        "f4e": lambda c, i: c + i,
        "b4e": lambda c, i: c - i,
        "rc8": lambda c, i: c,
        "ecl": max,
        "ecr": min,
        "rc16": lambda c, i: 2 * (c % 2) + i % 2,
    }
    for mode, source in sources.items():

        def special(a, b, c, source=source):
            return int.from_bytes([byte(a, b, source(c % 4, i)) for i in range(4)], "little")

        yield form(f"prmt.b32.{mode}", "b32 " * 4, special)


def split(word, kind):
    return [to_value(kind, word >> shift) for shift in range(0, 32, width(kind))]


def join(parts):
    size = 32 // len(parts)
    return sum(part % 2**size << size * index for index, part in enumerate(parts))


def packed(name, meaning, sign, count):
    part, t = f"{sign}{32 // count}", f"{sign}32"

    def parts(a, b):
        return list(map(meaning, split(a, part), split(b, part)))

    words = "u32 " * 4
    if name in ORDERS:
        yield form(f"vset{count}.{t}.{t}.{name}", words, lambda a, b, c: join(parts(a, b)))
        return
    text = f"v{name}{count}.{t}.{t}.{t}"
    yield form(text, words, lambda a, b, c: join(parts(a, b)))
    yield form(f"{text}.sat", words, lambda a, b, c: join([clamp(x, part) for x in parts(a, b)]))
    yield form(f"{text}.add", words, lambda a, b, c: c + sum(parts(a, b)))
    if name in ("add", "min", "max") and count == 2:
        yield form(f"{name}.{part}x2", "u32 " * 3, lambda a, b: join(parts(a, b)))


def products(x, y):
    def dot(a, b, c):
        return c + sum(map(operator.mul, a, b))

    types, words = f"{x}32.{y}32", "u32 " * 4
    yield form(f"dp4a.{types}", words, lambda a, b, c: dot(split(a, f"{x}8"), split(b, f"{y}8"), c))
    for mode, first in (("lo", 0), ("hi", 2)):

        def dot2(a, b, c, first=first):
            return dot(split(a, f"{x}16"), split(b, f"{y}8")[first:], c)

        def mul24(a, b, c=0, first=first):
            return (to_value(f"{x}24", a) * to_value(f"{x}24", b) >> 8 * first) + c

        yield form(f"dp2a.{mode}.{types}", words, dot2)
        if x == y:
            yield form(f"mul24.{mode}.{x}32", "u32 " * 3, mul24)
            yield form(f"mad24.{mode}.{x}32", words, mul24)


def find_nth(mask, base, offset):
    if base > 31:
        return None
    places = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
    found = [place for place in places if bit(mask, place)][max(abs(offset) - 1, 0) :]
    return found[0] if found else -1


def others():
    three = "s32 " * 3
    yield form("add.sat.s32", three, lambda a, b: clamp(a + b, "s32"))
    yield form("sub.sat.s32", three, lambda a, b: clamp(a - b, "s32"))
    yield form("mad.hi.sat.s32", "s32 " * 4, lambda a, b, c: clamp((a * b >> 32) + c, "s32"))
    yield form("max.relu.s32", three, lambda a, b: max(a, b, 0))
    yield form("setp.lo.u32", "pred u32 u32", operator.lt)
    yield form("setp.hs.u32", "pred u32 u32", operator.ge)
    yield form("set.lt.u32.s32", "u32 s32 s32", lambda a, b: -(a < b))
    yield form("set.ge.f32.u32", "f32 u32 u32", lambda a, b: float(a >= b))
    yield form("not.pred", "pred pred", operator.not_)
    for offset in (0, 1, 3, -1, -2):
        text = f"fns.b32 d, a, b, {offset}"
        yield Form(text, ["u32"], ["u32", COUNT], lambda a, b, n=offset: find_nth(a, b, n))
    text = "lop3.b32 d, a, b, c, (0xF0 & 0xCC | 0xAA) ^ 0xF0"
    yield Form(text, ["b32"], ["b32"] * 3, lambda a, b, c: (a & b | c) ^ a)
    for name, combine in LOGIC.items():
        yield form(f"{name}.pred", "pred pred pred", combine)
        yield Form(
            f"setp.lt.{name}.s32 d|q, a, b, !c",
            ["pred", "pred"],
            ["s32", "s32", "pred"],
            lambda a, b, c, combine=combine: (combine(a < b, not c), combine(a >= b, not c)),
        )
    yield Form("mov.b64 d, {a, b}", ["b64"], ["b32"] * 2, lambda a, b: a | b << 32)
    yield Form(
        "mov.b64 d, {a, b, a, c}",
        ["b64"],
        ["b16"] * 3,
        lambda a, b, c: join([a, b]) | join([a, c]) << 32,
    )
    yield Form("mov.b32 {d, q}, a", ["b16"] * 2, ["b32"], lambda a: (a, a >> 16))
    yield Form("mov.b64 {_, d}, a", ["b32"], ["b64"], lambda a: a >> 32)
    yield Form(
        "mov.b32 d, a; @!c add.s32 d, d, b",
        ["s32"],
        ["s32", "s32", "pred"],
        lambda a, b, c: a if c else a + b,
    )


def forms():
    for kind in TYPES:
        yield from arithmetic(kind)
    for size in (16, 32, 64):
        yield from logic(size)
    for size, mode in ((32, "clamp"), (64, "wrap")):
        yield from [*carries(f"u{size}"), *fields(size), *counted(mode)]
    video = ORDERS | {
        "add": operator.add,
        "sub": operator.sub,
        "min": min,
        "max": max,
        "absdiff": lambda a, b: abs(a - b),
        "avrg": lambda a, b: a + b + (a + b >= 0) >> 1,
    }
    for (name, meaning), sign, count in product(video.items(), "su", (2, 4)):
        yield from packed(name, meaning, sign, count)
    for signs in product("su", "su"):
        yield from products(*signs)
    yield from [*permutations(), *others()]
