"""An expansion encloses its function at every X from its start on, or is refused."""

from contextlib import suppress

import pytest
from flint import arb, fmpq

from proofcheck.kernel.calculus.expansions import CONSTANT, Expansion, ball
from proofcheck.models.reals import Undecided

# Each takes X, a way to make constants, and a way to take powers: as expansions, or as plain balls.
FUNCTIONS = {
    "log(1 + 1/X)": lambda x, c, power: (c(1) + power(x, -1)).log(),
    "log(1 - 1/X)": lambda x, c, power: (c(1) + -power(x, -1)).log(),
    "log(3 X^2 + X)": lambda x, c, power: (c(3) * x * x + x).log(),
    "log(exp(X^2 + 2 X) + 1)": lambda x, c, power: ((x * x + c(2) * x).exp() + c(1)).log(),
    "exp(1/X)": lambda x, c, power: power(x, -1).exp(),
    "exp(2 - 3/X)": lambda x, c, power: (c(2) + c(-3) * power(x, -1)).exp(),
    "exp(3 log X - X)": lambda x, c, power: (c(3) * x.log() + -x).exp(),
    "sqrt(4 X - 3)": lambda x, c, power: power(c(4) * x + c(-3), fmpq(1, 2)),
    "(1 + 1/X)^(7/2)": lambda x, c, power: power(c(1) + power(x, -1), fmpq(7, 2)),
    "1 / (X - 1)": lambda x, c, power: power(x + c(-1), -1),
    "1 / (X log X)": lambda x, c, power: power(x * x.log(), -1),
    "1 + log(X) / X": lambda x, c, power: c(1) + x.log() * power(x, -1),
    "1 + X^4 exp(-X)": lambda x, c, power: c(1) + x * x * x * x * (-x).exp(),
    "1 + exp(5 X - X^2)": lambda x, c, power: c(1) + (c(5) * x + -(x * x)).exp(),
    "1 + 1 / log X": lambda x, c, power: c(1) + power(x.log(), -1),
    "log log X": lambda x, c, power: x.log().log(),
    "exp(X + 1 + 1/X)": lambda x, c, power: (x + c(1) + power(x, -1)).exp(),
    "exp(X^3)": lambda x, c, power: (x * x * x).exp(),
    "log(-X)": lambda x, c, power: (-x).log(),
    "(1 - 3/X)^-2": lambda x, c, power: power(c(1) + c(-3) * power(x, -1), -2),
}
ALWAYS_EXPANDED = list(FUNCTIONS)[:15]  # from the last start on


def expansions(function, start):
    for depth in 1, 2, 3:
        x = Expansion(start, depth, [((0, 0, 1, 0), fmpq(1))])
        with suppress(Undecided):
            yield function(x, lambda c, x=x: x.constant(fmpq(c)), lambda f, p: f.power(fmpq(p)))


def enclosure(expansion, x):
    def size(a, b, c, d):
        return (a * x * x + b * x + c * x.log() + d * x.log().log()).exp()

    return sum((ball(c) * size(*map(ball, order)) for order, c in expansion.terms), arb(0))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_expansion_encloses_its_function(name):
    for start in fmpq(3, 2), fmpq(2), fmpq(6):
        found = list(expansions(FUNCTIONS[name], start))
        for x in (arb(start * factor) for factor in (1, fmpq(5, 4), 2, 9)):
            value = FUNCTIONS[name](x, arb, lambda f, p: f ** arb(p))
            assert all(value.is_finite() and enclosure(each, x).overlaps(value) for each in found)
    assert found or name not in ALWAYS_EXPANDED


@pytest.mark.parametrize(
    ("order", "start", "falls"),
    [
        ((0, 0, -1, 0), 1, False),
        ((0, 0, -1, 0), fmpq(3, 2), True),
        ((0, 0, -1, 1), 2, False),
        ((0, 0, -1, 1), 3, True),
        ((0, -1, 3, 0), 2, False),
        ((0, -1, 3, 0), 3, True),
        ((-1, 5, 0, 0), 2, False),
        ((-1, 4, 0, 0), 2, True),
        ((-1, 6, -9, 0), 2, False),
    ],
)
def test_a_term_is_outweighed_only_once_it_falls(order, start, falls):
    expansion = Expansion(fmpq(start), 2, [(CONSTANT, fmpq(1000)), (order, fmpq(-1))])
    with suppress(Undecided):
        assert (expansion.sign(), falls) == (1, True)
        return
    assert not falls
