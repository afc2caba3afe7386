"""Guesses antiderivatives and antidifferences: the commonest by rule, and the rest by sympy."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache, reduce
from inspect import CO_GENERATOR
from itertools import count
from math import comb
from types import FrameType
from typing import Any

from proofcheck.core.analysis.derivatives import directional
from proofcheck.core.analysis.functions import FUNCTIONS, PRIMITIVES, exp, log, sqrt
from proofcheck.core.analysis.terms import (
    ONE,
    PI,
    ZERO,
    Term,
    add,
    bind,
    call,
    mul,
    num,
    opened,
    subterms,
    variable,
)
from proofcheck.kernel.analysis.integrals import anatomy
from proofcheck.kernel.analysis.polynomials import Monomial, Rational, product, read

MAX_NODES = 40  # of what sympy is asked
MAX_CALLS = 1_500_000  # and returns, of functions in sympy, for one guess
MAX_FUNCTIONS = 3  # among those nodes
MAX_DEGREE = 8


@lru_cache(maxsize=1024)
def primitive(total: Term) -> Term | None:
    """A binder of the same kind, whose body is the guess."""
    x = variable()
    body = read(opened(total, x))
    rule = _antiderivative if total.op == "integral" else _antidifference
    parts, rest = list[Term](), list[Term]()
    for monomial, weight in body.split(x.value):
        found = rule(monomial, x)
        (parts if found else rest).append(weight.term * (found or product(monomial).term))
    if rest:
        found = _by_sympy(total.op, add(*rest), x)
        if found is None:
            return None
        parts.append(found)
    return bind(total.op, x, add(*parts), ZERO, ZERO)


def _antiderivative(monomial: Monomial, x: Term) -> Term | None:
    n, rates, others = anatomy(monomial, x)
    logs = others.pop(log(x), 0)
    if not others and rates.keys() <= {log(x)} and logs in range(MAX_DEGREE):
        a = rates.get(log(x), ZERO) + num(n) + 1
        if a is ZERO:
            return log(x if logs else call("abs", x)) ** (logs + 1) / num(logs + 1)
        return reduce(lambda f, k: (x**a * log(x) ** k - k * f) / a, range(1, int(logs) + 1), x**a / a)
    if logs or n not in range(MAX_DEGREE):
        return None
    if not others and rates.keys() == {x}:
        c = rates[x]
        return reduce(lambda f, k: (x**k * exp(c * x) - k * f) / c, range(1, int(n) + 1), exp(c * x) / c)
    if not others and x**2 in rates and rates.keys() <= {x, x**2}:
        a, b = -rates[x**2], rates.get(x, ZERO)
        found = [ZERO, sqrt(PI / a) * exp(b**2 / (4 * a)) * call("Phi", sqrt(2 * a) * (x - b / (2 * a)))]
        for k in range(int(n)):
            found.append((b * found[-1] + k * found[-2] - x**k * exp(b * x - a * x**2)) / (2 * a))
        return found[-1]
    return _by_parts(int(n), others, x) if not rates else None


def _by_parts(n: int, others: dict[Term, Rational], x: Term) -> Term | None:
    """Of x^n times one function of a linear argument, whose repeated antiderivatives are known."""
    (atom, e), *rest = others.items()
    if rest or not atom.args or atom.args[0].shape != (1, 1):
        return None
    u = atom.args[0]
    slope = dict(read(u).split(x.value))
    rate = slope.pop(frozenset({(x, 1)}), None)
    if rate is None or slope.keys() - {frozenset()}:
        return None
    found, factor = [], x**n if n else ONE
    for k in range(1, n + 2):
        if atom.op == "apply" and e == 1 and atom.value[1] >= k:
            repeated = Term("apply", (u,), (atom.value[0], atom.value[1] - k))
        elif atom.op in ("sin", "cos") and e == 1:
            repeated = call(atom.op, u - k * PI / 2)
        elif atom.op == "group" and all(e + j for j in range(1, k + 1)):
            repeated = u ** (e + k) / mul(*[num(e + j) for j in range(1, k + 1)])
        elif atom.op == "group" and not n:
            repeated = log(call("abs", u))
        else:
            return None
        found.append((-1) ** (k - 1) * factor * repeated / rate.term**k)
        factor = directional(factor, x)
    return add(*found) if not n else _unguarded(add(*found))


def _unguarded(term: Term) -> Term:
    if term.op == "after":
        return _unguarded(term.args[1])
    return Term(term.op, tuple(map(_unguarded, term.args)), term.value, term.shape)


def _antidifference(monomial: Monomial, k: Term) -> Term | None:
    """Of k^n r^k, 1/(k + a) and its square."""
    match list(monomial):
        case [(atom, -1 | -2 as e)] if (
            not (read(x := atom.args[0] if atom.op == "group" else atom) - read(k)).free & k.free
        ):
            return call("digamma", x) if e == -1 else -call("trigamma", x)
    n, rates, others = anatomy(monomial, k)
    powers = [atom for atom, e in others.items() if atom.op == "pow" and atom.args[1] is k and e == 1]
    if n not in range(MAX_DEGREE) or len(powers) != len(others) or rates.keys() - {k}:
        return None
    r = mul(*map(exp, rates.values()), *[atom.args[0] for atom in powers])
    found: list[Term] = []
    for j in range(int(n) + 1):  # by taking the difference of k^j r^k, or of k^(j+1)
        top = j + (r is ONE)
        lower = add(*[num(comb(top, i)) * each for i, each in enumerate(found)])
        power = k**top if top else ONE
        found.append((power - lower) / top if r is ONE else (power * r**k - r * lower) / (r - 1))
    return found[-1]


class _Spent(BaseException):
    """Not an Exception, which sympy might catch."""


@contextmanager
def _counted(calls: int) -> Iterator[None]:
    """sympy has no limit on its work, and a clock must not decide a verdict."""
    left, before = count(calls, -1), sys.getprofile()

    def spend(frame: FrameType, event: str, _: object) -> None:
        # A generator that is being closed would print the exception and go on.
        if next(left) < 0 and event == "call" and not frame.f_code.co_flags & CO_GENERATOR:
            raise _Spent

    sys.setprofile(spend)
    try:
        yield
    finally:
        sys.setprofile(before)


def _by_sympy(op: str, body: Term, x: Term) -> Term | None:
    moving = [part for part in subterms(body) if x.value in part.free]
    known = {
        "var",
        "add",
        "mul",
        "pow",
        "group",
        *(("exp", "log", "sin", "cos", "arctan") if op == "integral" else ()),
    }
    if len(moving) > MAX_NODES or any(part.op not in known for part in moving):
        return None
    if sum(part.op in PRIMITIVES for part in moving) > MAX_FUNCTIONS:
        return None
    if any(part.op == "pow" and (part.args[1].op != "num" or abs(part.args[1].value) > 4) for part in moving):
        return None

    import sympy
    from sympy.concrete.gosper import gosper_term
    from sympy.integrals.manualintegrate import manualintegrate

    symbols: dict[Term, Any] = {x: sympy.Symbol("x", positive=True)}

    def there(term: Term) -> Any:
        if term.op == "num":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        if term is x or x.value not in term.free:
            return symbols.setdefault(term, sympy.Symbol(f"c{len(symbols)}", positive=True))
        builders = {"add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow, "group": sympy.Add}
        return (builders.get(term.op) or getattr(sympy, PRIMITIVES[term.op].ball))(*map(there, term.args))

    def back(expr: Any) -> Term:
        if expr.is_Rational:
            return num(Fraction(int(expr.p), int(expr.q)))
        if expr.is_Atom:
            return {sympy.pi: PI, sympy.E: exp(ONE), **{symbol: term for term, symbol in symbols.items()}}[
                expr
            ]
        if expr.is_Piecewise:
            return back(expr.args[0].expr)
        builders = {**FUNCTIONS, "Add": add, "Mul": mul, "Pow": pow, "atan": FUNCTIONS["arctan"]}
        builders["log"] = lambda u: log(call("abs", u))
        builders["asin"] = lambda u: call("arctan", u / sqrt(1 - u**2))
        builders["asinh"] = lambda u: log(u + sqrt(1 + u**2))
        result: Term = builders[type(expr).__name__](*map(back, expr.args))  # type: ignore[operator]
        return result

    failures = (KeyError, ValueError, TypeError, AttributeError, NotImplementedError, sympy.PolynomialError)
    with suppress(_Spent, *failures):
        expr, symbol = there(body), symbols[x]
        if op == "sum":
            expr = sympy.factor(expr)
            return back(sympy.cancel(gosper_term(expr, symbol) * expr))
        if expr.is_rational_function(symbol) and sympy.degree(sympy.denom(sympy.together(expr)), symbol) <= 6:
            return back(sympy.integrate(sympy.apart(expr, symbol), symbol))
        with _counted(MAX_CALLS):
            return back(manualintegrate(expr, symbol))
    return None
