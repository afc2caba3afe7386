"""Which subscripts are indices, as in `x_i`, and which only label, as in `P_e` and `X_1`."""

from collections import defaultdict
from dataclasses import replace

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.formulas.operators import COUNTERS, MASS_LETTERS, is_built_in, quantity, stem
from proofcheck.notes.formulas.shapes import (
    BIG,
    SIZES,
    call,
    calls,
    counters,
    head,
    is_call,
    mapped,
    names,
    parts,
    spelling,
)


def selector(sub: Expr | None) -> bool:
    """Whether a mass function's subscript names its variables, as in `P_{X|Y}`, rather than labels it."""
    if sub is None:
        return False
    first = parts(sub, "|")[0]
    letters = names(first)
    starts_with_variable = bool(letters) and letters[0][0].isupper() and letters[0] not in SIZES
    return starts_with_variable or is_call(first, "meant") or not {"X", "Y", "Z"}.isdisjoint(letters)


def _counters_in(shape: Expr) -> set[str]:
    """The letters that a sum, a draw, some dots or a table binds."""
    heads = [head(each) for each in calls(shape, "_")]
    found = {
        name for each in heads if each.name in BIG or is_call(each.sub, "~") for name in counters(each.sub)
    }
    found.update(*(names(each.args[1]) for each in calls(shape, "each")))
    return found.union(*(names(each.args[0]) for each in calls(shape, "table")))


def _values_in(shape: Expr) -> set[str]:
    """The letters that a variable is compared with, as `i` is in `A = i`."""
    events = (each.args for each in calls(shape, "=", "!=") if head(each.args[0]).name[:1].isupper())
    return {value.name for *_, value in events if isinstance(value, Name) and value.name[0].islower()}


def _are_indices(subs: set[Expr], bound: set[str]) -> bool:
    """Whether the subscripts of one letter are: one is bound, or several are in counters and actions."""
    letters = {letter for sub in subs for letter in names(sub)}
    are_usual = all(name in COUNTERS | SIZES | {"a"} or name[0] in "AIJ" for name in letters)
    return bool(letters & bound) or (len(subs) > 1 and bool(letters) and are_usual)


def labelled(shapes: list[Expr], indexed: set[str], declared: set[str]) -> tuple[list[Expr], set[str]]:
    """The shapes with each label made part of its name, and the letters that have indices."""
    shapes = [_lowered_scripts(shape) for shape in shapes]
    whole = call(",", *shapes)
    bound = _counters_in(whole)
    scripts: defaultdict[str, set[Expr]] = defaultdict(set)
    for name, sub, _ in map(head, calls(whole, "_")):
        if sub and not is_built_in(name) and not (stem(name) in MASS_LETTERS and selector(sub)):
            scripts[name].add(sub)
    varying = bound | _values_in(whole)
    laws = {law.name for each in calls(whole, "~") for law in each.args[1:2] if isinstance(law, Name)}
    families = indexed | {
        name for name, subs in scripts.items() if name in laws or _are_indices(subs, varying)
    }
    indices = bound | COUNTERS | SIZES

    def is_index(name: str, sub: Expr) -> bool:
        if f"{name}_{spelling(sub)}" in declared:
            return False
        is_one_letter = isinstance(sub, Name) and len(sub.name.rstrip("'")) == 1 and sub.name != "e"
        is_usual = is_one_letter or all(letter in indices or letter[0].isupper() for letter in names(sub))
        return name in indexed or (name in families and is_usual)

    def visit(shape: Expr) -> Expr:
        match shape:
            case Name(name) if name.endswith("vec") and (name[:-3] in scripts or stem(name) in MASS_LETTERS):
                return Name(name[:-3], span=shape.span)
            case Call("apply", (target, inside)) if quantity(shape):
                has_law = head(target).sub and quantity(shape) == "E"
                return replace(shape, args=(mapped(target, visit) if has_law else target, visit(inside)))
            case Call("_", (Name(name), sub)) if sub in scripts.get(name, ()) and not is_index(name, sub):
                return Name(f"{name}_{spelling(sub)}", span=shape.span)
        return mapped(shape, visit)

    return [visit(shape) for shape in shapes], families


def _lowered_scripts(shape: Expr) -> Expr:
    """`x^{(i)}` as `x_i`."""
    match shape:
        case Call("^", (Name(name) as base, Call("()", (sub,)))):
            if name != "e" and not is_call(sub, "+", "*", "/", "neg"):
                return call("_", base, sub, span=shape.span)
    return mapped(shape, _lowered_scripts)
