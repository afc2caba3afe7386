"""Which terms a certificate may hold."""

from fractions import Fraction

import pytest

from proofcheck.core.terms import (
    INFINITY,
    NOTHING,
    ONE,
    REALS,
    ZERO,
    Symbol,
    Term,
    bound,
    interval,
    make,
    neg,
    num,
)
from proofcheck.kernel.derivation.formulas import OUTCOMES, is_finite, variable
from proofcheck.kernel.derivation.grammar import is_core, is_well_formed
from tests.kernel.derivation.rows import goal_of

X, Y, S = (Term("name", (), Symbol(name)) for name in "xyS")
RANGE, EVENT = make("range", ONE, X), make("le", X, Y)
SUP = make("sup", REALS, bound(0))


@pytest.mark.parametrize(
    "term",
    [
        make("add", X, Y, num(Fraction(1, 2))),
        make("if", EVENT, make("pi"), make("log", X)),
        make("in", X, interval(neg(INFINITY), Y, "(]")),
        make("in", X, make("union", RANGE, make("set", ZERO, ONE))),
        make("sum", make("filter", RANGE, EVENT), variable(RANGE, 1)),
        make("sup", make("functions", S, REALS), make("call", bound(0), X)),
        Term("bounded", (SUP,), 1),
    ],
    ids=str,
)
def test_a_well_formed_term(term):
    assert is_well_formed(term)


@pytest.mark.parametrize(
    "term",
    [
        make("cos", X),
        make("log", X, Y),
        make("exp", make("log")),
        Term("num", (), "1"),
        Term("log", (X,), 1),
        neg(INFINITY),
        make("range", ONE, INFINITY),
        interval(make("log"), ONE),
        Term("interval", (X, Y), "]["),
        make("set", X, Y),
        make("set", ONE, X),
        make("set", ONE, ONE),
        Term("bounded", (X,), 1),
        make("eq", X, RANGE),
        make("eq", RANGE, X),
        make("in", RANGE, S),
        make("sum", S, RANGE),
    ],
    ids=str,
)
def test_an_ill_formed_term(term):
    assert not is_well_formed(term)


@pytest.mark.parametrize(
    ("domain", "finite"),
    [
        (make("filter", RANGE, EVENT), True),
        (make("filter", REALS, EVENT), False),
        (make("union", S, RANGE), True),
        (make("union", S, REALS), False),
        (make("image", make("each", make("filter", OUTCOMES, EVENT), X)), True),
        (make("image", make("each", make("filter", REALS, EVENT), X)), False),
        (make("image", make("each", S, X)), False),
    ],
    ids=str,
)
def test_which_domains_are_finite(domain, finite):
    assert is_finite(domain) == finite


PREMISES = "real x; random X; let u = x; let U = X; real w[i] for i in 1..2; convex function f on [0, 1]"


def named(name, *indices, random=False):
    return Term("name", indices, Symbol(name, random))


@pytest.mark.parametrize(
    ("core", "other"),
    [
        (X, Y),
        (named("X", random=True), named("X")),
        (named("A", random=True), named("A")),
        (named("u"), named("u", random=True)),
        (named("U", random=True), named("U")),
        (named("w", ONE), named("w")),
        (named("f", X), named("f")),
        (make("abs", X), make("nonzero", X)),
        (make("if", EVENT, X, X), make("if", X, EVENT, EVENT)),
        (make("if", ZERO, X, X), make("if", num(2), X, X)),
        (make("expect", X, NOTHING, ONE), make("expect", ONE, ONE, X)),
        (make("filter", S, EVENT), make("filter", S, X)),
        (make("and", EVENT, EVENT), make("and", EVENT, X)),
    ],
    ids=str,
)
def test_an_imported_statement_holds_only_what_the_elaborator_makes(core, other):
    context = goal_of(f"{PREMISES}; random A ~ bernoulli(1/2); 0 <= 1").context
    assert is_core(context, core)
    assert not is_core(context, other)
