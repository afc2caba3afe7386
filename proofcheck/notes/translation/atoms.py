"""Translates letters, members of families and values of functions, and enters them in the symbol table."""

from proofcheck.notation import replace, walk
from proofcheck.notation.tree import Expr, Index, Name
from proofcheck.notes.formulas.lexicon import TRIGONOMETRY
from proofcheck.notes.formulas.operators import ASYMPTOTIC, COUNTERS, is_built_in, stem
from proofcheck.notes.formulas.shapes import (
    DOTS,
    HOLE,
    INFINITY,
    LAWS,
    ONE,
    SIZES,
    Unreadable,
    applied,
    call,
    head,
    is_call,
    is_macro,
    names,
    parts,
    quoted,
)
from proofcheck.notes.translation import declared, events, masses, quantities
from proofcheck.notes.translation.symbols import BIT, Symbol
from proofcheck.notes.translation.translator import Translator
from proofcheck.notes.translation.uses import subscripts

_ANALYTIC = {
    **dict.fromkeys(("derivative", "partial", "nabla"), "a derivative"),
    **dict.fromkeys(("top", "det", "'"), "vectors or matrices"),
    **dict.fromkeys(TRIGONOMETRY, "trigonometry"),
    **{"int": "an integral", "%": "a percentage"},
}
_CONSTANTS = {"e": Name("e"), "pi": Name("pi"), "infinity": INFINITY}


def atom(t: Translator, shape: Expr, numeric: bool) -> Expr:
    """A letter, a member of a family or a function's value."""
    if binding := t.ranging(shape):
        return t.table.number(shape, binding.key) if numeric else shape
    if norm := quantities.norm(t, shape):
        return norm
    target, *inside = parts(shape, "apply")
    name, sub, sup = head(target)
    arguments = parts(inside[0], ",") if inside else ()
    if applied(target).name in LAWS:
        return Index(t.law(target), tuple(map(t.value, arguments)))
    if sup or name in ("", DOTS.name, HOLE.name):
        raise Unreadable(f"{quoted(shape.span)} is not understood")
    if name == "ind" and sub:
        return call("ind", t.event(sub))
    if name in t.letters.distributions and not t.annotated.declares(name):
        return masses.mass(t, target, None)
    indices = [*(subscripts(sub) if sub else ()), *arguments]
    if name in t.bound and indices:  # a function that a sup ranges over
        return Index(Name(name), tuple(t.element(each, f"{name}#{k}") for k, each in enumerate(indices)))
    if t.annotated.declares(name):
        return declared.member(t, name, indices)
    if name in _CONSTANTS and not indices and not t.letters.is_told(name):
        return _CONSTANTS[name]
    symbol = _symbol(t, name, len(indices), is_applied=bool(inside))
    if symbol.kind in ("convex", "concave"):
        return Index(Name(name), tuple(map(t.number, indices)))
    tree = Name(symbol.name, span=shape.span)
    members = tuple(t.element(each, symbol.index(k)) for k, each in enumerate(indices))
    member = Index(tree, members, span=shape.span) if members else tree
    return t.table.number(member, symbol.values) if numeric else member


def _symbol(t: Translator, name: str, arity: int, is_applied: bool) -> Symbol:
    letters, kinds = t.letters, t.letters.kinds[name]
    _refuse_out_of_reach(t, name, arity, is_applied)
    own = f"{name}0" if not arity and name in letters.families else name  # the x beside the x_i
    if not arity and name in letters.definitions:
        return t.table.symbols.get(own) or _defined(t, name, own)
    if name in letters.random:
        symbol = t.table.note(own, "random", arity)
        values = t.table.set(symbol.values)
        if Name(own) not in values.variables:
            values.variables.append(Name(own))
        if name in letters.events:
            values.fixed = BIT
        return symbol
    if kinds & {"convex", "concave"} and is_applied and arity == 1:
        return t.table.note(name, "convex" if "convex" in kinds else "concave")
    if arity:
        return t.table.note(name, "function" if is_applied else "real", arity)
    if kinds & {"function", "set"}:
        raise Unreadable(f"{name} is not a number")
    is_size = stem(name) in SIZES - {"d"} and "real" not in kinds
    is_integer = is_size or "integer" in kinds or name in letters.parameters
    return t.table.note(own, "integer" if is_integer else "real")


def _refuse_out_of_reach(t: Translator, name: str, arity: int, is_applied: bool) -> None:
    is_random = name in t.letters.random
    if name in ASYMPTOTIC and is_applied:
        raise Unreadable("it is asymptotic")
    if is_macro(name):
        raise Unreadable(f"{name} is not defined")
    if name in _ANALYTIC:
        raise Unreadable(f"it has {_ANALYTIC[name]}")
    if ({"vector", "matrix", "symmetric"} & t.letters.kinds[name] and not arity) or (
        name.endswith("vec") and not is_random
    ):
        raise Unreadable("it has vectors or matrices")
    is_reserved = name.startswith("bb") or name in ("H", "I", "#", "empty") or is_built_in(name)
    if is_reserved and not is_random and name not in t.letters.definitions:
        raise Unreadable(f"{name.removeprefix('bb')} is not read here")


def _defined(t: Translator, name: str, own: str) -> Symbol:
    tree = _body(t, name)
    symbol = t.table.note(own, "let")
    symbol.body = tree
    if key := t.set_of(tree):
        t.table.unify(symbol.values, key)
    elif name in t.letters.random:
        t.table.set(symbol.values).fixed = call("support", Name(own))
    return symbol


def _body(t: Translator, name: str) -> Expr:
    """That of a definition, in which the letters that are bound where it is used mean nothing."""
    if name in t.defining:
        raise Unreadable(f"{name} is defined in terms of itself")
    if is_call(body := t.letters.definitions[name], "unread"):
        raise Unreadable(f"the definition of {name} is not read")
    outer, t.bound, t.free = (t.bound, t.free), {}, {}
    t.defining.append(name)
    try:
        tree = call("ind", t.event(body)) if events.is_event(t, body) else t.value(body)
        for free in t.free:  # in `mu = E[X_i]` any member will do, so take the first
            if free not in COUNTERS:
                raise Unreadable(f"a definition depends on {free}")
            for node in [node for node in walk(tree) if node == Name(free)]:
                tree = replace(tree, node, ONE)
        return tree
    finally:
        t.bound, t.free = outer
        t.defining.pop()


def copy(t: Translator, original: Expr, letter: Expr) -> Expr:
    """A fresh draw with the law of `original`, one for each letter that stands for such a copy."""
    if not t.letters.is_random(original):
        return t.number(original)
    law = call("law", t.number(original))
    if any(t.ranging(Name(name)) for name in names(original)):
        raise Unreadable("it takes copies of a family of variables")
    prefix = names(letter)[0].rstrip("'") + "_copy"
    copies = [each for name, each in t.table.symbols.items() if name.startswith(prefix)]
    symbol = next((each for each in copies if each.body == law), None)
    symbol = symbol or t.table.note(f"{prefix}{len(copies) + 1}", "random")
    symbol.body = law
    return Name(symbol.name)
