"""Printing a tree and reading it back gives the same tree."""

import random
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from proofcheck.notation import parse_claim, parse_claims, parse_expression, read_source, to_text
from proofcheck.notation.spelling import ARITY, BINDERS, CONDITIONAL, RELATIONS
from proofcheck.notation.tree import Call, Comprehension, Generator, Index, Name, Number

ROOT = Path(__file__).parents[2]
NAMES = ["x", "X1", "a'", "theta", "Astar", "inf", "E", "size_of"]
COUNTS = {
    **{operator: (count,) for operator, count in ARITY.items()},
    **dict.fromkeys(["+", "*", "and", "or", "I", "min"], (2, 3)),
    **dict.fromkeys(["/", "^", "..", "[]", "[)", "(]", *RELATIONS], (2,)),
    **dict.fromkeys(["neg", "not"], (1,)),
    **dict.fromkeys(["H", "Pr", "law", "ind", "independent"], (1, 2)),
    "tuple": (0, 1, 2),
}
OPERATORS = sorted(COUNTS) + ["+", "*", "/", "^", "neg"] * 5


def random_tree(rng, depth):
    def trees(count):
        return tuple(random_tree(rng, depth - 1) for _ in range(count))

    def generator():
        domain = rng.choice([Name("S"), Call(rng.choice(["..", "()", "[]"]), trees(2))])
        domain = rng.choice([domain, domain, Call("functions", (Name("S"), domain))])
        return Generator(rng.choice("ijk"), domain, rng.choice([None, *trees(1)]))

    kind = rng.randrange(10) if depth else rng.randrange(2)
    if kind == 0:
        return Number(Fraction(rng.randrange(2000), 10 ** rng.choice([0, 0, 1, 3, 12])))
    if kind == 1:
        return Name(rng.choice(NAMES))
    if kind == 2:
        return Index(rng.choice([Name("f"), Name("p"), Index(Name("W"), trees(1))]), trees(rng.randint(1, 2)))
    if kind == 3:
        family = Comprehension(*trees(1), tuple(generator() for _ in range(rng.randint(1, 2))))
        return rng.choice([family, Call(rng.choice(sorted(BINDERS)), (family,))])
    operator = rng.choice(OPERATORS)
    return Call(
        operator, trees(rng.choice(COUNTS[operator])), trees(rng.randrange(3) * (operator in CONDITIONAL))
    )


def test_random_expressions():
    for seed in range(2000):
        tree = random_tree(random.Random(seed), 3)
        assert parse_expression(to_text(tree)) == tree, to_text(tree)


@pytest.mark.parametrize(
    "path",
    sorted(
        [
            *ROOT.glob("tests/cases/claims/*.claims"),
            *ROOT.glob("tests/cases/mathematics/*.claims"),
            *ROOT.glob("properties/[0-9]*.claims"),
        ]
    ),
    ids=lambda path: path.name,
)
def test_whole_claims(path):
    claims = parse_claims(read_source(path)).claims
    assert claims
    for claim in claims:
        steps = tuple(replace(step, cites=()) for step in claim.steps)
        assert parse_claim(to_text(claim)) == replace(claim, using=None, steps=steps)
