from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from flint import fmpq

from proofcheck.core.elaborate import elaborate
from proofcheck.kernel.counterexample import Refutation, admits, confirm, refute
from proofcheck.models import reals
from proofcheck.models.model import Block, Model
from proofcheck.notation import parse_claim

BIT = np.array([[0], [1]])


@cache
def goal(text):
    return elaborate(parse_claim(text.replace(" ;; ", "\n"))).steps[0]


def column(*masses):
    return np.array([[fmpq(*mass)] for mass in masses], dtype=object)


def numbers(**values):
    return Model(values={(name,): np.array([value], dtype=object) for name, value in values.items()})


FAIR = Block({("X",): BIT}, column((1, 2), (1, 2)))
LINE = np.array([[[1], [0]]])
COPY = np.array([column((1,), (0,)), column((0,), (1,))])


@pytest.mark.parametrize("relation", ["=", "!=", "<=", ">=", "<", ">"])
@pytest.mark.parametrize("x", [0, 1, 2])
def test_each_relation_fails_just_where_it_should(relation, x):
    holds = {"=": x == 1, "!=": x != 1, "<=": x <= 1, ">=": x >= 1, "<": x < 1, ">": x > 1}[relation]
    assert (refute(goal(f"x {relation} 1"), numbers(x=fmpq(x))) is None) == holds


def test_a_small_model_is_confirmed_without_the_batched_evaluator(monkeypatch):
    monkeypatch.setattr("proofcheck.kernel.counterexample.Batched", None)
    claim = goal("random X ;; random Y ~ bernoulli(X / 2) ;; I(X;Y) + E[Y | X = 1] <= 1/2")
    assert refute(claim, Model(blocks=[FAIR])).enumerated


def test_a_model_with_too_many_outcomes_to_list_is_left_to_the_batched_evaluator():
    claim = goal("random X[i] ~ bernoulli(1/2) for i in 1..20 ;; E[sum(X[i] for i in 1..20)] = 10")
    found = confirm(claim, Model())
    assert (found.enumerated, found.points[0].lhs) == (False, 10)


def test_an_irrational_witness_meets_its_assumption_exactly():
    claim = goal("assume x^2 = 2 ;; x <= 1.414213562373")
    assert refute(claim, numbers(x=reals.power(fmpq(2), fmpq(1, 2))))
    assert not refute(claim, numbers(x=fmpq(14142135623731, 10**13)))


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("x <= 0", numbers(x=0.5)),
        ("x <= 0", Model(values={("x",): np.array([0.5])})),
        ("x <= 0", Model()),
        ("real x in [0, 1) ;; x <= 0", numbers(x=fmpq(1))),
        ("1 / x = 7", numbers(x=fmpq(0))),
        ("7 = 1 / x", numbers(x=fmpq(0))),
        ("x <= 0", Model(values={("x",): np.array([1, 1])})),
        ("assume sqrt(3 + 2 * sqrt(2)) > 1 + sqrt(2) ;; 0 = 1", Model()),
        ("integer n ;; 2 * n != 1", Model({("n",): Fraction(1, 2)})),
        ("integer n ;; n != n", Model()),
        ("convex function f on [0, 1] ;; f(1) <= f(0)", Model(values={("f",): LINE[:0]})),
        ("convex function f on [0, 1] ;; f(1) <= f(0)", Model(values={("f",): LINE[0]})),
        ("H(X) = 0", Model()),
        ("H(X) = 0", Model(blocks=[replace(FAIR, masses=np.array([[0.5], [0.5]]))])),
        ("H(X) = 0", Model(blocks=[replace(FAIR, masses=np.array([1]))])),
        ("H(X) = 0", Model(blocks=[replace(FAIR, values={("X",): np.array([[0], [1], [2]])})])),
        ("H(X) = 0", Model(blocks=[replace(FAIR, values={("X",): np.array([[fmpq(0)], [0.5]])})])),
        ("assume 1 / x != 7 ;; x = 1", numbers(x=fmpq(0))),
        ("random B ~ bernoulli(x) ;; x <= 1", numbers(x=fmpq(2))),
        ("integer n >= 1 ;; n >= 1", Model({("n",): 0})),
        ("set S ;; size(S) >= 1", Model({("S",): 0})),
        ("random B ~ uniform(1..0) ;; 0 = 1", Model()),
        ("set S ;; random X in S ;; H(X) <= log(size(S))", Model({("S",): 1}, blocks=[FAIR])),
        ("Pr(X >= 0) = 1", Model(blocks=[replace(FAIR, masses=column((1, 2), (1, 3)))])),
        ("E[X] <= 1", Model(blocks=[replace(FAIR, masses=column((-1,), (2,)))])),
        ("H(X) = 0", Model(blocks=[FAIR, FAIR])),
        ("H(X) = 0", Model(blocks=[Block({("X",): BIT}, COPY, (("X",),))])),
        ("random X ~ bernoulli(0) ;; H(X) = 0", Model(blocks=[FAIR])),
        (
            "assume independent(X, Y) ;; I(X;Y) = 0",
            Model(blocks=[FAIR, Block({("Y",): BIT}, COPY, (("X",),))]),
        ),
    ],
)
def test_a_model_that_breaks_a_rule_shows_nothing(text, model):
    assert not admits(goal(text), model)
    assert not refute(goal(text), model)


def test_only_a_later_variable_may_depend_on_a_draw():
    model = Model(blocks=[Block({("X",): BIT}, COPY, (("B",),))])
    assert refute(goal("random B ~ bernoulli(1/2) ;; random X ;; I(X;B) = 0"), model)
    assert not refute(goal("random X ;; random B ~ bernoulli(1/2) ;; I(X;B) = 0"), model)


def test_an_impossible_outcome_is_no_counterexample():
    claim = goal("random X ;; X <= 0")
    assert refute(claim, Model(blocks=[FAIR])).point.lhs == 1
    assert not refute(claim, Model(blocks=[replace(FAIR, masses=column((1,), (0,)))]))


@pytest.mark.parametrize(
    ("relation", "refuted"), [("<= 0.38", True), (">= 0.3849", False), (">= 0.45", True)]
)
def test_a_sup_is_refuted_only_by_a_certified_bound(relation, refuted):
    assert bool(refute(goal(f"sup(x * (1 - x^2) for x in [0, 1]) {relation}"), Model())) == refuted


def test_nothing_else_makes_a_refutation():
    with pytest.raises(TypeError):
        Refutation(goal("0 = 0"), Model(), [], True, object(), None)


def test_a_block_has_a_law_for_each_outcome_of_its_parent():
    child = Block({("X",): BIT}, np.array([*COPY, FAIR.masses]), (("B",),))
    assert refute(goal("random B ~ uniform(1..3) ;; random X ;; I(X;B) = 0"), Model(blocks=[child]))


def test_a_variable_depends_on_whatever_its_parents_do():
    draws = "random A ~ bernoulli(1/2) ;; random X ;; random B ~ bernoulli(1/2) ;; random Y"
    through = [Block({("Y",): BIT}, COPY, (("B",),)), Block({("X",): BIT}, COPY, (("Y",),))]
    both = [Block({("Y",): BIT}, FAIR.masses), Block({("X",): BIT}, np.array([COPY, COPY]), (("A",), ("B",)))]
    for blocks in through, both:
        assert not refute(goal(f"{draws} ;; I(X;B) = 0"), Model(blocks=blocks))


@pytest.mark.parametrize(("variable", "draw", "may_depend"), [(2, 1, True), (1, 1, False), (1, 2, False)])
def test_in_a_loop_a_variable_may_depend_on_earlier_rounds(variable, draw, may_depend):
    loop = "for t in 1..2: ;;   random X[t] ;;   random B[t] ~ bernoulli(1/2)"
    blocks = [
        Block({("X", variable): BIT}, COPY, (("B", draw),)),
        Block({("X", 3 - variable): BIT}, FAIR.masses),
    ]
    assert (
        bool(refute(goal(f"{loop} ;; I(X[{variable}]; B[{draw}]) = 0"), Model(blocks=blocks))) == may_depend
    )


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("set S ;; size(S) > 1", Model({("S",): 1})),
        ("integer n ;; let m = n ;; m >= 0", Model({("n",): -1})),
        ("convex function f on [0, 1] ;; f(1) <= f(0)", Model(values={("f",): LINE})),
    ],
)
def test_each_kind_of_name_takes_its_value_from_the_model(text, model):
    assert refute(goal(text), model)


def test_one_outcome_that_defines_both_sides_is_enough():
    assert admits(goal("random X ;; 1 / X >= 0"), Model(blocks=[FAIR]))
