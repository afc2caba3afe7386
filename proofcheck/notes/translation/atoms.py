"""Letters, members of families and values of functions, each entered in the ledger as it is met."""

from typing import TYPE_CHECKING

from proofcheck.notation.tree import Call, Expr, Index, Name
from proofcheck.notes.formulas.operators import is_built_in, stem
from proofcheck.notes.formulas.shapes import (
    LAWS,
    SIZES,
    Unreadable,
    applied,
    call,
    head,
    is_call,
    names,
    parts,
)
from proofcheck.notes.translation import binders, masses, quantities
from proofcheck.notes.translation.ledger import BIT, Symbol
from proofcheck.notes.translation.uses import subscripts

if TYPE_CHECKING:
    from proofcheck.notes.translation.translator import Translator

_ASYMPTOTIC = ("O", "o", "calO", "Theta", "Omega", "Otilde")


def atom(t: "Translator", shape: Expr, numeric: bool) -> Expr:
    """A letter, a member of a family or a function's value."""
    if binding := t.ranging(shape):
        return t.ledger.number(shape, binding.key) if numeric else shape
    if isinstance(shape, Call) and (norm := quantities.norm(t, shape)):
        return norm
    target, *inside = parts(shape, "apply")
    name, sub, sup = head(target)
    if applied(target).name in LAWS and inside:
        return Index(t.law(target), tuple(map(t.value, parts(inside[0], ","))))
    if not name or sup or name in ("...", "·"):
        raise Unreadable(f"`{' '.join(shape.span.text.split())[:40]}` is not understood")
    if name == "ind" and sub:
        return call("ind", t.event(sub))
    if name in t.letters.distributions and not t.helped.declares(name):
        return masses.mass(t, target, None)
    indices = [*(subscripts(sub) if sub else ()), *(i for each in inside for i in parts(each, ","))]
    if name in t.bound and indices:  # a function that a sup ranges over
        return Index(Name(name), tuple(t.element(each, f"{name}#{k}") for k, each in enumerate(indices)))
    if t.helped.declares(name):
        return t.helped.member(t, name, indices)
    if not indices and (constant := _constant(t, name)):
        return constant
    symbol = _symbol(t, name, len(indices), is_applied=bool(inside))
    if symbol.kind in ("convex", "concave"):
        return Index(Name(name), tuple(map(t.number, indices)))
    tree = Name(symbol.name, span=shape.span)
    members = tuple(t.element(each, symbol.index(k)) for k, each in enumerate(indices))
    member = Index(tree, members, span=shape.span) if members else tree
    return t.ledger.number(member, symbol.values) if numeric else member


def _constant(t: "Translator", name: str) -> Expr | None:
    is_plain = not t.letters.kinds[name] and name not in t.letters.definitions
    if name in ("e", "pi", "infinity") and is_plain and name not in t.letters.random:
        return Name("inf" if name == "infinity" else name)
    return None


def _symbol(t: "Translator", name: str, arity: int, is_applied: bool) -> Symbol:
    letters, kinds = t.letters, t.letters.kinds[name]
    if name in _ASYMPTOTIC and is_applied:
        raise Unreadable("it is asymptotic")
    if ("vector" in kinds and not arity) or (name.endswith("vec") and name not in letters.random):
        raise Unreadable("it has vectors or matrices")
    is_reserved = name.startswith("bb") or name in ("H", "I", "#", "empty") or is_built_in(name)
    if is_reserved and name not in letters.definitions and name not in letters.random:
        raise Unreadable(f"{name.removeprefix('bb')} is not read here")
    own = f"{name}0" if not arity and name in letters.families else name
    if not arity and name in letters.definitions:
        return _defined(t, name, own)
    if name in letters.random:
        symbol = t.ledger.note(own, "random", arity)
        values = t.ledger.set(symbol.values)
        values.variables += [] if Name(own) in values.variables else [Name(own)]
        values.fixed = BIT if name in letters.events else values.fixed
        return symbol
    if (curvature := next(iter(kinds & {"convex", "concave"}), None)) and is_applied and arity == 1:
        return t.ledger.note(name, "convex" if curvature == "convex" else "concave")
    if arity:
        return t.ledger.note(name, "function" if is_applied else "real", arity)
    if kinds & {"function", "set"}:
        raise Unreadable(f"{name} is not a number")
    is_integer = (
        "integer" in kinds or name in t.parameters or (stem(name) in SIZES - {"d"} and "real" not in kinds)
    )
    return t.ledger.note(own, "integer" if is_integer else "real")


def _defined(t: "Translator", name: str, own: str) -> Symbol:
    if own not in t.ledger.symbols:
        if name in t.defining:
            raise Unreadable(f"{name} is defined in terms of itself")
        body = t.letters.definitions[name]
        if is_call(body, "unread"):
            raise Unreadable(f"the definition of {name} is not read")
        outer = t.bound, t.free
        t.bound, t.free = {}, {}
        t.defining.append(name)
        try:
            tree = call("ind", t.event(body)) if masses.is_event(t, body) else t.value(body)
            tree = binders.at_first_index(t, tree)
        finally:
            t.bound, t.free = outer
            t.defining.pop()
        symbol = t.ledger.note(own, "let")
        symbol.body = tree
        if key := t.set_of(tree):
            t.ledger.unify(symbol.values, key)
        elif name in t.letters.random:
            t.ledger.set(symbol.values).fixed = call("support", Name(own))
    return t.ledger.symbols[own]


def copy(t: "Translator", original: Expr, letter: Expr) -> Expr:
    """A fresh draw with the law of `original`, one for each letter that stands for such a copy."""
    if not t.letters.is_random(original):
        return t.number(original)
    law = call("law", t.number(original))
    if any(t.ranging(Name(name)) for name in names(original)):
        raise Unreadable("it takes copies of a family of variables")
    stem = names(letter)[0].rstrip("'") + "_copy"
    copies = [each for name, each in t.ledger.symbols.items() if name.startswith(stem)]
    symbol = next((each for each in copies if each.body == law), None)
    symbol = symbol or t.ledger.note(f"{stem}{len(copies) + 1}", "random")
    symbol.body = law
    return Name(symbol.name)
