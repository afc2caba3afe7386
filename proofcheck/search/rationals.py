"""Floats as the exact numbers that they stand for."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from math import log2

# A float within this many bits of 1/3 is 1/3, after a few roundings.
TRUSTED_BITS = 50


def convergents(top: int, bottom: int) -> Iterator[tuple[int, int]]:
    """The best approximations to a fraction, simplest first, ending with itself."""
    sign, top = (-1 if top < 0 else 1), abs(top)
    before, last = (0, 1), (1, 0)
    while bottom:
        whole, top, bottom = top // bottom, bottom, top % bottom
        before, last = last, (whole * last[0] + before[0], whole * last[1] + before[1])
        yield sign * last[0], last[1]


def simplest(top: int, bottom: int, bits: int) -> Fraction:
    """The first convergent that agrees with a fraction to so many bits."""
    near = convergents(top, bottom)
    return next(Fraction(p, q) for p, q in near if abs(p * bottom - q * top) << bits <= abs(top) * q)


@lru_cache(maxsize=1 << 14)
def rational(number: float) -> Fraction:
    """The short decimal, or else the simplest fraction, that differs from a float only by rounding."""
    if number.is_integer() and abs(number) < 2**TRUSTED_BITS:
        return Fraction(int(number))
    short = f"{number:.5e}"
    if abs(float(short) - number) <= abs(number) / 2**TRUSTED_BITS:
        return Fraction(short)
    return simplest(*number.as_integer_ratio(), TRUSTED_BITS)


@lru_cache(maxsize=1 << 14)
def height(number: float) -> float:
    """How hard a number is to read: about the bits in its numerator and denominator."""
    top, bottom = rational(number).as_integer_ratio()
    return _bits(abs(top)) + _bits(bottom) + (top != 0) + (top < 0) / 2


def _bits(whole: int) -> float:
    """A round number is easier than its size suggests."""
    if whole < 100:
        return log2(max(whole, 1))
    return log2(100) + (log2(whole / 100) + 3 * log2(int(str(whole).rstrip("0")))) / 4
