"""Naming a number from many of its digits. A wrong guess is harmless: the kernel checks the equations."""

from flint import fmpq, fmpz_mat

from proofcheck.models import reals
from proofcheck.models.reals import Exact
from proofcheck.search.rationals import simplest

KNOWN_BITS = 160
DESCRIPTION_BITS = 120  # well short of the bits known, so that a match is no accident


def recognised(near: fmpq) -> Exact:
    """The fraction, root, quadratic irrational, logarithm or exponential that is very near; else `near`."""
    if (fraction := _fraction(near)) is not None:
        return fraction
    sign = reals.sign(near)
    for degree in (2, 3, 4, 5):
        if power := _fraction(abs(near) ** degree):
            return sign * reals.power(power, fmpq(1, degree))
    if (root := _quadratic(near)) is not None:
        return root
    if abs(near) < KNOWN_BITS and (power := _fraction(_approximation(reals.exp(near)))):
        return reals.log(power)
    if power := _fraction(_approximation(reals.log(abs(near)))):
        return sign * reals.exp(power)
    return near


def _fraction(near: fmpq) -> fmpq | None:
    if abs(near) < fmpq(1, 2**KNOWN_BITS):
        return fmpq(0)
    found = fmpq(*simplest(int(near.p), int(near.q), KNOWN_BITS).as_integer_ratio())
    return found if found.p.bit_length() + found.q.bit_length() <= DESCRIPTION_BITS else None


def _quadratic(near: fmpq) -> Exact | None:
    """By lattice reduction, which finds small integers with a x^2 + b x + c = 0."""
    rows = [[*(int(i == k) for i in range(3)), (near ** (2 - k) * 2**KNOWN_BITS).floor()] for k in range(3)]
    a, b, c, _ = fmpz_mat(rows).lll().tolist()[0]
    if not a or b * b <= 4 * a * c or sum(n.bit_length() for n in (a, b, c)) > DESCRIPTION_BITS:
        return None
    root = reals.power(fmpq(b * b - 4 * a * c), fmpq(1, 2)) * reals.sign(2 * a * near + b)
    return (root - fmpq(b)) / fmpq(2 * a)


def _approximation(number: Exact) -> fmpq:
    mantissa, exponent = reals.ball(number, 2 * KNOWN_BITS).mid().man_exp()
    return mantissa * fmpq(2) ** exponent
