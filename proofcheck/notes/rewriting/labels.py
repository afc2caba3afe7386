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
    nodes,
    parts,
    spelling,
)


def selector(sub: Expr | None) -> bool:
    """Whether a mass function's subscript names its variables, as in `P_{X|Y}`, rather than labels it."""
    first = parts(sub, "|")[0] if sub else None
    if first is None or is_call(first, "meant"):
        return first is not None
    return any(name[0].isupper() and name not in SIZES for name in names(first)[:1]) or any(
        name in tuple("XYZ") for name in names(first)
    )


def labelled(shapes: list[Expr], indexed: set[str], declared: set[str]) -> tuple[list[Expr], set[str]]:
    """The shapes with each label made part of its name, and the letters that have indices."""
    shapes = [_lowered_scripts(shape) for shape in shapes]
    whole = call(",", *shapes)
    heads = [head(node) for node in nodes(whole) if head(node).sub]
    bound = {
        name for each in heads if each.name in BIG or is_call(each.sub, "~") for name in counters(each.sub)
    }
    bound |= {name for each in calls(whole, "each") for name in names(each.args[1])}
    bound |= {name for each in calls(whole, "table") for name in names(each.args[0])}
    scripts: defaultdict[str, set[Expr]] = defaultdict(set)
    for name, sub, _ in heads:
        if sub and not is_built_in(name) and not (stem(name) in MASS_LETTERS and selector(sub)):
            scripts[name].add(sub)
    indices = bound | COUNTERS | SIZES
    families = set(indexed)
    for name, subs in scripts.items():
        letters = {letter for sub in subs for letter in names(sub)}
        if letters & bound or (
            len(subs) > 1 and letters and all(n in indices or n[0] in "AIJ" for n in letters - {"a"})
        ):
            families.add(name)

    def is_index(name: str, sub: Expr) -> bool:
        letters = names(sub)
        is_one_letter = isinstance(sub, Name) and len(sub.name.rstrip("'")) == 1 and sub.name != "e"
        is_usual = is_one_letter or all(letter in indices or letter[0].isupper() for letter in letters)
        return f"{name}_{spelling(sub)}" not in declared and (
            name in indexed or (name in families and is_usual)
        )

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
        case Call("^", (Name(name) as base, Call("()", (sub,)))) if name != "e" and not is_call(
            sub, "+", "*", "/", "neg"
        ):
            return call("_", base, sub, span=shape.span)
    return mapped(shape, _lowered_scripts)
