"""The meaning of means, probabilities, entropies and divergences."""

from dataclasses import replace
from typing import NamedTuple

from proofcheck.core.analysis import laws
from proofcheck.core.analysis.derivatives import directional
from proofcheck.core.analysis.functions import absolute, bell, log, sqrt
from proofcheck.core.analysis.goals import Context
from proofcheck.core.analysis.operators import interval, rule
from proofcheck.core.analysis.scope import EVENTS, Family, Range, Scope, Unsupported, Value
from proofcheck.core.analysis.terms import (
    INFINITY,
    ONE,
    SCALAR,
    ZERO,
    ShapeError,
    Term,
    bind,
    describe,
    mul,
    rebuilt,
    substitute,
    subterms,
    unit,
    variable,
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
    family, k = scope.value(expr), variable()
    if not (isinstance(family, Family) and family.is_law and len(family.ranges) == 1 and family.ranges[0]):
        raise Unsupported(f"expected a law, such as `normal(0, 1)`, but found {to_text(expr)}", expr.span)
    mass = family.member([k])
    assert isinstance(mass, Term)
    return Drawn(bind("masses", k, mass, *family.ranges[0][:2]), family.ranges[0])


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


def mean(context: Context, body: Term) -> Term:
    """It is written out as sums and integrals, unless that depends on the sizes."""
    if not body.random:
        return body
    parts = subterms(body, enter=lambda part: not is_gaussian(context, part))
    match [part for part in parts if part.random and is_gaussian(context, part)]:
        case [only] if only is not body and only.shape == SCALAR and only.op != "draw":
            if not any(name.startswith("#") for name in only.free):  # a sum of normal draws is normal
                z, centre = variable(), _mean(context, only)
                value = centre + sqrt(_mean(context, (only - centre) ** 2)) * z
                return bind("integral", z, bell(z) * _replaced(body, only, value), -INFINITY, INFINITY)
    return _mean(context, body)


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if term is old or not term.random:
        return new if term is old else term
    return rebuilt(term, tuple(_replaced(arg, old, new) for arg in term.args))


def _mean(context: Context, body: Term) -> Term:
    if all(plain_law(context, part) for part in context.reach([body]) if part.op == "draw"):
        return laws.averaged(body, lambda draw: plain_law(context, draw) or draw)
    return Term("mean", (body,), None, body.shape)


def covariance(context: Context, x: Term, y: Term) -> Term:
    return mean(context, (x - mean(context, x)) * (y - mean(context, y)).T)


@rule("E", "Pr", "Var", "Cov")
def _moment(scope: Scope, call: Call) -> Value:
    if isinstance(inside := call.args[0], Comprehension) and call.operator == "E" and not call.given:
        return _under(replace(scope, chance=False), inside.body, inside.over)
    scope, context = replace(scope, chance=True), scope.context
    if any(not (isinstance(each, Call) and each.operator in EVENTS) for each in call.given):
        raise Unsupported("beside matrices, calculus or named laws, only an event can be given", call.span)
    event = mul(*map(scope.event, call.given))

    def expected(term: Term) -> Term:
        return mean(context, term) if event is ONE else mean(context, event * term) / mean(context, event)

    if call.operator == "Pr":
        return expected(mul(*map(scope.event, call.args)))
    x, y = scope.term(call.args[0]), scope.term(call.args[-1])
    if call.operator == "E":
        return expected(x)
    if x.shape[1] != 1 or y.shape[1] != 1 or (x.shape != SCALAR and call.operator == "Var"):
        raise ShapeError("`Var` takes a number, and `Cov` numbers or vectors")
    if call.operator == "Cov" and len(call.args) == 1 and x.shape == SCALAR:
        raise ShapeError("expected a vector, or a second argument")
    return expected((x - expected(x)) * (y - expected(y)).T)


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


@rule("KL", "TV")
def _divergence(scope: Scope, call: Call) -> Value:
    p, q = (law(scope, arg) for arg in call.args)
    if p.outcomes[2:] != q.outcomes[2:] or p.law.shape != q.law.shape:
        raise InputError("expected two laws on one set", call.span)
    is_gaussian_pair = p.law.value == q.law.value == "normal" and call.operator == "KL"
    if laws.is_discrete(p.law) != laws.is_discrete(q.law) or (p.law.shape != SCALAR and not is_gaussian_pair):
        raise scope.unsupported(call)
    return (laws.divergence if call.operator == "KL" else laws.variation)(p.law, q.law)


@rule("H")
def _entropy(scope: Scope, call: Call) -> Value:
    first = call.args[0]
    value = None if is_law(first) else replace(scope, chance=True).value(first)
    found: Term | None
    if isinstance(value, Term) and value.op == "draw":
        found = scope.context.declarations[value.value].pieces[0].body
    else:
        found = law(scope, first).law if value is None or isinstance(value, Family) else None
    if found and found.op in ("law", "masses") and not laws.is_discrete(found):
        raise InputError(f"{to_text(first)} is continuous: its differential entropy is `h`", call.span)
    if (
        not found
        or found.random
        or len(call.args) > 1
        or call.given
        or (isinstance(value, Term) and value.args)
    ):
        raise scope.unsupported(call)
    return laws.entropy(found)


@rule("h", "I")
def _differential(scope: Scope, call: Call) -> Value:
    if call.operator == "h" and len(call.args) == 1 and is_law(call.args[0]):
        if laws.is_discrete(found := law(scope, call.args[0]).law):
            raise InputError(f"{to_text(call.args[0])} is discrete: its entropy is `H`", call.span)
        return laws.entropy(found)
    scope = replace(scope, chance=True)

    def joint(*groups: Expr) -> Term:
        flat = [each for group in (*groups, *call.given) for each in _members(group)]
        return _joint_entropy(scope, call, [scope.term(each) for each in flat]) if flat else ZERO

    if call.operator == "h":
        return joint(*call.args) - joint()
    if len(call.args) != 2:
        raise scope.unsupported(call)
    return joint(call.args[0]) + joint(call.args[1]) - joint(*call.args) - joint()


def _members(group: Expr) -> tuple[Expr, ...]:
    return group.args if isinstance(group, Call) and group.operator == "tuple" else (group,)


def _joint_entropy(scope: Scope, call: Call, parts: list[Term]) -> Term:
    context = scope.context
    if all(part.random and is_gaussian(context, part) and part.shape[1] == 1 for part in parts):
        if len(parts) > 1 and all(part.shape == SCALAR for part in parts):
            size = len(parts)
            grid = tuple(covariance(context, x, y) for x in parts for y in parts)
            return laws.gaussian_entropy(Term("grid", grid, None, (size, size)))
        if len(parts) == 1:
            return laws.gaussian_entropy(covariance(context, parts[0], parts[0]))
    match parts, laws.draws(*parts):
        case [part], [draw] if (found := plain_law(context, draw)) and not (
            found.random or laws.is_discrete(found)
        ):
            x = variable()
            slope = directional(substitute(part, {draw: x}), x)
            if _is_affine(part, draw):
                return laws.entropy(found) + log(absolute(substitute(slope, {x: ZERO})))
    raise Unsupported(
        f"in {to_text(call)}: expected sums of multiples of normal draws, or a multiple of one draw",
        call.span,
    )


def _is_affine(term: Term, draw: Term) -> bool:
    random = [arg for arg in term.args if arg.random]
    is_linear = term.op == "add" or (term.op == "mul" and len(random) == 1)
    return term is draw or (is_linear and all(_is_affine(arg, draw) for arg in random))
