import re
from pathlib import Path

import pytest

import proofcheck
from proofcheck.notation import parse_claim

MISTAKES = Path(__file__).parents[1] / "cases" / "mistakes"
ONE_ROUND = """
set Actions, Params
random theta in Params
random L[a] in [0,1] for a in Actions
let Astar = argmin(E[L[a] | theta] for a in Actions)
let q = law(Astar)
let M[a,b] = sqrt(q[a] * q[b]) * (E[L[a] | Astar = b] - E[L[a]]) for a, b in Actions
"""


def repairs(claim, assume=()):
    result = proofcheck.check(claim, assume, repairs=True)
    return next(step.repairs for step in result.steps if step.verdict == "refuted")


def patched(repair):
    text = repair.span.source.text
    assert repair.span.text == repair.old
    return text[: repair.span.start] + repair.new + text[repair.span.end :]


@pytest.mark.parametrize(
    ("kind", "wrong", "right"),
    [
        ("sign", "I(X;Y) = H(X) + H(X|Y)", "I(X;Y) = H(X) - H(X|Y)"),
        ("relation", "H(X|Y) >= H(X)", "H(X|Y) <= H(X)"),
        ("condition", "H(X,Y) = H(X) + H(Y)", "H(X,Y) = H(X) + H(Y | X)"),
        ("constant", "(a+b)^3 = a^3 + 2 a^2 b + 3 a b^2 + b^3", "(a+b)^3 = a^3 + 3 a^2 b + 3 a b^2 + b^3"),
        ("constant", "KL(P||Q) >= 3 TV(P,Q)^2", "KL(P||Q) >= 2 TV(P,Q)^2"),
        ("exponent", "real c\nrandom X\nVar[c*X] = c * Var[X]", "real c\nrandom X\nVar[c*X] = c^2 * Var[X]"),
        ("exponent", "(a+b)^2 = a^2 + 2 a b + b", "(a+b)^2 = a^2 + 2 a b + b^2"),
        ("ratio", "real a, b > 0\nlog(b) - log(a) = log(a/b)", "real a, b > 0\nlog(b) - log(a) = log(b/a)"),
        ("log base", "real x > 0\nlog2(x) <= x - 1", "real x > 0\nln(x) <= x - 1"),
        ("operator", "(a + b - abs(a-b))/2 = max(a,b)", "(a + b - abs(a-b))/2 = min(a,b)"),
    ],
)
def test_the_first_repair_is_the_right_one(kind, wrong, right):
    first = repairs(wrong)[0]
    assert parse_claim(patched(first)).steps == parse_claim(right).steps
    assert first.kind == kind
    assert first.verdict in ("proved", "tested")


def test_the_wrong_index_of_the_lecture():
    wrong = "sum(q[a] * q[b] * (E[L[a] | Astar = a] - E[L[a]])^2 for a, b in Actions) = frobenius(M)^2"
    first = repairs(ONE_ROUND + wrong)[0]
    assert (first.kind, patched(first)) == ("index", ONE_ROUND + wrong.replace("Astar = a", "Astar = b"))


def test_inf_for_sup():
    wrong = "TV(P, Q) = inf(abs(sum((P[x] - Q[x]) * f(x) for x in S)) for f: S -> [0,1])"
    first = repairs(wrong, ["set S", "distribution P, Q on S"])[0]
    assert (first.old, first.new) == ("inf", "sup")


def test_the_neighbours_decide_which_side_holds_the_slip():
    alone = repairs("H(Y|X) = H(X,Y) - H(Y)")[0]
    chained = repairs("H(X) - I(X;Y) = H(Y|X) = H(X,Y) - H(Y)")[0]
    assert alone.reading == "H(Y | X) = H(X, Y) - H(X)"
    assert chained.reading == "H(X) - I(X; Y) = H(X | Y)"


def test_a_markov_chain_in_the_wrong_order():
    assert "assume X -> Y -> Z" in [each.reading for each in repairs("I(X;Z|Y) = 0", ["Y -> X -> Z"])]


def test_the_base():
    assert repairs("hb(1/2) + hb(1/2) = 2")[0].reading == "base 2"


def test_an_edit_that_makes_a_step_trivial_or_undefined_is_no_repair():
    offered = [each.reading for each in repairs("I(X;Y|Z) <= I(X;Y)") + repairs("KL(P||Q) = KL(Q||P)")]
    assert not any("-I" in each or "sqrt" in each for each in offered)
    assert all(
        len(set(parse_claim(each).steps[0].formula.args)) == 2 for each in offered if "assume" not in each
    )


def readings(path):
    """With the conditions after each bar in one order."""
    steps = [step for claim in proofcheck.check_files(path).claims for step in claim.steps]
    return [re.sub(r"(?<=\| )[^()]+", lambda bar: str(sorted(bar[0].split(", "))), s.reading) for s in steps]


@pytest.mark.parametrize("wrong", sorted(MISTAKES.glob("*.wrong.*")), ids=lambda path: path.stem)
def test_the_first_quick_fix_turns_wrong_notes_into_the_right_ones(wrong, tmp_path):
    right = wrong.with_name(wrong.name.replace(".wrong.", ".right."))
    steps = [step for claim in proofcheck.check_files(wrong).claims for step in claim.steps]
    first = next(step.repairs[0] for step in steps if step.counterexample)
    if first.reading.startswith("assume"):
        assert first.new.replace("->", r"\to") in right.read_text()
        return
    (mended := tmp_path / wrong.name).write_text(patched(first))
    assert readings(mended) == readings(right)


def test_a_tested_repair_withstands_a_check():
    """Starting the sum at 2 is false too, but a short search does not show it."""
    premises = [
        "integer n >= 1",
        "real p in [0, 1]",
        "real t in [0, 1]",
        "random X[i] ~ bernoulli(p) for i in 1..n",
    ]
    found = repairs("Pr(sum(X[i] for i in 1..n) >= n * (p + t)) <= exp(-3 * n * t^2)", premises)
    assert found
    assert all(proofcheck.check(repair.reading, premises).verdict != "refuted" for repair in found)


def mended(text):
    return patched(repairs(text)[0])


@pytest.mark.parametrize(
    "text",
    [
        "real a, b, s\nrandom X in [a, b]\nlog(E[exp(s * (X - E[X]))]) <= s^2 * (b - a)^2 / «16¦8»",
        "real a, b\nrandom X in [a, b]\nVar[X] <= (b - a)^2 / «12¦4»",
        "H(X,Y) <= H(X) + «0.99 * ¦»H(Y)",
        "KL(P||Q) >= «8¦2» * TV(P,Q)^2",
        "integer n >= 1\nsum(i^3 for i in 1..n) = n^2 * (n + 1)^2 / «7¦4»",
        "real u >= 0\n(1 + u) * log(1 + u) - u >= u^2 / (2 + «¦2 * »u / 3)",
        "set S\nreal x[i] for i in S\nsum(x[i] for i in S)^2 <= «¦size(S) * »sum(x[i]^2 for i in S)",
        "real x, g, s\nlet y = x «+¦-» s * g\ny^2 = x^2 - 2 * s * g * x + s^2 * g^2 <= (x - s * g)^2",
        "real D > 0\ninteger T >= 1\nlet s = D / «T¦sqrt(T)»\nD^2 / s + s * T = 2 * D * sqrt(T)",
        "real a, b > 0\nassume a «>=¦<=» b\na / (a + b) <= 1 / 2 <= b / (a + b)",
        "«concave¦convex» function f on [0, 1]\n2 * f(1/2) <= f(0) + f(1) <= 2 * (f(0) + f(1) - f(1/2))",
        "real t > 0\nrandom X«¦ in [0, inf)»\nPr(X >= t) <= E[X] / t",
        "assume V -> X -> «(Y, Z)¦Y -> Z»\nI(V;Y) - I(V;Z) = I(V;Y|Z) <= I(X;Y|Z) = I(X;Y) - I(X;Z)",
        "integer n >= 1\nrandom X[1..n]\nH(X[1..n]) = sum(H(X[i]«¦ | X[1..i - 1]») for i in 1..n)",
    ],
)
def test_constants_factors_and_premises_are_mended_in_place(text):
    assert mended(re.sub("«(.*)¦(.*)»", r"\1", text)) == re.sub("«(.*)¦(.*)»", r"\2", text)


@pytest.mark.parametrize(
    ("wrong", "trivial"),
    [
        ("TV(P, Q) <= sqrt(1 - exp(-KL(P || Q) / 2))", "1 + exp"),
        ("real s\nrandom X in [0, 1]\nlog(E[exp(s * (X - E[X]))]) <= s^2 / 16", "exp(E["),
        ("real x\nx <= x^2", "x^2 / 2 <="),
        ("integer n >= 1\nrandom X[1..n]\nsum(H(X[i]) for i in 1..n) = n * H(X[1])", "sum(H(X[1])"),
    ],
)
def test_no_repair_holds_by_saying_nothing(wrong, trivial):
    assert not any(trivial in repair.reading for repair in repairs(wrong))
