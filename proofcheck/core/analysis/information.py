"""The meaning of entropies and divergences, beside matrices, calculus or named laws."""

from dataclasses import replace

from proofcheck.core.analysis import laws
from proofcheck.core.analysis.chance import (
    at_outcome,
    covariance,
    is_discrete,
    is_gaussian,
    is_law,
    is_plain,
    law,
    law_of,
    mean,
    regressed,
    same,
)
from proofcheck.core.analysis.derivatives import directional
from proofcheck.core.analysis.functions import absolute, log
from proofcheck.core.analysis.operators import rule
from proofcheck.core.analysis.scope import EVENTS, Family, Scope, Unsupported, Value
from proofcheck.core.analysis.terms import INFINITY, SCALAR, ZERO, Term, bind, mul, substitute, variable, zero
from proofcheck.notation import to_text
from proofcheck.notation.tree import Call, Expr
from proofcheck.source import InputError


@rule("KL", "TV")
def _divergence(scope: Scope, call: Call) -> Value:
    p, q = (law(scope, arg) for arg in call.args)
    if p.outcomes[2:] != q.outcomes[2:] or p.law.shape != q.law.shape:
        raise InputError("expected two laws on one set", call.span)
    is_gaussian_pair = p.law.value == q.law.value == "normal" and call.operator == "KL"
    if laws.is_discrete(p.law) != laws.is_discrete(q.law) or (p.law.shape != SCALAR and not is_gaussian_pair):
        raise scope.unsupported(call)
    return (laws.divergence if call.operator == "KL" else laws.variation)(p.law, q.law)


@rule("H", "h")
def _entropy(scope: Scope, call: Call) -> Value:
    scope, first, wants_discrete = replace(scope, chance=True), call.args[0], call.operator == "H"
    if len(call.args) == 1 and not call.given and (is_law(first) or isinstance(scope.value(first), Family)):
        found = law(scope, first).law
        if laws.is_discrete(found) == wants_discrete:
            return laws.entropy(found)
    elif all(is_discrete(scope.context, x) == wants_discrete for x in _variables(scope, call, *call.args)):
        return _joint(scope, call, *call.args) - _joint(scope, call)
    advice = (
        "continuous: its differential entropy is `h`" if wants_discrete else "discrete: its entropy is `H`"
    )
    raise InputError(f"{', '.join(map(to_text, call.args))} is {advice}", call.span)


@rule("I")
def _information(scope: Scope, call: Call) -> Value:
    if len(call.args) != 2:
        raise scope.unsupported(call)
    scope, (x, y) = replace(scope, chance=True), call.args
    return _joint(scope, call, x) + _joint(scope, call, y) - _joint(scope, call, x, y) - _joint(scope, call)


def _variables(scope: Scope, call: Call, *groups: Expr) -> list[Term]:
    flat = [
        x
        for each in groups
        for x in (each.args if isinstance(each, Call) and each.operator == "tuple" else [each])
    ]
    if any(isinstance(each, Call) and each.operator in EVENTS for each in flat):
        raise scope.unsupported(call)
    return list(map(scope.quantity, flat))


def _joint(scope: Scope, call: Call, *groups: Expr) -> Term:
    """The entropy of these and of what is given, against counting or length as each one needs."""
    context, parts = scope.context, _variables(scope, call, *call.given, *groups)
    if not parts:
        return ZERO
    if all(part.random and is_gaussian(context, part) and part.shape[1] == 1 for part in parts):
        found = ZERO
        while parts:  # by the chain rule
            first, *parts = parts
            found += laws.gaussian_entropy(covariance(context, first, first))
            parts = [regressed(context, part, first, zero(first.shape)) for part in parts]
        return found
    if is_plain(context, *parts) and (chained := _chained(parts, law_of(context))):
        return chained
    if all(is_discrete(context, part) for part in parts):
        values = {variable("", part.shape): part for part in parts}
        mass = mean(context, mul(*[same(part, value) for value, part in values.items()]))
        return -mean(context, at_outcome(scope, call, log(mass), values))
    message = "expected draws, sums of multiples of draws, or the `exp` or `log` of one"
    raise Unsupported(f"in {to_text(call)}: {message}", call.span)


def _chained(parts: list[Term], law_of: laws.LawOf) -> Term | None:
    """By the chain rule: first a draw whose law is fixed, and then the rest at each of its values."""
    first = next((part for part in parts if part.op == "draw" and not law_of(part).random), None)
    if first is None:
        return _of_one(parts[0], law_of) if len(parts) == 1 else None
    at, rest = {first: variable()}, list(parts)
    rest.remove(first)
    if not rest:
        return laws.entropy(law_of(first))
    later = _chained([substitute(part, at) for part in rest], lambda draw: substitute(law_of(draw), at))
    return later and laws.entropy(law_of(first)) + laws.average(law_of(first), at[first], later)


def _of_one(part: Term, law_of: laws.LawOf) -> Term | None:
    """The differential entropy of a function that is one to one in a continuous draw."""
    if part.op in ("exp", "log"):
        inner = _of_one(part.args[0], law_of)
        return inner and inner + laws.averaged(part.args[0] if part.op == "exp" else -part, law_of)
    members, x = laws.draws(part), variable()
    for draw in members if part.shape == SCALAR else ():
        own = law_of(draw)
        if (
            _is_affine(part, draw)
            and not laws.is_discrete(own)
            and draw not in laws.ancestors(members, law_of)
        ):
            line = substitute(part, {draw: x})
            shift, slope = (substitute(each, {x: ZERO}) for each in (line, directional(line, x)))
            if len(members) == 1 and not own.random:
                return laws.entropy(own) + log(absolute(slope))
            density = laws.averaged(laws.anywhere(own, (x - shift) / slope) / absolute(slope), law_of)
            return bind("integral", x, -(density * log(density)), -INFINITY, INFINITY)
    return None


def _is_affine(term: Term, draw: Term) -> bool:
    moving = [arg for arg in term.args if draw in laws.draws(arg)]
    is_linear = term.op == "add" or (term.op == "mul" and len(moving) == 1)
    return term is draw or (is_linear and all(_is_affine(arg, draw) for arg in moving))
