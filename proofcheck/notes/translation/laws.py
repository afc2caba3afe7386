"""Distributions as wholes, as in `D(p || q)`: the notation's word for one, or else its mass at a point."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.formulas.shapes import (
    EVENTS,
    HOLE,
    LAWS,
    applied,
    argument,
    bare,
    call,
    calls,
    free_names,
    head,
    is_call,
    joined,
    mapped,
    names,
    nodes,
    parts,
    substituted,
)
from proofcheck.notes.rewriting.labels import selector
from proofcheck.notes.translation import declared, events, masses, sets
from proofcheck.notes.translation.translator import Translator
from proofcheck.notes.translation.uses import leaves, slots


def is_law(t: Translator, shape: Expr) -> bool:
    """Whether a shape is a distribution, or a mixture or product of them."""
    letters = t.letters
    for node in nodes(shape):
        name = head(node).name or applied(node).name
        if is_call(node, "table") or name in LAWS or name in letters.distributions:
            return not any(is_call(each, *EVENTS) for each in slots(argument(node))[0])
    defined = (letters.definitions.keys() - letters.random).intersection(leaves(shape))
    bodies = [letters.definitions[name] for name in defined]  # such as `(P + Q)/2`, which uses them whole
    return any(
        not calls(body, "apply") and letters.distributions.intersection(names(body)) for body in bodies
    )


def law(t: Translator, shape: Expr) -> Expr | None:
    """A distribution, if the notation has a word for it."""
    shape, letters = bare(shape), t.letters
    target, *inside = parts(shape, "apply")
    letter, sub, sup = head(target)
    if letter in LAWS and inside:
        return replace(_built_in(t, letter, inside[0]), span=shape.span)
    if is_call(shape, "meant"):
        return declared.meant(t, shape)
    if sup or not letter:
        return None
    if letter in letters.random and not inside:
        return call("law", t.value(shape), span=shape.span)
    if letter in letters.definitions and not inside:
        return law(t, letters.definitions[letter])
    if letter not in letters.distributions:
        return None
    if masses.is_plain(t, letter):
        return replace(masses.plain(t, letter, sub), span=shape.span)
    if sub or inside:
        first, given = masses.paired(t, letter, sub, inside[0] if inside else None)
    else:
        first, given = [masses.Slot(variable, None) for variable in _whose(t, letter)], []
    if not all(slot.variable for slot in first):
        return None
    variables = [masses.own_variable(t, letter, variable) for variable, _ in first if variable]
    return Call("law", tuple(variables), tuple(masses.as_events(t, letter, given)), span=shape.span)


def _built_in(t: Translator, name: str, inside: Expr) -> Call:
    if name == "bernoulli":
        return call(name, t.number(inside))
    if name == "uniform":
        domain = call("{}", inside) if is_call(inside, ",") else inside
        return call(name, t.table.domain(sets.key_of(t, domain)))
    return Call(name, tuple(t.variables(parts(inside, "|")[0])), tuple(t.given(inside)))


def _whose(t: Translator, letter: str) -> list[Expr]:
    """The variables whose law a bare `p` is."""
    letters = t.letters
    if not letters.main:
        letters.random.add("X")
    return [letters.law_of[letter]] if letter in letters.law_of else [*map(Name, letters.main or ["X"])]


def outcomes_key(t: Translator, tree: Expr | None) -> str | None:
    """The key of the set that a distribution of one variable is on."""
    if tree is None or isinstance(tree, Call):
        return t.set_of(tree.args[0]) if is_call(tree, "law") and len(tree.args) == 1 else None
    symbol = t.table.symbol_of(tree)
    return symbol.index(symbol.arity) if symbol else declared.index_key(t, tree)


class Pointwise(NamedTuple):
    mass: Expr  # a shape
    point: list[str]  # the letters at which it is taken
    given: list[str]  # those after its bar


def pointwise(t: Translator, shape: Expr, values: Sequence[Expr] = ()) -> Pointwise:
    """A distribution as its mass at these values, or at letters that suit it."""
    point, given = list[str](), list[str]()
    spare = next(
        (name for name in ("x", "x'") if name not in t.bound and name not in t.letters.families), "x''"
    )
    where = joined(",", values or [Name(spare)])

    def value(each: Expr) -> Expr:
        if isinstance(each, Name) and each.name in t.letters.random:
            return masses.default_value(each)
        return where if each == HOLE else each

    def arguments(node: Expr) -> tuple[list[Expr], list[Expr]]:
        if is_call(node, "apply"):
            first, rest = ([*map(value, side)] for side in slots(node.args[1]))
            return first, rest
        if not (selector(sub := head(node).sub) and sub):
            return [*parts(where, ",")], []
        first, rest = ([value(each) for each in side if not events.is_event(t, each)] for side in slots(sub))
        return list(values) if len(values) == len(first) else first, rest

    def visit(node: Expr) -> Expr:
        target = parts(node, "apply")[0]
        letter = head(target).name
        if is_call(node, "table"):
            point.extend(names(where))
            return call("()", substituted(node.args[1], {node.args[0]: where}))
        if isinstance(node, Name) and letter in t.letters.definitions and is_law(t, node):
            return call("()", visit(t.letters.definitions[letter]))
        if letter not in t.letters.distributions and letter != "Pr":
            return mapped(node, visit)
        first, rest = arguments(node)
        point.extend(each.name for each in first if isinstance(each, Name))
        given.extend(each.name for each in rest if isinstance(each, Name))
        inside = call("|", joined(",", first), joined(",", rest)) if rest else joined(",", first)
        return call("apply", target, inside, span=node.span)

    mass = visit(shape)
    t.letters.values.update(point, given)
    free = [name for name in dict.fromkeys(point + given) if name in free_names(mass)]
    return Pointwise(
        mass, [name for name in free if name in point], [name for name in free if name not in point]
    )
