"""Named laws, by their densities: after `X ~ Gam(a, b)`, a mean of `X` is an integral that is worked out.

Authors differ on a law's parameters, so it has a row for each convention, and a step may follow any.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from proofcheck.notes.context.types import LAW_NAMES, Types
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling.ranks import has_arrays
from proofcheck.notes.sampling.resolving import resolved, spelled
from proofcheck.notes.sampling.terms import (
    EMPTY,
    INFINITY,
    ONE,
    TWO,
    WORKED_OUT,
    Term,
    function,
    letter,
    minus,
    point_of,
    term,
)

_LAWS = {  # each is its density at x, between two ends, with parameters a and b
    "normal": [r"-\infty < \frac{1}{\sqrt{2 \pi b}} \exp(-\frac{(x - a)^2}{2 b}) < \infty",
               r"-\infty < \frac{1}{\sqrt{2 \pi} b} \exp(-\frac{(x - a)^2}{2 b^2}) < \infty"],
    "log-normal": [r"0 < \frac{1}{x \sqrt{2 \pi b}} \exp(-\frac{(\ln x - a)^2}{2 b}) < \infty"],
    "exponential": [r"0 < a \exp(-a x) < \infty", r"0 < \exp(-x / a) / a < \infty"],
    "gamma": [r"0 < \frac{b^{a}}{\Gamma(a)} \exp((a - 1) \ln(x) - b x) < \infty",
              r"0 < \frac{1}{\Gamma(a) b^{a}} \exp((a - 1) \ln(x) - x / b) < \infty"],
    "beta": [r"0 < \frac{\Gamma(a + b)}{\Gamma(a) \Gamma(b)} \exp((a - 1) \ln(x) + (b - 1) \ln(1 - x)) < 1"],
    "uniform": [r"a < \frac{1}{b - a} < b"],
    # With these signs, it is a mass at each whole number.
    "bernoulli": [r"0 \le a^{x} (1 - a)^{1 - x} \le 1"],
    "binomial": [r"0 \le \binom{a}{x} b^{x} (1 - b)^{a - x} \le a"],
    "poisson": [r"0 \le \frac{a^{x} \exp(-a)}{x!} \le \infty"],
    "geometric": [r"1 \le a \cdot (1 - a)^{x - 1} \le \infty", r"0 \le a \cdot (1 - a)^{x} \le \infty"],
}  # fmt: skip
OF_A_LAW = frozenset({"f", "p", "P", "Pr", "F", "M", "h"})  # its density, its distribution function and so on
_X, _PARAMETERS = letter("x"), (letter("a"), letter("b"))
_BOUND, PI = letter("·x"), function("pi")


class Density(NamedTuple):
    low: Term
    body: Term
    high: Term
    is_discrete: bool

    def at(self, point: Term) -> Term:
        return self.body.replaced({_BOUND: point})

    def mean(self, body: Term, high: Term | None = None) -> Term:
        op, domain = ("sum", "range") if self.is_discrete else ("integral", "interval")
        where = term(domain, self.low, high or self.high)
        return Term(op, [term("list", _BOUND), where, term("*", self.body, body)], WORKED_OUT)


@cache
def _rows(law: str) -> list[Density]:
    rows = ((spelled(row), r"\le" in row) for row in _LAWS.get(law, ()))
    return [Density(low, body, high, is_discrete) for (low, body, high), is_discrete in rows]


def _densities(name: str, parameters: list[Term]) -> Iterator[Density]:
    values = {_X: _BOUND, **dict(zip(_PARAMETERS, parameters, strict=False))}
    for low, body, high, is_discrete in _rows(LAW_NAMES.get(name.lower(), "")):
        if len(term("list", low, body, high).letters - {"x"}) == len(parameters):
            yield Density(low.replaced(values), body.replaced(values), high.replaced(values), is_discrete)


def meanings(whole: Term, types: Types) -> Iterator[list[tuple[Term, Term]]]:
    """For each convention, what the step's densities, means and entropies are."""
    for each in dict.fromkeys(whole.all("call", "E", "Var")):
        yield from ([(each, meaning)] for meaning in _of_named(each, types))
    if normal := _usual_normal(*whole.args):
        yield [(whole.args[0], normal)]
    for subject, name, shapes in types.draws:
        variable, *parameters = resolved([subject, *shapes], types, Choices())
        if variable.op != "letter" or has_arrays(term("list", whole, variable), types):
            continue
        for density in _densities(name, parameters):
            found = ((node, _meaning(node, variable, density)) for node in dict.fromkeys(whole.nodes()))
            if pairs := [(node, meaning) for node, meaning in found if meaning]:
                yield pairs if not whole.all("ind") else [_supported(*each, density) for each in pairs]


def _supported(node: Term, meaning: Term, law: Density) -> tuple[Term, Term]:
    """A density that is given by cases is 0 beyond its ends."""
    if node.op != "mass" or (outcome := node.args[1].args[0]).op not in ("letter", "slot"):
        return node, meaning
    point = point_of(outcome)
    inside = term("and", term("<=", law.low, point), term("<=", point, law.high))
    return node, term("*", term("ind", inside), meaning)


def _of_named(node: Term, types: Types) -> Iterator[Term]:
    """Of `Gam(x; a, b)`, of a mean for `x ~ Gam(a, b)`, and of a divergence between two such laws."""

    def densities(law: Term, skip: int = 0) -> Iterator[Density]:
        is_named = law.op == "call" and law.args[0].name not in types.defined
        return _densities(law.args[0].name, [*law.args[1 + skip :]]) if is_named else iter(())

    match node:
        case Term(op="call", args=(Term(name="KL" | "D"), first, second)):
            for p, q in zip(densities(first), densities(second), strict=False):
                yield p.mean(minus(function("log", p.body), function("log", q.body)))
        case Term(op="call", args=(_, point, _, *_)):
            yield from (each.at(point) for each in densities(node, skip=1))
        case Term(name="law", args=(_, _, Term(args=(variable,)), Term(args=(law,)))):
            yield from filter(None, (_meaning(node, variable, each) for each in densities(law)))


def _usual_normal(left: Term, right: Term) -> Term | None:
    """What a function of one letter is meant to be, if it is given in that letter, `mu`, `sigma` and `pi`."""
    points = left.args[1:2] if left.op == "call" else left.args[1].args if left.op == "mass" else ()
    point = next(map(point_of, points), EMPTY)
    if point.op != "letter" or right.letters - {point.name} != {"mu", "sigma"} or PI not in right.nodes():
        return None
    return next(_densities("normal", [letter("mu"), term("^", letter("sigma"), TWO)])).at(point)


def _meaning(node: Term, variable: Term, law: Density) -> Term | None:
    match node:
        case Term(op="E" | "Var", args=(body, given, *_)) if given == EMPTY and _is_only_of(body, variable):
            mean = law.mean(body := body.replaced({variable: _BOUND}))
            return mean if node.op == "E" else minus(law.mean(term("^", body, TWO)), term("^", mean, TWO))
        case Term(op="H", args=(Term(args=(Term(args=(own,)),)), given)) if (own, given) == (variable, EMPTY):
            return term("neg", law.mean(function("log", law.body)))
        case Term(op="mass", name="p", args=(_, Term(args=(outcome,)), given)) if given == EMPTY:
            return _chance(outcome, variable, law)
        case Term(op="call", args=(Term(name="F" | "M" as name, args=(own,)), point)) if own == variable:
            return law.mean(function("exp", term("*", point, _BOUND))) if name == "M" else _below(law, point)
    return None


def _is_only_of(body: Term, variable: Term) -> bool:
    """Whether it has this variable and, by the look of its letters, no other."""
    others = body.replaced({variable: _BOUND})
    return others != body and not any(name[0].isupper() or name == variable.name for name in others.letters)


def _chance(outcome: Term, variable: Term, law: Density) -> Term | None:
    if outcome.op == "letter" and outcome.name == variable.name.lower():
        return law.at(outcome)
    if len(outcome.args) != 2 or outcome.args[0] != variable:
        return None
    point = outcome.args[1]
    if outcome.op == "slot":
        return law.at(point)
    if outcome.op == "<=" or (outcome.op == "<" and not law.is_discrete):
        return _below(law, point)
    is_tail = outcome.op == ">" or (outcome.op == ">=" and not law.is_discrete)
    return minus(ONE, _below(law, point)) if is_tail else None


def _below(law: Density, point: Term) -> Term:
    return law.mean(ONE, point if law.high == INFINITY else function("min", point, law.high))
