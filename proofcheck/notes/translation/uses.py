"""Finds the ways in which a shape uses its letters, from which their kinds are inferred."""

from collections.abc import Callable, Iterator

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.formulas.operators import MASS_LETTERS, quantity, stem
from proofcheck.notes.formulas.shapes import (
    BIG,
    COMPARISONS,
    EVENTS,
    SIZES,
    applied,
    argument,
    bare,
    call,
    calls,
    counters,
    head,
    is_call,
    names,
    parts,
)

AVERAGES = ("E", "Var", "Cov")
_CONSTANTS = ("e", "pi", "infinity", "·", "complement")


def is_variable(shape: Expr) -> bool:
    """Not so of `P` in "the distribution P, with mass function p"."""
    return bool(names(shape)) and stem(names(shape)[0]) not in MASS_LETTERS


def is_meant(shape: Expr) -> bool:
    """Whether a shape uses a meaning that a comment gave."""
    return bool(calls(shape, "meant"))


def compares(shape: Expr) -> bool:
    """Whether there is a relation in a shape, other than in the subscript of its operator."""
    return bool(calls(argument(shape), *COMPARISONS))


def leaves(shape: Expr) -> Iterator[str]:
    """The letters whose values a shape uses, outside any average in it."""
    match shape:
        case Name(name) if name not in _CONSTANTS:
            yield name
        case Call("_", (Name(name), sub)):
            yield name
            yield from filter(_may_be_random_index, leaves(sub))
        case Call("_", (Call("norm"), _)):
            return
        case Call("^", (inner, Name("c" | "complement"))) | Call("is" | "copy", (inner, _)):
            yield from leaves(inner)
        case Call("each", (term, Name(counter), *_)):
            yield from (name for name in leaves(term) if name != counter)
        case Call("apply", (_, inside)) if quantity(shape) in AVERAGES or applied(shape).name == "Pr":
            for condition in slots(inside)[1]:
                yield from () if is_call(condition, *EVENTS) else leaves(condition)
        case Call("apply", (target, inside)):
            is_probability = stem(head(target).name) in MASS_LETTERS and is_call(slots(inside)[0][0], *EVENTS)
            if quantity(shape) not in ("H", "I", "KL", "TV") and not is_probability:
                bound = counters(head(target).sub) if head(target).name in BIG else ()
                yield from (name for name in leaves(inside) if name not in bound)
        case Call(operator, args) if operator not in ("unread", "undefined", "table", "norm"):
            for arg in args:
                yield from leaves(arg)


def _may_be_random_index(name: str) -> bool:
    return (name[0].isupper() and name not in SIZES) or name == "theta"


def subscripts(sub: Expr) -> list[Expr]:
    """The indices in a subscript. `a_{ij}` has two, and so has `a_{i,1:n}`."""
    if all(isinstance(factor, Name) for factor in parts(sub, "*")):
        return list(parts(sub, "*"))
    indices: list[Expr] = []
    for run in parts(sub, ":"):
        first, *others = parts(run, ",")
        indices += [call(":", indices.pop(), first) if indices else first, *others]
    return indices


def slots(inside: Expr, is_whole: Callable[[Expr], bool] = lambda _: False) -> tuple[list[Expr], list[Expr]]:
    """The members of the list before the bar, and of that after it."""

    def members(shape: Expr) -> list[Expr]:
        if is_whole(shape):
            return [shape]
        shape = bare(shape)
        listed = is_call(shape, "*") and all(head(f).name or is_call(f, "each") for f in parts(shape, "*"))
        items = parts(shape, ",", "*") if listed or is_call(shape, ",") else ()
        return [each for item in items for each in members(item)] or [shape]

    first, *rest = parts(inside, "|")
    return members(first), [each for part in rest for each in members(part)]
