"""Random expressions with matrices, calculus and named laws, and random models for them."""

import re
from fractions import Fraction
from pathlib import Path
from random import Random

import mpmath as mp

ARRAYS = """integer d >= 1
integer n >= 1
real a > 0
real c
vector x, y in R^d
vector g[t] in R^d for t in 1..n
matrix A, B in R^(d×d)
symmetric matrix S in R^(d×d)
positive definite matrix V in R^(d×d)
positive semidefinite matrix P in R^(d×d)
orthogonal matrix Q in R^(d×d)
diagonal matrix D in R^(d×d)"""
REALS = "integer n >= 1\nreal a > 0\nreal b > 0\nreal c\nreal p in (0, 1)"
_TEXT = Path(__file__).with_name("grammar.txt").read_text("utf-8")
GRAMMAR = dict(re.findall(r"^(\w+):\n((?:  .*\n)+)", _TEXT, re.MULTILINE))


def expression(rng: Random, rule: str, depth: int) -> str:
    leaves, compounds = (
        [each.strip() for each in part.split(";") if each.strip()] for part in GRAMMAR[rule].split("||")
    )
    choice = rng.choice(
        compounds if not leaves or (compounds and depth > 0 and rng.random() < 0.8) else leaves
    )
    return re.sub(r"\{(\w+)\}", lambda found: expression(rng, found[1], depth - 1), choice)


def random_model(rng: Random, premises: str) -> dict:
    """By name: an integer, a fraction, a matrix as a list of rows, or a family as a tuple of matrices."""

    def positive():
        return Fraction(rng.choice([1, 2, 3, 4]), 2)

    model = {"n": rng.randint(1, 3), "a": positive(), "c": Fraction(rng.randint(-3, 3), 2)}
    if premises == REALS:
        return model | {"b": positive(), "p": Fraction(rng.randint(1, 3), 4)}
    d = rng.randint(1, 3)

    def grid(entry, columns=d):
        return [[Fraction(entry(i, j)) for j in range(columns)] for i in range(d)]

    def free(columns=d):
        return grid(lambda i, j: rng.randint(-2, 2), columns)

    def gram(root, shift):
        return grid(lambda i, j: sum(u * v for u, v in zip(root[i], root[j], strict=True)) + shift * (i == j))

    raw, axis, order = free(), [rng.randint(1, 3) for _ in range(d)], rng.sample(range(d), d)
    mirror = grid(lambda i, j: (i == j) - Fraction(2 * axis[i] * axis[j], sum(u * u for u in axis)))
    return model | {
        **{"d": d, "x": free(1), "y": free(1), "A": free(), "B": free()},
        **{"V": gram(free(), 1), "P": gram(free(rng.randint(1, d)), 0), "Q": [mirror[i] for i in order]},
        "g": tuple(free(1) for _ in range(model["n"])),
        "S": grid(lambda i, j: raw[i][j] + raw[j][i]),
        "D": grid(lambda i, j: rng.randint(-2, 2) * (i == j)),
    }


def exact(model: dict) -> dict:
    """As the kernel reads it."""

    def flat(value):
        return (
            tuple(entry for row in value for entry in row) if isinstance(value, list) else (Fraction(value),)
        )

    values = {(name, ()): flat(value) for name, value in model.items() if not isinstance(value, tuple)}
    return values | {("g", (t,)): flat(member) for t, member in enumerate(model.get("g", ()), 1)}


def floats(model: dict) -> dict:
    """As the naive evaluator reads it."""

    def converted(value):
        if isinstance(value, tuple):
            return list(map(converted, value))
        if isinstance(value, list):
            rows = [list(map(converted, row)) for row in value]
            return mp.matrix(rows) if len(rows) > 1 else rows[0][0]
        return mp.mpf(value.numerator) / value.denominator

    return {name: converted(value) for name, value in model.items()}
