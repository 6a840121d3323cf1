"""The types of PTX, their values, and exact rounding."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction


@dataclass
class Form:
    """`text` reads a, b, c and e, and writes d and q. `meaning` gives None if undefined."""

    text: str
    outputs: list[str]
    inputs: list[str]
    meaning: Callable


def form(name, types, meaning):
    """An instruction with one result. `types` are those of its operands."""
    output, *inputs = types.split()
    return Form(f"{name} {', '.join('dabce'[: len(inputs) + 1])}", [output], inputs, meaning)


def round_to_integer(value, mode):
    return {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}[mode](value)


def is_negative(value):
    return math.copysign(1, value) < 0 if isinstance(value, float) else value < 0


class Format:
    def __init__(self, exponent_bits, digits):
        self.digits = digits
        self.sign = 1 << (exponent_bits + digits)
        self.infinity = self.sign - (1 << digits)
        self.least = 2 - 2 ** (exponent_bits - 1)
        self.largest = self.decode(self.infinity - 1)

    def decode(self, bits):
        exponent, fraction = divmod(bits % self.sign, 1 << self.digits)
        if bits % self.sign >= self.infinity:
            size = math.nan if fraction else math.inf
        elif exponent == 0:
            size = math.ldexp(fraction, self.least - self.digits)
        else:
            size = math.ldexp(
                fraction + (1 << self.digits), self.least + exponent - 1 - self.digits
            )
        return -size if bits & self.sign else size

    def round(self, value, mode="rn"):
        """The value of this format that an integer, a Fraction or a float rounds to."""
        if value == 0 or (isinstance(value, float) and not math.isfinite(value)):
            return float(value)
        exact = Fraction(value)
        exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
        exponent -= abs(exact) < Fraction(2) ** exponent
        step = Fraction(2) ** (max(exponent, self.least) - self.digits)
        size = abs(round_to_integer(exact / step, mode) * step)
        if size > self.largest:
            size = math.inf if mode in ("rn", "rm" if value < 0 else "rp") else self.largest
        return -float(size) if value < 0 else float(size)

    def encode(self, value):
        if math.isnan(value):
            return self.sign - 1
        size = self.infinity
        if math.isfinite(value):
            exponent = max(math.frexp(value)[1] - 1, self.least) if value else self.least
            units = math.ldexp(abs(value), self.digits - exponent)
            assert units.is_integer()
            size = ((exponent - self.least) << self.digits) + int(units)
        return size | (self.sign if is_negative(value) else 0)

    def flush(self, value):
        return math.copysign(0, value) if abs(value) < 2.0**self.least else value


FORMATS = {"f16": Format(5, 10), "bf16": Format(8, 7), "f32": Format(8, 23), "f64": Format(11, 52)}
# An unsigned 32-bit operand that counts bits, and so is mostly small.
COUNT = "n32"


def width(kind):
    return 1 if kind == "pred" else int(kind.lstrip("bfnsu"))


def limits(kind):
    half = 2 ** (width(kind) - 1)
    return (-half, half - 1) if kind[0] == "s" else (0, 2 * half - 1)


def clamp(value, kind):
    least, most = limits(kind)
    return max(least, min(most, value))


def to_value(kind, bits):
    if kind in FORMATS:
        return FORMATS[kind].decode(bits)
    least = limits(kind)[0]
    return (bits - least) % 2 ** width(kind) + least


def to_bits(kind, value):
    """An integer keeps its sign, to be extended to its register."""
    return FORMATS[kind].encode(value) if kind in FORMATS else to_value(kind, int(value))


def edges(kind):
    if kind == COUNT:
        return [0, 1, 8, 15, 16, 31, 32, 33, 63, 64, 255]
    if kind not in FORMATS:
        top = 2 ** width(kind)
        values = [0, 1, 2, 7, -1, -2, -7, top // 2, top // 2 - 1, top // 2 + 1, 2**24 + 1]
        return sorted({value % top for value in values})
    real = FORMATS[kind]
    one, normal = real.encode(1.0), 1 << real.digits
    sizes = [0, 1, normal - 1, normal, one + 1, real.infinity - 1, real.infinity]
    sizes += [real.encode(real.round(value)) for value in (0.5, 1, 1.5, 2.5, 2**31, 2**63)]
    return sorted({*sizes, *(size | real.sign for size in sizes), real.sign - 1})


def draw(kind, rng):
    if kind == COUNT:
        return rng.randrange(70)
    if kind in FORMATS and rng.random() < 0.7:
        real = FORMATS[kind]
        return real.encode(real.round(rng.uniform(-1, 1) * 2.0 ** rng.randrange(-3, 12)))
    return rng.getrandbits(rng.choice([width(kind), rng.randint(1, width(kind))]))
