"""The one table of named laws, and what follows from it: means, entropies and divergences, in nats."""

from collections.abc import Callable
from typing import NamedTuple

from proofcheck.core.analysis.functions import absolute, bell, binomial, exp, gamma, log, positive, sqrt
from proofcheck.core.analysis.terms import (
    INFINITY,
    ONE,
    PI,
    SCALAR,
    ZERO,
    Term,
    bind,
    dimension,
    guard,
    mul,
    of_matrix,
    opened,
    substitute,
    subterms,
    variable,
    when,
)

Bound = tuple[Term, bool]  # a term that is not negative, and whether it is positive
LawOf = Callable[[Term], Term]
# What grows no faster than a polynomial in its arguments.
_POLYNOMIAL = frozenset(
    {"add", "mul", "scale", "matmul", "transpose", "trace", "abs", "floor", "group", "when", "only", "after"}
)


class Law(NamedTuple):
    """Each field is a function of the parameters, and `density` first of the value."""

    bounds: Callable[..., list[Bound]]  # on the parameters
    support: Callable[..., tuple[Term, Term]]
    density: Callable[..., Term]
    discrete: bool = False


def _positive(*parameters: Term) -> list[Bound]:
    return [(parameter, True) for parameter in parameters]


LAWS = {
    "normal": Law(
        lambda m, v: _positive(v),
        lambda m, v: (-INFINITY, INFINITY),
        lambda x, m, v: bell((x - m) / sqrt(v)) / sqrt(v),
    ),
    "exponential": Law(_positive, lambda r: (ZERO, INFINITY), lambda x, r: r * exp(-r * x)),
    "gamma": Law(
        _positive, lambda a, r: (ZERO, INFINITY), lambda x, a, r: r**a * x ** (a - 1) * exp(-r * x) / gamma(a)
    ),
    "beta": Law(
        _positive,
        lambda a, b: (ZERO, ONE),
        lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) * gamma(a + b) / (gamma(a) * gamma(b)),
    ),
    "uniform": Law(lambda a, b: _positive(b - a), lambda a, b: (a, b), lambda x, a, b: 1 / (b - a)),
    "poisson": Law(_positive, lambda m: (ZERO, INFINITY), lambda k, m: exp(-m) * m**k / gamma(k + 1), True),
    "geometric": Law(
        lambda p: [(p, True), (1 - p, False)],
        lambda p: (ONE, INFINITY),
        lambda k, p: p * (1 - p) ** (k - 1),
        True,
    ),
    "binomial": Law(
        lambda n, p: [(n, False), (p, False), (1 - p, False)],
        lambda n, p: (ZERO, n),
        lambda k, n, p: binomial(n, k) * p**k * (1 - p) ** (n - k),
        True,
    ),
    "bernoulli": Law(
        lambda p: [(p, False), (1 - p, False)],
        lambda p: (ZERO, ONE),
        lambda k, p: k * p + (1 - k) * (1 - p),
        True,
    ),
}


def named(name: str, *parameters: Term) -> Term:
    return Term("law", parameters, name, parameters[0].shape)


def of_total(law: Term, n: Term, is_squared: bool) -> Term | None:
    """That of the sum of n independent draws, or of their squares, if it has a name."""
    match law.value, law.args, is_squared:
        case "normal", (mean, variance), True if mean is ZERO:
            return named("gamma", n / 2, 1 / (2 * variance))
        case "exponential", (rate,), False:
            return named("gamma", n, rate)
        case "gamma" | "poisson" | "binomial", (count, *rest), False:
            return named(law.value, n * count, *rest)
        case "bernoulli", (p,), False:
            return named("binomial", n, p)
    return None


def is_discrete(law: Term) -> bool:
    return law.op == "masses" or LAWS[law.value].discrete


def support(law: Term) -> tuple[Term, Term]:
    return (law.args[2], law.args[3]) if law.op == "masses" else LAWS[law.value].support(*law.args)


def density(law: Term, x: Term) -> Term:
    """On its support."""
    return opened(law, x) if law.op == "masses" else LAWS[law.value].density(x, *law.args)


def _within(law: Term, x: Term) -> Term:
    """The event that a number is between the ends of the support."""
    ends = zip(support(law), (1, -1), strict=True)
    return mul(*[1 - positive(side * (end - x)) for end, side in ends if end not in (INFINITY, -INFINITY)])


def anywhere(law: Term, x: Term) -> Term:
    """The density, which is 0 beyond the ends of the support."""
    return lawful(guard("only", _within(law, x), density(law, x)), law)


def bounds(law: Term) -> list[Bound]:
    return [] if law.op == "masses" or law.shape != SCALAR else LAWS[law.value].bounds(*law.args)


def lawful(term: Term, *laws: Term) -> Term:
    for test, strict in (bound for law in laws for bound in bounds(law)):
        term = when(test, term, strict)
    return term


def _total(law: Term, x: Term, body: Term) -> Term:
    return bind("sum" if is_discrete(law) else "integral", x, body, *support(law))


def average(law: Term, x: Term, body: Term) -> Term:
    """The mean of `body`, where `x`, a variable or a draw, has this law."""
    z = variable()
    if law.value == "normal":  # in standard units, which suit quadrature
        mean, variance = law.args
        return lawful(_total(law, z, bell(z) * substitute(body, {x: mean + sqrt(variance) * z})), law)
    return lawful(_total(law, z, density(law, z) * substitute(body, {x: z})), law)


def draws(*terms: Term) -> list[Term]:
    return [term for term in subterms(*terms, enter=lambda term: term.random) if term.op == "draw"]


def ancestors(members: list[Term], law_of: LawOf) -> set[Term]:
    """The draws on which the laws of these depend."""
    found: set[Term] = set()
    while new := set(draws(*map(law_of, members))) - found:
        found |= new
        members = list(new)
    return found


def averaged(body: Term, law_of: LawOf) -> Term:
    """The mean over each draw in turn, children before their parents. Distinct terms are distinct draws."""
    members = {*draws(body), *ancestors(draws(body), law_of)}
    spread = [each for each in members if not is_discrete(law_of(each)) or INFINITY in support(law_of(each))]
    if len(spread) < 2 or _is_nonnegative(body) or has_moments(body, law_of):
        return _iterated(body, law_of)
    # An inner mean may cancel what an outer one could not have summed, as in E[X / Y].
    return guard("after", _iterated(body**2, law_of), _iterated(body, law_of))


def _iterated(body: Term, law_of: LawOf) -> Term:
    while members := draws(body):
        parents = ancestors(members, law_of)
        last = next(member for member in members if member not in parents)
        body = average(law_of(last), last, body)
    return body


def _is_nonnegative(term: Term) -> bool:
    """By its form, but for a factor that is not random."""
    if term.op == "mul":
        return all(_is_nonnegative(arg) for arg in term.args if arg.random)
    if term.op == "pow":
        return term.args[1].op == "num" and term.args[1].value % 2 != 1
    return term.op in ("exp", "abs", "positive")


def has_moments(term: Term, law_of: LawOf) -> bool:
    """Whether by its form every power of it has a finite mean."""
    if not term.random or term.op in ("sin", "cos", "arctan", "Phi", "positive"):
        return True
    if term.op == "draw":
        law = law_of(term)
        if law.op == "masses" or law.value in ("beta", "bernoulli"):
            return True
        is_scaled_up = law.value in ("normal", "poisson", "uniform", "binomial")
        return not law.random or (is_scaled_up and all(has_moments(arg, law_of) for arg in law.args))
    if term.op == "pow":
        return term.args[1].op == "num" and term.args[1].value >= 0 and has_moments(term.args[0], law_of)
    return term.op in _POLYNOMIAL and all(has_moments(arg, law_of) for arg in term.args)


def entropy(law: Term) -> Term:
    if law.value == "normal":
        return gaussian_entropy(law.args[1])
    x = variable()
    return lawful(_total(law, x, -(density(law, x) * log(density(law, x)))), law)


def gaussian_entropy(covariance: Term) -> Term:
    size = dimension(covariance.shape[0])
    return (size * (log(2 * PI) + 1) + log(of_matrix("det", covariance))) / 2


def divergence(p: Term, q: Term) -> Term:
    """Infinite where the support of `p` reaches beyond that of `q`. A mass of `q` that is 0 is not judged."""
    if p.value == q.value == "normal":
        (m, s), (n, t) = p.args, q.args
        spread = of_matrix("trace", t**-1 * s) + (m - n).T * t**-1 * (m - n) - dimension(m.shape[0])
        return lawful(spread + log(of_matrix("det", t)) - log(of_matrix("det", s)), p, q) / 2
    x = variable()
    mass, other = density(p, x), density(q, x)
    result = _total(p, x, guard("regular", other, mass * log(mass / other)))
    for inner, outer, side in zip(support(p), support(q), (1, -1), strict=True):
        if outer not in (inner, INFINITY, -INFINITY):
            beyond = ONE if inner in (INFINITY, -INFINITY) else positive(side * (outer - inner))
            witness = outer + 1 if inner is INFINITY else inner  # a discrete law may have no mass there
            endless = guard("regular", density(p, witness), INFINITY) if is_discrete(p) else INFINITY
            result = guard("only", beyond, endless) + guard("only", 1 - beyond, result)
    return lawful(result, p, q)


def variation(p: Term, q: Term) -> Term:
    """One less the mass that they share."""
    x = variable()
    a, b = density(p, x), anywhere(q, x)
    return lawful(1 - _total(p, x, (a + b - absolute(a - b)) / 2), p, q)
