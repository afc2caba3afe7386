"""The meaning of laws, means and probabilities, and of conditioning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from proofcheck.core.analysis import laws
from proofcheck.core.analysis.derivatives import is_entire
from proofcheck.core.analysis.functions import bell, positive, sqrt
from proofcheck.core.analysis.goals import Context
from proofcheck.core.analysis.operators import interval, rule
from proofcheck.core.analysis.scope import EVENTS, Family, Range, Scope, Unsupported, Value
from proofcheck.core.analysis.terms import (
    BINDERS,
    INFINITY,
    ONE,
    SCALAR,
    ZERO,
    ShapeError,
    Term,
    bind,
    describe,
    dot,
    equal,
    guard,
    mul,
    num,
    opened,
    rebuilt,
    substitute,
    subterms,
    unit,
    variable,
    when,
)
from proofcheck.notation import to_text
from proofcheck.notation.spelling import LAWS
from proofcheck.notation.tree import Call, Comprehension, Expr, Generator
from proofcheck.source import InputError


class Drawn(NamedTuple):
    """A law, and the set that its outcomes number if they are not themselves the values."""

    law: Term
    outcomes: Range = Range(ZERO, ZERO)


def is_law(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.operator in (*laws.LAWS, "uniform")


def law(scope: Scope, expr: Expr) -> Drawn:
    scope = replace(scope, chance=False)
    if isinstance(expr, Call) and expr.operator == "uniform":
        if ends := interval(scope, expr.args[0]):
            return Drawn(laws.named("uniform", *ends[:2]))
        domain = scope.range(expr.args[0])
        return Drawn(bind("masses", variable(), 1 / (domain.high - domain.low + 1), *domain[:2]), domain)
    if isinstance(expr, Call) and expr.operator == "normal":
        mean, spread = map(scope.term, expr.args)
        mean = ZERO * spread * unit(ONE, spread.shape[1]) if mean is ZERO and spread.shape != SCALAR else mean
        if mean.shape[1] != 1 or spread.shape != (mean.shape[0], mean.shape[0]):
            message = (
                f"a mean that is {describe(mean.shape)} has no variance that is {describe(spread.shape)}"
            )
            raise InputError(message, expr.span)
        return Drawn(laws.named("normal", mean, spread))
    if isinstance(expr, Call) and expr.operator in laws.LAWS:
        return Drawn(laws.named(expr.operator, *map(scope.number, expr.args)))
    if isinstance(expr, Call) and expr.operator == "law" and len(expr.args) == 1 and not expr.given:
        return Drawn(_law_of(scope, replace(scope, chance=True).term(expr.args[0]), expr))
    family, k = scope.value(expr), variable()
    if not (isinstance(family, Family) and family.is_law and len(family.ranges) == 1 and family.ranges[0]):
        raise Unsupported(f"expected a law, such as `normal(0, 1)`, but found {to_text(expr)}", expr.span)
    mass = family.member([k])
    assert isinstance(mass, Term)
    return Drawn(bind("masses", k, mass, *family.ranges[0][:2]), family.ranges[0])


def _law_of(scope: Scope, x: Term, expr: Expr) -> Term:
    if x.op == "draw" and (found := plain_law(scope.context, x)) and found.op == "law" and not found.random:
        return found
    if not (x.random and x.shape[1] == 1 and is_gaussian(scope.context, x)):
        raise scope.unsupported(expr)
    return laws.named("normal", mean(scope.context, x), covariance(scope.context, x, x))


@rule(*LAWS, "uniform", "bernoulli")
def _misplaced(scope: Scope, call: Call) -> Value:
    raise Unsupported("a law stands only after `~`, or inside `KL`, `TV`, `H` or `h`", call.span)


def plain_law(context: Context, draw: Term) -> Term | None:
    """The law of a draw that is one number, and of no family."""
    declaration = context.declarations[draw.value]
    is_plain = declaration.kind == "draw" and not draw.args and draw.shape == SCALAR
    return declaration.pieces[0].body if is_plain else None


def is_gaussian(context: Context, term: Term, assumed: frozenset[str] = frozenset()) -> bool:
    """Whether it is by its form an affine function of jointly normal draws."""
    if not term.random or (term.op == "draw" and term.value in assumed and not laws.draws(*term.args)):
        return True
    random = [arg for arg in term.args if arg.random]
    if term.op == "draw":
        declaration = context.declarations[term.value]
        bodies = [piece.body for piece in declaration.pieces]
        if declaration.kind == "draw" and any(
            body.value != "normal" or body.args[1].random for body in bodies
        ):
            return False
        inner = [body.args[0] if declaration.kind == "draw" else body for body in bodies]
        return not random and all(is_gaussian(context, each, assumed | {term.value}) for each in inner)
    is_linear = term.op in ("add", "transpose", "trace") or (
        term.op in ("mul", "scale", "matmul") and len(random) == 1
    )
    is_guard = term.op in ("when", "sum") and random == [term.args[1]] and INFINITY not in term.args
    return (is_linear or is_guard) and all(is_gaussian(context, arg, assumed) for arg in random)


def is_discrete(context: Context, term: Term) -> bool:
    """Whether it is a function of discrete draws alone."""
    declarations = [context.declarations[draw.value] for draw in laws.draws(term)]
    return all(each.kind == "draw" and laws.is_discrete(p.body) for each in declarations for p in each.pieces)


def _gaussian_parts(context: Context, body: Term) -> list[Term] | None:
    """The largest ones, if they hold all its randomness and no binder's variable."""
    parts = [
        each for each in subterms(body, enter=lambda part: not is_gaussian(context, part)) if each.random
    ]
    found = [part for part in parts if is_gaussian(context, part)]
    is_bound = any(name.startswith("#") for part in found for name in part.free)
    return None if is_bound or any(part.op == "draw" and part not in found for part in parts) else found


def mean(context: Context, body: Term) -> Term:
    """It is written out as sums and integrals, unless that depends on the sizes."""
    if not body.random:
        return body
    for part in subterms(body, enter=lambda part: part.random):
        if part.op in ("greatest", "sum") and part.random and (found := _of_sample(context, body, part)):
            return found
    match _gaussian_parts(context, body):
        case [only] if only is not body and only.shape == SCALAR and only.op != "draw":
            z, centre = variable(), _mean(context, only)  # a sum of normal draws is normal
            value = centre + sqrt(_mean(context, (only - centre) ** 2)) * z
            return bind("integral", z, bell(z) * _replaced(body, {only: value}), -INFINITY, INFINITY)
    return _mean(context, body)


def _of_sample(context: Context, body: Term, whole: Term) -> Term | None:
    """The mean of a function of the sum or the greatest of a whole sample from one law."""
    k, x, y = variable(), variable(), variable()
    each, (low, high) = opened(whole, k), whole.args[2:]
    draw = laws.draws(each)[0] if each.random else k
    if draw.args != (k,) or each.shape != SCALAR or any(name[0] == "#" for name in whole.free):
        return None
    if not _has_no_ties(each, draw):
        return None
    declaration = context.declarations[draw.value]
    [(indices, over, own), *others] = declaration.pieces
    if others or len(over) != 1 or (*indices, low, high) != over[0] or declaration.kind != "draw":
        return None
    first, other = (substitute(each, {draw: value}) for value in (x, y))
    value, n = _replaced(body, {whole: x if whole.op == "sum" else first}), high - low + 1
    if value.random or own.random or indices[0].value in own.free or k.value in first.free:
        return None
    if whole.op == "sum":  # a polynomial or an exponential is better taken draw by draw
        law = laws.of_total(own, n, is_squared=each is not draw) if each in (draw, draw**2) else None
        return law and (None if is_entire(value, x) else guard("regular", n, laws.average(law, x, value)))
    below = laws.average(own, y, positive(first - other))  # any one is the greatest, if the rest are below it
    return None if laws.is_discrete(own) else when(n - 1, laws.average(own, x, n * below ** (n - 1) * value))


def _has_no_ties(term: Term, draw: Term) -> bool:
    """Whether by its form it takes each value at finitely many values of the draw."""
    random = [arg for arg in term.args if arg.random]
    is_fixed = all(arg.op == "num" and arg.value for arg in term.args if not arg.random)
    is_square = term.op == "pow" and term.args[1] is num(2)
    is_finite = term.op in ("add", "abs") or is_square or (term.op == "mul" and is_fixed)
    return term is draw or (is_finite and len(random) == 1 and _has_no_ties(random[0], draw))


def _replaced(term: Term, values: dict[Term, Term]) -> Term:
    if term in values or not term.random:
        return values.get(term, term)
    if term.op in BINDERS:
        var = variable("", term.args[0].shape)
        ends = (_replaced(end, values) for end in term.args[2:])
        return bind(term.op, var, _replaced(opened(term, var), values), *ends)
    return rebuilt(term, tuple(_replaced(arg, values) for arg in term.args))


def is_plain(context: Context, *terms: Term) -> bool:
    return all(plain_law(context, part) for part in context.reach(terms) if part.op == "draw")


def law_of(context: Context) -> laws.LawOf:
    return lambda draw: plain_law(context, draw) or draw


def _mean(context: Context, body: Term) -> Term:
    if is_plain(context, body):
        return laws.averaged(body, law_of(context))
    return Term("mean", (body,), None, body.shape)


def covariance(context: Context, x: Term, y: Term) -> Term:
    return mean(context, (x - mean(context, x)) * (y - mean(context, y)).T)


def regressed(context: Context, x: Term, y: Term, value: Term) -> Term:
    """Of jointly normal vectors: what has the law of `x` given that `y` has this value."""
    return x + covariance(context, x, y) * (covariance(context, y, y) ** -1 * (value - y))


def _given(context: Context, body: Term, points: Sequence[tuple[Term, Term]]) -> Term | None:
    """The mean, given the values of some continuous variables: by regression, or else by Bayes' rule."""
    if not points:
        return mean(context, body)
    (y, value), *rest = points
    parts = _gaussian_parts(context, body)
    if parts is not None and all(is_gaussian(context, x) and x.shape[1] == 1 for x, _ in points):
        # A row is moved as its transpose.
        moved = {
            part: regressed(context, part, y, value)
            if part.shape[1] == 1
            else regressed(context, part.T, y, value).T
            for part in parts
        }
        return _given(
            context, _replaced(body, moved), [(regressed(context, x, y, value), v) for x, v in rest]
        )
    seen = dict(points)
    if len(seen) < len(points) or any(x.op != "draw" for x in seen) or not is_plain(context, body, *seen):
        return None

    def fixed(draw: Term) -> Term:
        return substitute(law_of(context)(draw), seen)

    # A factor that is not random cancels, if the value is possible.
    densities = [laws.anywhere(fixed(x), v) for x, v in points]
    likelihood = mul(*[each for each in densities if each.random])
    for each in (each for each in densities if not each.random):
        body = when(each, body, strict=True)
    return laws.averaged(likelihood * substitute(body, seen), fixed) / laws.averaged(likelihood, fixed)


def at_outcome(scope: Scope, call: Call, term: Term, values: dict[Term, Term]) -> Term:
    """A function of the values of some random variables, at those variables."""
    names = {var.value for var in values}
    if any(part.op == "mean" and names & part.free for part in subterms(term)):
        raise Unsupported(
            f"in {to_text(call)}: only an event can be given beside a family of draws", call.span
        )
    return substitute(term, values)


def same(x: Term, y: Term) -> Term:
    return equal(x, y) if x.shape == SCALAR else equal(dot(x - y, x - y), ZERO)


def _conditions(scope: Scope, call: Call) -> tuple[Term, list[tuple[Term, Term]], dict[Term, Term]]:
    """An event, the values of some continuous variables, and the variable for each value that is random."""
    context, events, points, values = scope.context, [], [], {}
    for each in call.given:
        if not (isinstance(each, Call) and each.operator in EVENTS):
            y = scope.quantity(each)
            values[value := variable("", y.shape)] = y
        elif each.operator == "=":
            y, value = sorted(map(scope.quantity, each.args), key=lambda side: not side.random)
            if value.random or not (y.op == "draw" or is_gaussian(context, y)):
                events.append(same(y, value))
                continue
        else:
            events.append(scope.event(each))
            continue
        if is_discrete(context, y):
            events.append(same(y, value))
        else:
            points.append((y, value))
    return mul(*events), points, values


@rule("E", "Pr", "Var", "Cov")
def _moment(scope: Scope, call: Call) -> Value:
    if isinstance(inside := call.args[0], Comprehension) and call.operator == "E" and not call.given:
        return _under(replace(scope, chance=False), inside.body, inside.over)
    scope = replace(scope, chance=True)
    event, points, values = _conditions(scope, call)

    def total(term: Term) -> Term:
        if (found := _given(scope.context, term, points)) is None:
            message = "only an event, a draw or a sum of normal draws can be given"
            raise Unsupported(f"in {to_text(call)}: {message}", call.span)
        return found

    def expected(term: Term) -> Term:
        return total(term) if event is ONE else total(event * term) / total(event)

    if call.operator == "Pr":
        return at_outcome(scope, call, expected(mul(*map(scope.event, call.args))), values)
    x, y = scope.term(call.args[0]), scope.term(call.args[-1])
    if call.operator == "E":
        return at_outcome(scope, call, expected(x), values)
    if x.shape[1] != 1 or y.shape[1] != 1 or (x.shape != SCALAR and call.operator == "Var"):
        raise ShapeError("`Var` takes a number, and `Cov` numbers or vectors")
    if call.operator == "Cov" and len(call.args) == 1 and x.shape == SCALAR:
        raise ShapeError("expected a vector, or a second argument")
    return at_outcome(scope, call, expected((x - expected(x)) * (y - expected(y)).T), values)


def _under(scope: Scope, body: Expr, over: tuple[Generator, ...]) -> Term:
    if not over:
        return scope.term(body)
    domain = over[0].domain
    if not (isinstance(domain, Call) and domain.operator == "~") or over[0].condition:
        raise InputError("expected a law, as in `E[x^2 for x ~ normal(0, 1)]`", over[0].span)
    x, drawn = variable(), law(scope, domain.args[0])
    if drawn.law.shape != SCALAR:
        raise Unsupported("declare a normal vector with `random X ~ normal(m, S)`", domain.span)
    return laws.average(
        drawn.law, x, _under(scope.having({over[0].name: drawn.outcomes.at(x)}), body, over[1:])
    )
