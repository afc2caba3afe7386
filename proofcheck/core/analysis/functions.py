"""The one table of functions of numbers. A primitive says here all that its consumers need to know of it.

Every other function is written in terms of the primitives, and then needs nothing more.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from proofcheck.core.analysis.terms import (
    HALF,
    INFINITY,
    ONE,
    PI,
    Term,
    bind,
    call,
    dimension,
    guard,
    num,
    unit,
    variable,
    when,
)

exp, log, absolute, positive, gamma = (partial(call, op) for op in ("exp", "log", "abs", "positive", "Gamma"))


class Primitive(NamedTuple):
    slope: Callable[[Term], Term] | None  # its derivative
    ball: str  # the method of FLINT's balls that computes it, or else its own name
    floats: str = ""  # numpy's function, if it has one
    smooth: bool = True  # wherever it is defined
    needs_positive: bool = False  # of its argument, to be defined


PRIMITIVES = {
    "exp": Primitive(exp, "exp", "exp"),
    "log": Primitive(lambda x: 1 / x, "log", "log", needs_positive=True),
    "sin": Primitive(lambda x: call("cos", x), "sin", "sin"),
    "cos": Primitive(lambda x: -call("sin", x), "cos", "cos"),
    "arctan": Primitive(lambda x: 1 / (1 + x**2), "atan", "arctan"),
    "Phi": Primitive(lambda x: bell(x), "Phi"),
    "Gamma": Primitive(lambda x: gamma(x) * call("digamma", x), "gamma", needs_positive=True),
    "digamma": Primitive(lambda x: call("trigamma", x), "digamma", needs_positive=True),
    "trigamma": Primitive(None, "trigamma", needs_positive=True),
    "abs": Primitive(lambda x: guard("regular", x, sign(x)), "abs", "abs", smooth=False),
    "positive": Primitive(lambda x: guard("regular", x, num(0)), "positive", smooth=False),
    "floor": Primitive(None, "floor", "floor", smooth=False),
}


def sqrt(x: Term) -> Term:
    return x**HALF


def sign(x: Term) -> Term:
    return positive(x) - positive(-x)


def bell(x: Term) -> Term:
    """The standard normal density."""
    return exp(-(x**2) / 2) / sqrt(2 * PI)


def greater(x: Term, y: Term) -> Term:
    return (x + y + absolute(x - y)) / 2


def entrywise_norm(x: Term, p: Term) -> Term:
    i, size = variable(), x.shape[0]
    entry = absolute(unit(i, size).T * x)
    if p is INFINITY:
        return bind("greatest", i, entry, ONE, dimension(size))
    return bind("sum", i, entry**p, ONE, dimension(size)) ** (1 / p)


def factorial(n: Term) -> Term:
    return when(n, Term("whole", (n, gamma(n + 1))))


def binomial(n: Term, k: Term) -> Term:
    """Of whole numbers."""
    inside = (1 - positive(-k)) * (1 - positive(k - n))
    return when(n, guard("only", inside, factorial(n) / (factorial(k) * factorial(n - k))))


def _gamma(x: Term) -> Term:
    """By reflection below 0."""
    reflected = PI / (call("sin", PI * x) * gamma(1 - x))
    return guard("only", positive(x), gamma(x)) + guard("only", 1 - positive(x), reflected)


FUNCTIONS: dict[str, Callable[..., Term]] = {
    **{op: partial(call, op) for op in ("exp", "log", "sin", "cos", "arctan", "Phi", "digamma", "floor")},
    "ln": log,
    "log2": lambda x: log(x) / log(num(2)),
    "log10": lambda x: log(x) / log(num(10)),
    "sqrt": sqrt,
    "ceil": lambda x: -call("floor", -x),
    "factorial": factorial,
    "binomial": binomial,
    "hb": lambda p: when(p * (1 - p), -(p * log(p)) - (1 - p) * log(1 - p)),
    "tan": lambda x: call("sin", x) / call("cos", x),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: 1 - 2 / (1 + exp(2 * x)),
    "sign": sign,
    "erf": lambda x: 2 * call("Phi", sqrt(num(2)) * x) - 1,
    "Gamma": _gamma,
}
