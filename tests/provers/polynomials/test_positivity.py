"""Polynomial certificates, checked here by multiplying them out with sympy."""

from fractions import Fraction
from math import prod

import pytest
import sympy

from proofcheck.provers.polynomials.positivity import contradiction

ATOMS = a, b, c, d, i, j, k, r, s, t, x, y = sympy.symbols("a b c d i j k r s t x y")
half = sympy.Rational(1, 2)


def signed(*atoms):
    return [atom >= 0 for atom in atoms]


def root(atom, square):
    return [atom >= 0, square >= 0, sympy.Eq(atom**2, square)]


def reciprocal(atom, below):
    return [atom > 0, below > 0, sympy.Eq(atom * below, 1)]


TRUE = {
    "linear": ([x <= y, y < a], x < a + 1),
    "equations": ([sympy.Eq(x + y, 1), y >= 0], x <= 1),
    "product": ([*signed(x, a), x <= y, a <= b], x * a <= y * b),
    "cancelling": ([x > 0, x * y >= x * a], y >= a),
    "squaring": ([x >= 0, x <= y], x**2 <= y**2),
    "taking roots": ([y >= 0, x**2 <= y**2], x <= y),
    "variance of a coin": ([], x * (1 - x) <= half**2),
    "three squares": ([], a * b + b * c + c * a <= a**2 + b**2 + c**2),
    "uneven square": ([], 6 * a * b <= 9 * a**2 + b**2),
    "eighth power": ([], sympy.expand((x - 1) ** 8) >= 0),
    "lagrange": ([], (a * x + b * y + c * t) ** 2 <= (a**2 + b**2 + c**2) * (x**2 + y**2 + t**2)),
    "cubes": (signed(a, b, c), 3 * a * b * c <= a**3 + b**3 + c**3),
    "fourth powers": ([], (a + b) ** 4 <= 8 * (a**4 + b**4)),
    "positive quadratic": ([], x**2 + x + 1 > 0),
    "unit square": ([*signed(x, y), x <= 1, y <= 1], x + y - x * y <= 1),
    "cubic on an interval": ([x >= 0, x <= 1], 27 * x**2 * (1 - x) <= 4),
    "young": (reciprocal(i, t), 2 * a * b <= a**2 * i + t * b**2),
    "reciprocals": ([*reciprocal(i, a), *reciprocal(j, b)], (a + b) * (i + j) >= 4),
    "titu": (
        [*reciprocal(i, x), *reciprocal(j, y), *reciprocal(k, x + y)],
        (a + b) ** 2 * k <= a**2 * i + b**2 * j,
    ),
    "nesbitt": (
        [*signed(a, b, c), *reciprocal(i, b + c), *reciprocal(j, a + c), *reciprocal(k, a + b)],
        a * i + b * j + c * k >= 3 * half,
    ),
    "unsigned reciprocal": ([sympy.Eq(i * x, 1)], x**2 + i**2 >= 2),
    "means": ([*signed(a, b), *root(s, a * b)], a + b >= 2 * s),
    "trade-off": ([*signed(a, b), *reciprocal(i, t), *root(s, a * b)], a * i + t * b >= 2 * s),
    "uneven trade-off": ([*signed(a, b), *reciprocal(i, t), *root(s, a * b / 2)], a * i + t * b / 8 >= s),
    "subadditive root": ([*root(r, a), *root(t, b), *root(s, a + b)], s <= r + t),
    "concave root": ([*root(r, a), *root(t, b), *root(s, 2 * a + 2 * b)], r + t <= s),
    "self-bounding": ([*root(s, x), *root(r, a), b >= 0, x <= a + b * s], x <= a + b**2 + b * r),
    "self-bounding, halved": ([*root(s, x), *signed(a, b), x <= a + b * s], x <= 2 * a + b**2),
    "step of a sum of roots": ([*root(r, x), *root(s, x + 1), *reciprocal(i, s)], 2 * r + i <= 2 * s),
}

FALSE = {
    "not strict": ([x <= y], x < y),
    "square at zero": ([], x**2 > 0),
    "squaring negatives": ([x <= y], x**2 <= y**2),
    "cancelling zero": ([x >= 0, x * y >= x * a], y >= a),
    "constant too small": ([], x * (1 - x) <= sympy.Rational(249999, 10**6)),
    "negative reciprocal": ([sympy.Eq(i * x, 1)], x + i >= 2),
    "no cross term": ([*root(s, x), *signed(a, b), x <= a + b * s], x <= a + b**2),
    "trade-off": ([*signed(a, b), *reciprocal(i, t), *root(s, a * b)], a * i + t * b >= 3 * s),
}


def facts_of(hypotheses, goal):
    facts = []
    for relation in [*hypotheses, ~goal]:
        gap = relation.lhs - relation.rhs if relation.rel_op == "==" else relation.gts - relation.lts
        terms = sympy.Poly(gap, *ATOMS).terms()
        poly = {frozenset((v, n) for v, n in zip(ATOMS, m, strict=True) if n): Fraction(q) for m, q in terms}
        facts.append((poly, relation.rel_op.replace("<", ">").replace("==", "=")))
    return facts


def expression(poly):
    return sum(sympy.Rational(q) * prod(v**n for v, n in m) for m, q in poly.items())


@pytest.mark.parametrize("name", TRUE)
def test_true_inequalities_get_valid_certificates(name):
    facts = facts_of(*TRUE[name])
    total, strict = 0, False
    for part in contradiction(facts):
        weight, base = expression(part.weight), expression(part.root)
        signs = {facts[n][1] for n in part.facts}
        assert "=" in signs or (weight.is_number and weight > 0)
        strict |= signs <= {">"} and base.is_number and base != 0
        total += weight * base**2 * prod(expression(facts[n][0]) for n in part.facts)
    assert strict
    assert sympy.expand(total) == 0


@pytest.mark.parametrize("name", FALSE)
def test_false_inequalities_get_none(name):
    assert contradiction(facts_of(*FALSE[name])) is None
