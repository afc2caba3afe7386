"""The meaning of each built-in quantity, written once as its unfolding into core terms. Logs are natural."""

from collections.abc import Callable, Sequence
from itertools import combinations

from proofcheck.core.terms import (
    ERROR,
    HALF,
    INFINITY,
    NOTHING,
    ONE,
    ZERO,
    Term,
    add,
    bind,
    conjunction,
    div,
    interval,
    make,
    mul,
    neg,
    num,
    sub,
)

Variables = tuple[Term, ...]
BIT = make("set", ZERO, ONE)


def together(variables: Variables) -> Term:
    return variables[0] if len(variables) == 1 else Term("tuple", variables)


def log(x: Term) -> Term:
    return make("log", x)


def sqrt(x: Term) -> Term:
    return make("pow", x, HALF)


def square(x: Term) -> Term:
    return make("pow", x, num(2))


def size(domain: Term) -> Term:
    return make("sum", domain, ONE)


def factorial(n: Term) -> Term:
    return make("if", make("le", ZERO, n), bind("prod", make("range", ONE, n), lambda i: i), ERROR)


def binomial(n: Term, k: Term) -> Term:
    product = bind("prod", make("range", ONE, k), lambda i: div(add(n, neg(k), i), i))
    return make("if", make("le", ZERO, k), product, ZERO)


def expectation(x: Term, given: Variables, event: Term) -> Term:
    return make("expect", x, together(given), event)


def deviation(x: Term, given: Variables, event: Term) -> Term:
    return sub(x, expectation(x, given, event))


def variance(x: Term, given: Variables, event: Term) -> Term:
    return expectation(square(deviation(x, given, event)), given, event)


def covariance(x: Term, y: Term, given: Variables, event: Term) -> Term:
    return expectation(mul(deviation(x, given, event), deviation(y, given, event)), given, event)


def information(groups: Sequence[Variables], given: Variables, event: Term) -> Term:
    """H(X | given) of one group, I(X; Y | given) of two, and so on by inclusion and exclusion."""
    if len(groups) == 1 and not given:
        return make("entropy", together(groups[0]), event)
    terms = []
    for count in range(1, len(groups) + 1):
        for chosen in combinations(groups, count):
            entropy = make("entropy", together(sum(chosen, ()) + given), event)
            terms.append(entropy if count % 2 else neg(entropy))
    if together(given) is not NOTHING:
        terms.append(neg(make("entropy", together(given), event)))
    return add(*terms)


def dependence(variables: Term, given: Variables, event: Term) -> Term:
    """The total correlation of a tuple's members, which is zero just when they are independent."""

    def entropies(part: Term) -> Term:
        return information([(part,)], given, event)

    def total(part: Term) -> Term:
        if part.op == "each":
            return make("sum", part.args[0], total(part.args[1]))
        return entropies(part)

    parts = add(*map(entropies, variables.args)) if variables.op == "tuple" else total(variables)
    return sub(parts, entropies(variables))


def surprisal(p: Term) -> Term:
    """One outcome's share of an entropy."""
    return neg(mul(p, log(p)))


def divergence(p: Term, q: Term) -> Term:
    """One outcome's share of KL(P || Q)."""
    escapes = conjunction(make("lt", ZERO, p), make("eq", q, ZERO))
    return make("if", escapes, INFINITY, mul(p, log(div(p, q))))


def bernoulli(p: Term, outcome: Term) -> Term:
    mass = make("if", make("eq", outcome, ONE), p, sub(ONE, p))
    if p.op == "num" and 0 <= p.value <= 1:
        return mass
    return make("if", make("in", p, interval(ZERO, ONE)), mass, ERROR)


# Functions of numbers. Those in IN_BASE are divided by the log of the claim's base.
FUNCTIONS: dict[str, Callable[..., Term]] = {
    "neg": neg,
    "+": add,
    "*": mul,
    "/": div,
    "^": lambda x, y: make("pow", x, y),
    "ln": log,
    "log": log,
    "log2": lambda x: div(log(x), log(num(2))),
    "log10": lambda x: div(log(x), log(num(10))),
    "exp": lambda x: make("exp", x),
    "sqrt": sqrt,
    "abs": lambda x: make("abs", x),
    "floor": lambda x: make("floor", x),
    "ceil": lambda x: neg(make("floor", neg(x))),
    "factorial": factorial,
    "binomial": binomial,
    "hb": lambda p: add(surprisal(p), surprisal(sub(ONE, p))),
}
IN_BASE = frozenset({"log", "hb", "H", "I", "KL"})
CONSTANTS = {"e": make("exp", ONE), "pi": make("pi"), "inf": INFINITY}
