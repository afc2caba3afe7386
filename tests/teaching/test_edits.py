import pytest

from proofcheck.notation import parse_claim, to_text
from proofcheck.teaching.edits import applied, edits


def formula(text, assume=()):
    return parse_claim(text, assume).steps[0].formula


def edited(text, assume=()):
    return {edit.formula: edit.kind for edit in edits(parse_claim(text, assume), 0)}


INVERSES = [
    ("sign", "H(X|Y) = H(X,Y) + H(Y)", "H(X|Y) = H(X,Y) - H(Y)"),
    ("ratio", "log(a/b) <= c", "log(b/a) <= c"),
    ("ratio", "a * t <= c", "a / t <= c"),
    ("order", "KL(P || Q) >= 0", "KL(Q || P) >= 0"),
    ("order", "H(X|Y) >= 0", "H(Y|X) >= 0"),
    ("index", "sum(w[a] for a, b in S) = 1", "sum(w[b] for a, b in S) = 1"),
    ("index", "sum(H(X[1..i]) for i in 1..n) >= 0", "sum(H(X[1..i-1]) for i in 1..n) >= 0"),
    ("variable", "H(X,Y) >= H(X)", "H(X,Y) >= H(Y)"),
    ("condition", "I(X;Y) <= H(X|Z)", "I(X;Y|Z) <= H(X|Z)"),
    ("condition", "Pr(X = x) <= Pr(Y = y)", "Pr(X = x | Y = y) <= Pr(Y = y)"),
    ("relation", "a <= b", "a >= b"),
    ("relation", "Pr(X = Y) <= 1", "Pr(X != Y) <= 1"),
    ("constant", "a <= 2 * b", "a <= b"),
    ("constant", "a <= b / 8", "a <= b / 4"),
    ("exponent", "a <= b / t", "a <= b / t^2"),
    ("operator", "min(a, b) <= a", "max(a, b) <= a"),
    ("operator", "E[X^2] >= 0", "E[X]^2 >= 0"),
    ("log base", "ln(x) <= x", "log2(x) <= x"),
]


@pytest.mark.parametrize(("kind", "one", "other"), INVERSES)
def test_an_edit_and_its_inverse(kind, one, other):
    assert edited(one)[formula(other)] == kind
    assert edited(other)[formula(one)] == kind


@pytest.mark.parametrize("text", [one for _, one, _ in INVERSES])
def test_every_edit_prints_as_text_that_reads_back(text):
    for edit in edits(parse_claim(text), 0):
        printed = to_text(edit.formula)
        assert to_text(formula(printed)) == printed


def test_a_bound_name_never_leaves_its_binder():
    found = edited("sum(Pr(X = x) for x in S) >= Pr(Y = 0)")
    assert formula("sum(Pr(X = x | Y = 0) for x in S) >= Pr(Y = 0)") in found
    assert formula("sum(Pr(X = x) for x in S) >= Pr(Y = 0 | X = x)") not in found


def test_names_of_different_sorts_are_not_confused():
    found = edited("E[c * X] >= E[Y]", ["real c", "random X, Y"])
    assert formula("E[c * Y] >= E[Y]") in found
    assert formula("E[X * X] >= E[Y]") not in found


def test_neighbours_share_an_edited_side():
    claim = applied(parse_claim("a = b <= c < d"), 1, formula("-b <= 2*c"))
    assert claim.steps == parse_claim("a = -b <= 2*c < d").steps


def test_the_edits_grow_no_faster_than_the_formula_and_stop_at_a_limit():
    counts = [len(edited("0 = " + " + ".join(f"H(X{i})" for i in range(n)))) for n in (20, 80, 200)]
    assert 0 < counts[1] < 4.5 * counts[0]
    assert counts[2] == 0
