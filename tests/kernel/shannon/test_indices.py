"""What is shown of integers and of domains with the prover's orders, and what must not be."""

import random
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

from proofcheck.core.terms import ONE, REALS, ZERO, add, instantiate, make, mul, num
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.shannon import indices as limits
from proofcheck.kernel.shannon.indices import Indices
from proofcheck.kernel.shannon.variables import Variables
from proofcheck.kernel.storage import goal_of
from proofcheck.provers.shannon.orders import find_order
from proofcheck.source import LimitError

PREMISES = """
set S, T
set U[s] for s in S
integer n >= 1
integer k in 1..n
integer p in (0, 5)
integer q in [0, 5]
integer m
real c in [1, 2]
integer w[i] >= 1 for i in 1..n
random X
random N in 1..n
random M in 1..3
random B in {0, 1}
random V[i] in 0..i for i in 1..n
random R[i,j] in {0, 1} for i in 1..n, j in 1..i
convex function f on [0, 1]
let next[i] = i + 1 for i in 1..n
let bit[i] = B for i in 1..n
let own[i] = V[i] for i in 1..n
let ahead[i,j] = V[j] for i in 1..n, j in 1..n+1
let row[i,j] = R[i,j] for i in 1..n, j in 1..i
"""


@cache
def _goal(text, over, assume):
    return goal_of(f"{PREMISES}{assume and 'assume '}{assume}\n{text} = {text} {over and 'for'} {over}")


def read(text, over="", assume=""):
    """A scope, and a term in it. `over` opens its indices."""
    goal = _goal(text, over, assume)
    scope, indices = Indices(goal.context, find=find_order), []
    for domain in goal.statement.over:
        indices.append(scope.enter(instantiate(domain, *indices)))
    return scope, instantiate(goal.statement.lhs, *indices)


def test_what_is_evident_of_integers_is_true():
    context = goal_of("integer n > 0\ninteger k in 0..n\ninteger m\nassume m < k\n0 = 0").context
    scope, rng, evident = Indices(context, find=find_order), random.Random(0), 0
    n, k, m = (each.member for each in context.declarations.values())
    unknowns = (n, k, m, scope.enter(make("range", k, add(n, n))), ONE)
    points = product(range(1, 4), range(4), range(-4, 3), range(7), [1])
    points = [p for p in points if p[2] < p[1] <= p[0] and p[1] <= p[3] <= 2 * p[0]]
    for _ in range(300):
        weights = [rng.randint(-2, 2) for _ in unknowns]
        if scope.ordered(ZERO, add(*(mul(num(w), x) for w, x in zip(weights, unknowns, strict=True)))):
            evident += 1
            assert all(sum(w * x for w, x in zip(weights, point, strict=True)) >= 0 for point in points)
    assert evident > 20


def test_the_kernel_finds_no_order_by_itself():
    helped, term = read("ind(k <= n + 1)")
    assert helped.decide(term)
    orders = tuple(helped.orders.items())
    assert Indices(helped.context, orders=orders).decide(term)
    assert Indices(helped.context).decide(term) is None


@pytest.mark.parametrize(
    ("weights", "complaint"),
    [
        ((), "add up to {}"),
        ((((0, 0), 1),), "add up to"),
        ((((0, 0), -1), ((0, 1), 0)), "-1 times"),
        ((((0, 1), Fraction(1, 2)),), "add up to"),
        ((((0, 1), 1),), "add up to"),
        ((((0, 1), 1.0),), "1.0 times"),
        (((0, 1),), "no multiple"),
    ],
)
def test_forged_orders(weights, complaint):
    context = goal_of("integer n in 1..5\n0 = 0").context
    scope = Indices(context, find=lambda *_: weights)
    with pytest.raises(Rejected, match=complaint):
        scope.ordered(context.declarations["n"].member, num(4))


def test_an_index_does_not_show_that_its_range_has_a_member():
    context = goal_of("integer n\n0 = 0").context
    scope, n = Indices(context, find=lambda *_: bounds), context.declarations["n"].member
    age = scope.age(scope.enter(make("range", ONE, n)))
    bounds = ((age, 0), 1), ((age, 1), 1)
    with pytest.raises(Rejected, match="no multiple"):
        scope.ordered(ONE, n)


DECIDED = {
    "k <= n": True,
    "k < n": None,
    "n < k": False,
    "n <= k": None,
    "k < n + 1": True,
    "n + 1 <= k": False,
    "k = n": None,
    "n = k": None,
    "k = n + 1": False,
    "n + 1 = k": False,
    "k + 1 = 1 + k": True,
    "k != 0": True,
    "k != k": False,
    "k > 0 and n > 0": True,
    "k > 0 and n < 0": False,
    "k < 0 or n > 0": True,
    "k < 0 or n < 0": False,
    "k < 0 or n > 1": None,
    "p >= 1 and p <= 4": True,
    "p >= 2": None,
    "p <= 3": None,
    "q >= 0 and q <= 5": True,
    "q >= 1": None,
    "q <= 4": None,
    "m >= 0": None,
    "m <= 0": None,
    "c < 2 + 1": None,
    "1/2 <= 0": None,
    "N >= 1": None,
    "w[n + 1] >= 1": None,
    "2 * k * 3 = 6 * k": True,
    "0 * k * n = 0": True,
    "k * 0 = 0": True,
    "k * n <= n": None,
    "(k + 1) * (n + 1) <= n + 1": None,
    "k^2 <= 2 * k": None,
    "size(S) >= 1": True,
    "size(S) >= 2": None,
    "size(S) + n >= k + 1": True,
    "size(1..m) >= 1": None,
    "sum(0 for s in S) >= 1": None,
    "prod(1 for s in S) = size(S)": None,
    "next[k] = k + 1": True,
    "next[k + 1] = k + 2": None,
}


@pytest.mark.parametrize(("event", "truth"), DECIDED.items())
def test_events(event, truth):
    scope, term = read(f"ind({event})")
    assert scope.decide(term) is truth


@pytest.mark.parametrize(
    ("event", "over", "truth"),
    [
        ("1 <= j and j <= n", "i in 1..n, j in 1..i", True),
        ("i <= j", "i in 1..n, j in 1..i", None),
        ("i <= n", "i in 1..n if c > 1", True),
        ("i >= 0", "i in 0..c", None),
        ("i <= 3", "i in c..3", None),
        ("i <= 3", "i in {1, 3, 5}", None),
        ("size(U[s]) = size(S)", "s in S", None),
    ],
)
def test_events_at_open_indices(event, over, truth):
    scope, term = read(f"ind({event})", over)
    assert scope.decide(term) is truth


@pytest.mark.parametrize(
    ("assume", "event", "truth"),
    [
        ("m <= k", "m <= n", True),
        ("m <= k", "m < n", None),
        ("m < k", "m < n", True),
        ("m < k", "m + 1 < n", None),
        ("m >= n", "m >= k", True),
        ("m >= n", "m > k", None),
        ("m > n", "m > k", True),
        ("m > n", "m > k + 1", None),
        ("m != n", "m >= n", None),
        ("m >= n for i in 1..q", "m >= n", None),
        ("m >= c", "m >= 2", None),
    ],
)
def test_assumptions(assume, event, truth):
    scope, term = read(f"ind({event})", assume=assume)
    assert scope.decide(term) is truth
    assert scope.used == ({0} if truth else set())


@pytest.mark.parametrize(
    ("event", "over", "is_evident"),
    [
        ("k in 1..n", "", True),
        ("k + 1 in 1..n", "", False),
        ("k - 1 in 1..n", "", False),
        ("c in 1..2", "", False),
        ("N in 0..n", "", True),
        ("M in 2..3", "", False),
        ("ind(X < c) in {0, 1}", "", True),
        ("ind(X < c) in {0}", "", False),
        ("ind(X < c) in {1}", "", False),
        ("i in {1, 2, 3}", "i in {1, 3} if c > 1", True),
        ("N in 1..k", "", False),
        ("N in 1..N", "", False),
        ("X in 1..n", "", False),
        ("V[k + 1] in 0..n+1", "", False),
        ("B in {0, 1, 2}", "", True),
        ("B in {1, 0}", "", True),
        ("B in {0, 2}", "", False),
        ("N in {1, 2}", "", False),
        ("i in {0, 5}", "i in 0..5", False),
        ("1 in {0, 1}", "", True),
        ("i in 1..n", "i in 1..n if c > 1", True),
        ("i in 1..N", "i in 1..N", False),
        ("bit[N] in {0, 1}", "", True),
        ("own[N] in 0..n", "", False),
    ],
)
def test_membership(event, over, is_evident):
    scope, term = read(f"ind({event})", over)
    assert scope.within(*term.args) == is_evident


@pytest.mark.parametrize(
    ("member", "domain", "is_evident"),
    [
        ("k", "i in 1..n if i >= 1", True),
        ("k", "i in 1..n if i >= 2", False),
        ("k", "i in 1..n if i <= 0", False),
        ("n + 1", "i in 1..n if i >= 1", False),
        ("N", "i in 1..n if i >= 2", False),
    ],
)
def test_membership_under_a_condition(member, domain, is_evident):
    scope, term = read(f"({member}) * sum(1 for {domain})")
    index, count = term.args
    assert scope.within(index, count.args[0]) == is_evident


DEFINED = [
    "abs(X) + exp(c) * floor(X)",
    "sum(V[i] for i in 1..n)",
    "argmin(V[i] for i in 1..n)",
    "E[X | N]",
    "ind(X < c)",
    "own[N]",
    "ahead[N, 1]",
    "R[n, k]",
]
PERHAPS_UNDEFINED = [
    "1 / X",
    "X + log(X)",
    "ind(1 / X < c)",
    "f(c)",
    "V[m]",
    "V[N + 1]",
    "R[k, n]",
    "sum(V[i + 1] for i in 1..n)",
    "sum(1 for i in 1..c)",
    "argmin(X for i in 2..n)",
    "E[X | B = 0]",
    "H(X | B = 0)",
    "own[m]",
    "ahead[N, n + 1]",
    "row[N, 1] + row[N, N + 1]",
    "inf",
]


@pytest.mark.parametrize("text", DEFINED + PERHAPS_UNDEFINED)
def test_only_what_is_always_defined_has_values(text):
    scope, term = read(text)
    assert (scope.values(term) is not None) == (text in DEFINED)


def test_a_recursive_definition_unfolds_only_so_far():
    text = "integer n >= 1\nfor t in 1..n:\n  let x[t] = sum(x[s] for s in 1..t-1)\nx[n] = 0"
    goal = goal_of(text)
    scope, term, depth = Indices(goal.context, find=find_order), goal.statement.lhs, 0
    while (unfolded := scope.reduced(term)) is not term:
        term, depth = instantiate(unfolded.args[1], scope.enter(unfolded.args[0])), depth + 1
    assert depth == limits.MAX_DEPTH + 1
    assert scope.values(term) is None
    assert not scope.may_be_infinite(term)


def test_an_integer_has_one_spelling():
    scope, term = read("(1 + k + n - k) * (n + 3)")
    assert scope.integer(term.args[0], 2) is term.args[1]


def test_nothing_under_a_binder_is_a_variable():
    scope, term = read("sup(s * X for s in [0, 1])")
    assert Variables(scope, ()).parts(term) is None


def test_values_name_no_index_of_their_own():
    scope, term = read("own[N]")
    assert scope.values(term) is REALS


@pytest.mark.parametrize(
    ("domain", "cuts", "expected"),
    [
        ("i in 1..n", "k, 1", ["i in 1..k-1", "i in k..n"]),
        ("i in 1..n", "n + 1, n", ["i in 1..n-1", "i in {n}"]),
        ("i in 1..n", "n + 2, 0, m", ["i in 1..n"]),
        ("i in k..n+1", "n + 1, 0", ["i in k..n", "i in {n+1}"]),
        ("i in n..n+1", "0, 0", ["i in {n}", "i in {n+1}"]),
        ("i in n+1..k", "0, 0", []),
        ("i in 1..c", "1, 2", ["i in 1..c"]),
        ("i in c..9", "1, 2", ["i in c..9"]),
        ("i in 1..n if i < k", "k, 0", ["i in 1..k-1"]),
        ("i in 1..n if i < k", "0, 0", ["i in 1..n if i < k"]),
    ],
)
def test_segments(domain, cuts, expected):
    def count(text):
        return f"sum(1 for {text.replace('{', '(').replace('}', ')..0')})"

    sums = " + ".join(f"({each})" for each in [*cuts.split(", "), *map(count, [domain, *expected])])
    scope, term = read(sums)
    given = term.args[: cuts.count(",") + 1]
    whole, *parts = (each.args[0] for each in term.args[len(given) :])
    parts = [make("set", p.args[0]) if "{" in text else p for p, text in zip(parts, expected, strict=True)]
    segments = scope.segments(whole, [scope.integer(cut) for cut in given])
    assert list(map(scope.respelled, segments)) == list(map(scope.respelled, parts))


@pytest.mark.parametrize("text", ["sum(1 for i in 1..9)", "next[next[next[next[next[1]]]]]"])
def test_unfolding_has_a_limit(text, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANSIONS", 4)
    scope, term = read(text, assume="n >= 9")
    with pytest.raises(LimitError):
        scope.segments(term.args[0], ()) if term.op == "sum" else scope.reduced(term)
