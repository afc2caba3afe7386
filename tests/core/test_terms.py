import pickle

from proofcheck.core.terms import (
    NOTHING,
    ONE,
    TRUE,
    Symbol,
    Term,
    abstract,
    add,
    bind,
    fresh,
    instantiate,
    make,
)

S, X, Y = (
    Term("name", (), Symbol("S")),
    Term("name", (), Symbol("X", True)),
    Term("name", (), Symbol("Y", True)),
)


def test_terms_that_differ_only_in_bound_names_are_one_object():
    assert bind("sum", S, lambda i: add(i, ONE)) is bind("sum", S, lambda j: add(j, ONE))
    assert pickle.loads(pickle.dumps(add(X, ONE))) is add(X, ONE)


def test_instantiating_undoes_abstracting_under_other_binders():
    i, j = fresh(), fresh()
    term = bind("sum", make("range", ONE, i), lambda k: add(i, j, k))
    body = abstract(term, i, j)
    assert (body.loose, body.open) == (0b11, False)
    assert instantiate(body, i, j) is term
    assert instantiate(body, j, i) is not term


def test_an_average_is_random_only_through_what_it_is_given():
    assert not make("expect", X, NOTHING, make("eq", Y, ONE)).random
    assert make("expect", X, Y, TRUE).random
    assert not make("entropy", X, TRUE).random


def test_a_random_index_is_not_captured_by_an_average():
    y = fresh()
    body = abstract(make("entropy", X, make("eq", Y, y)), y)
    assert instantiate(body, Y) is make("at", Y, body)
    assert instantiate(abstract(add(y, ONE), y), Y) is add(Y, ONE)
