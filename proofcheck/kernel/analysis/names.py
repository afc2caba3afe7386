"""The normal form of guards, of declared names, and of the members of recursions."""

from contextlib import suppress

from proofcheck.core.analysis.terms import Term, substitute
from proofcheck.kernel.analysis.numbers import form
from proofcheck.kernel.analysis.polynomials import (
    Poly,
    Unknown,
    constant,
    single,
)
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.signs import NONNEGATIVE, NULL, POSITIVE


def passes(scope: Scope, term: Term) -> Poly:
    """Checks a guard. Gives what its body is to be multiplied by: if that is 0, it need not be defined."""
    test = term.args[0]
    match term.op:
        case "when":
            scope.require(scope.value(test), POSITIVE if term.value else NONNEGATIVE)
        case "regular":
            value = scope.value(test)
            if 0 in scope.sign(value):  # not `Undefined`, and not even a strict scope may pass over it
                raise Unknown("the chain rule may not apply", value)
        case "whole":
            if not (scope.strict or scope.is_integer(scope.value(test))):
                raise Unknown(f"{test} may not be an integer")
        case "only":
            return scope.value(test)
    return constant(1)


@form("when", "regular", "whole", "only", "after")
def _guarded(scope: Scope, term: Term) -> Poly:
    if term.op == "after":
        _check_defined(scope, term.args[0])
    event = passes(scope, term)
    if event.rational is not None:
        return scope.extended(term.args[1]) if event else event
    return event * scope.surely(term.args[1])


def _check_defined(scope: Scope, term: Term) -> None:
    if not scope.strict:
        scope.value(term if term.shape == (1, 1) else Term("trace", (term.T * term,)))


def member(scope: Scope, term: Term) -> Term:
    """A declared member with its indices in normal form, or else the body that a recursion gives it."""
    declaration = scope.context.declarations[term.value]
    indices = tuple(scope.value(index).term for index in term.args)
    own = Term(term.op, indices, term.value, term.shape)
    if declaration.pieces:
        return _unfolded(scope, own)
    at = {each.var: index for each, index in zip(declaration.over, indices, strict=True)}
    if all(scope.is_within(*(substitute(part, at) for part in each)) for each in declaration.over):
        if indices and own not in scope.known and term.shape == (1, 1):
            scope.known[own] = single(own)
            for bound in declaration.bounds():
                scope.assume(bound._replace(lhs=substitute(bound.lhs, at), rhs=substitute(bound.rhs, at)))
    elif not scope.strict:
        raise Unknown(f"{own} may be outside its family")
    return own


def piece_of(scope: Scope, term: Term) -> Term | None:
    """The body of the first piece that holds a member, if the pieces before it are known not to."""
    for piece in scope.context.declarations[term.value].pieces:
        at = piece.solved(term.args)
        with suppress(Unknown):
            gaps = [
                scope.sign(scope.surely(substitute(a, at) - b))
                for a, b in zip(piece.indices, term.args, strict=True)
            ]
            ranges = [[substitute(part, at) for part in each] for each in piece.over]
            if all(gap == NULL for gap in gaps) and all(scope.is_within(*each) for each in ranges):
                return substitute(piece.body, at)
            beyond = (scope.sign(scope.surely(gap)) for k, low, high in ranges for gap in (low - k, k - high))
            if any(0 not in gap for gap in gaps) or POSITIVE in beyond:
                continue
        break
    return None


def _unfolded(scope: Scope, term: Term) -> Term:
    """Where no piece is known to hold it, a member is an atom. Only a model shows that it is defined."""
    if scope.context.declarations[term.value].kind == "let" and (body := piece_of(scope, term)):
        return body
    return term


@form("name", "draw")
def _name(scope: Scope, term: Term) -> Poly:
    found = member(scope, term)
    return (
        single(found)
        if found.value == term.value and found.op == term.op and _is_stuck(scope, found)
        else scope.value(found)
    )


def _is_stuck(scope: Scope, term: Term) -> bool:
    return not scope.context.declarations[term.value].pieces or _unfolded(scope, term) is term
