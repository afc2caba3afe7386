"""What some symbols mean wherever the text does not say otherwise."""

from collections.abc import Iterator
from functools import cache

from proofcheck.notes.context.types import LAW_NAMES, Types
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling.resolving import is_word, resolved, spelled
from proofcheck.notes.sampling.terms import AVERAGES, EMPTY, ONE, TWO, Term, function, letter, minus, term

_DEFINITIONS = (
    r"\sigma(x) = 1 / (1 + \exp(-x))",
    r"\mathrm{sigmoid}(x) = 1 / (1 + \exp(-x))",
    r"\mathrm{logit}(p) = \ln(p / (1 - p))",
    r"\mathrm{softplus}(x) = \ln(1 + \exp(x))",
    r"\mathrm{ReLU}(x) = \max(x, 0)",
    r"\phi(x) = \exp(-x^2 / 2) / \sqrt{2 \pi}",
    r"\mathrm{Corr}(X, Y) = \mathrm{Cov}(X, Y) / \sqrt{\mathrm{Var}(X) \mathrm{Var}(Y)}",
    r"\mathrm{SD}(X) = \sqrt{\mathrm{Var}(X)}",
    r"B(a, b) = \Gamma(a) \Gamma(b) / \Gamma(a + b)",
    r"\psi(x) = \frac{d}{dx} \ln \Gamma(x)",
    r"\Phi(x) = (1 + \mathrm{erf}(x / \sqrt{2})) / 2",
    r"h(p) = -p \log p - (1 - p) \log(1 - p)",
    r"\mathcal{N}(x; m, V) = \frac{1}{\sqrt{\det(2 \pi V)}} \exp(-\frac12 (x - m)^\top V^{-1} (x - m))",
)


@cache
def _functions() -> list[tuple[Term, Term]]:
    return [(left, right) for left, right in map(spelled, _DEFINITIONS)]


def is_usual(function: str) -> bool:
    """Whether this name, by itself, says what a function is. A letter does not."""
    return is_word(function) and any(head.args[0].name == function for head, _ in _functions())


def _standard(variable: Term) -> Term:
    """A variable with mean 0 and variance 1. It has no more of a normal law than that."""
    own = Term("letter", variable.args, variable.name.upper() + "°")
    mean, variance = (Term(op, [own, EMPTY, EMPTY, EMPTY], "p") for op in ("E", "Var"))
    return term("/", minus(own, mean), function("sqrt", variance))


def meanings(whole: Term, types: Types) -> Iterator[tuple[Term, Term]]:
    """`xbar` is the average of the `x_i`, and `mu` and `sigma^2` are a mean and a variance."""
    unsaid = whole.letters - types.redefined - types.defined
    applied = {each.args[0].name for each in whole.all("call")} & unsaid
    yield from (pair for pair in (_functions() if applied else ()) if pair[0].args[0].name in applied)
    ranges = [each.args[1] for each in whole.all("sum") if each.args[1].op == "range"]
    count = ranges[0].args[1] if ranges else letter("n")
    for bar in {each for each in whole.all("letter") if each.name in unsaid and each.name.endswith("bar")}:
        if bar.args in ((), (count,)):
            counter = letter("l''")
            member = Term("letter", [counter], bar.name.removesuffix("bar"), bold=bar.bold)
            yield bar, term("/", term("sum", term("list", counter), term("range", ONE, count), member), count)
    for subject, name, parameters in types.draws:
        if LAW_NAMES[name.lower()] != "normal" or len(parameters) != 2:
            continue
        variable, mean, variance = resolved([subject, *parameters], types, Choices())
        if variable in whole.nodes() and not variable.bold:
            yield variable, term("+", mean, term("*", function("sqrt", variance), _standard(variable)))
    means = [each for each in whole.nodes() if each.op in AVERAGES]
    found = {
        each for mean in means for each in mean.args[0].all("letter") if each.name in ("X", "Y", "Z", "x")
    }
    if len(found) == 1:
        moments = [Term(op, [*found, EMPTY, EMPTY, EMPTY], "p") for op in ("E", "Var")]
        heads = letter("mu"), term("^", letter("sigma"), TWO)
        yield from (pair for pair in zip(heads, moments, strict=True) if pair[0].letters <= unsaid)
