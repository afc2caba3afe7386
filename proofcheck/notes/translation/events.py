"""Translates the shapes that stand for events: relations, and sets of outcomes built from letters."""

from proofcheck.notation.tree import Call, Comprehension, Expr, Name
from proofcheck.notes.formulas.shapes import (
    EVENTS,
    ONE,
    ORDERS,
    Unreadable,
    applied,
    bare,
    call,
    head,
    is_call,
    joined,
    parts,
    quoted,
    spanning,
)
from proofcheck.notes.translation import binders, sets
from proofcheck.notes.translation.translator import Translator


def is_event(t: Translator, shape: Expr) -> bool:
    match inner := bare(shape):
        case Call("each", (term, *_)):
            return is_event(t, term)
        case Call("^", (_, Name("c" | "complement"))):
            return True
        case Call("apply"):
            return applied(inner).name in ("union", "intersection")
    return is_call(inner, *EVENTS, "cup", "cap", "minus", ":") or head(inner).name in t.letters.events


def event(t: Translator, shape: Expr) -> Expr:
    shape = bare(shape)
    match shape:
        case Call("=" | "!=" as relation, (left, right)):
            return _equation(t, relation, left, right)
        case Call(relation, (left, right)) if relation in ORDERS:
            return call(relation, t.number(left), t.number(right), span=shape.span)
        case Call("in" | "not in" as relation, (left, right)):
            inside = sets.membership(t, left, right)
            return inside if relation == "in" else call("not", inside)
        case Call("," | "and" | "cap" | "*" | "or" | "cup" as connective, members):
            word = "or" if connective in ("or", "cup") else "and"
            return joined(word, [_operand(t, member, word) for member in members], shape.span)
        case Call("not", (inner,)) | Call("^", (inner, Name("c" | "complement" | "C"))):
            return call("not", event(t, inner), span=shape.span)
        case Call("minus", (first, second)):
            return call("and", event(t, first), call("not", event(t, second)))
        case Call(":" | "|", (Name("omega") | Call("in", (Name("omega"), _)), condition)):
            return event(t, condition)
        case Call("apply", _) if applied(shape).name in ("union", "intersection"):
            return binders.translated(t, shape)
        case Name(name) if name.endswith("bar") and name not in t.letters.definitions:
            t.letters.events.add(opposite := name.removesuffix("bar"))
            t.letters.random.add(opposite)
            return call("not", event(t, Name(opposite, span=shape.span)))
    if head(shape).name in t.letters.events and not head(shape).sup:
        return call("=", t.number(shape), ONE, span=shape.span)
    raise Unreadable(f"{quoted(shape.span)} is not read as an event")


def conjuncts(t: Translator, shape: Expr) -> tuple[Expr, ...]:
    """The events of a list, as in `Pr(A, B)` or `Pr(AB)`. The word "and" makes one event of several."""
    tree = _operand(t, shape, "and")
    return (tree,) if is_call(bare(shape), "and") else parts(tree, "and")


def _operand(t: Translator, member: Expr, word: str) -> Expr:
    if is_call(member, "each"):
        indicators = binders.each(t, member, lambda each: call("ind", event(t, each)))
        return call("=", call("max" if word == "or" else "min", indicators), ONE)
    return event(t, member)


def _equation(t: Translator, relation: str, left: Expr, right: Expr) -> Call:
    lefts, rights = parts(bare(left), ","), parts(bare(right), ",")
    if len(lefts) == len(rights) > 1:
        equations = [_equation(t, "=", *pair).args for pair in zip(lefts, rights, strict=True)]
        return call(relation, *(call("tuple", *side) for side in zip(*equations, strict=True)))
    first, second = t.value(left), t.value(right)
    if any(isinstance(tree, Comprehension) or is_call(tree, "tuple") for tree in (first, second)):
        return call(relation, first, second, span=left.span)
    key, other_key, binding = t.set_of(first), t.set_of(second), t.ranging(bare(right))
    if key and binding and binding.ends:
        t.element(right, key)
    elif key and other_key:
        t.table.unify(key, other_key)
    else:
        first, second = t.number(left), t.number(right)
    return call(relation, first, second, span=spanning(left.span, right.span))
