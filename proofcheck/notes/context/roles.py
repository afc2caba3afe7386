"""Tests on the form of a chain, which tell a definition or a condition from a claim."""

import re
from dataclasses import replace

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.context import vocabulary
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.facts import is_constant
from proofcheck.notes.context.types import LAW_NAMES
from proofcheck.notes.context.understanding import Assertion, Understanding
from proofcheck.notes.formulas.operators import MASS_LETTERS, quantity
from proofcheck.notes.formulas.shapes import (
    BIG,
    ORDERS,
    TWO,
    ZERO,
    applied,
    argument,
    bare,
    call,
    calls,
    head,
    is_call,
    names,
    nodes,
    parts,
)
from proofcheck.notes.formulas.statements import Chain, Link

CHECKED = ORDERS | {":=", "=:", "approx", "propto", "roughly"}
READ = ORDERS | {":=", "=:", "!=", "in", "not in", "~", "subset", "perp", "->", ":", "same law", "assigns"}
_PROBABILISTIC = frozenset({"P", "p", "Pr", "bbE", "E", "sum"})


def copies(definition: tuple[Expr, Expr], understanding: Understanding) -> list[Expr]:
    """The independent copies of its arguments that a definition speaks of."""
    copies = [fact for fact, _ in understanding.facts if is_call(fact, "copy of")]
    return [fact for fact in copies if parts(fact, "copy of")[1] in nodes(definition[0])]


def operator_letters(chain: Chain) -> frozenset[str]:
    """Those such as the `H` of `H(X)`, which the text may have given another meaning."""
    found = (node for side in chain.sides for node in calls(side, "apply"))
    return frozenset(applied(node).name for node in found if quantity(node) or applied(node).name == "e")


def undifferentiated(target: Expr) -> Expr | None:
    """The `f(x)` of `f'(x)`."""
    name = applied(target).name
    is_derivative = is_call(target, "apply") and isinstance(target.args[0], Name) and name.endswith("'")
    return call("apply", Name(name.rstrip("'")), parts(target, "apply")[1]) if is_derivative else None


def transposed(chain: Chain) -> set[str]:
    powers = (node for side in chain.sides for node in calls(side, "^"))
    return {head(node).name for node in powers if node.args[1] == Name("top")} - {""}


def as_information(pair: Expr, chain: Chain) -> Link | None:
    """That two variables are independent, as an equation in the place of a chain."""
    members = parts(bare(pair), ",")
    if len(members) != 2:
        return None
    return replace(
        chain.links[0], left=call("apply", Name("I"), call(";", *members)), relation="=", right=ZERO
    )


def as_moments(link: Link) -> tuple[Link, ...]:
    """What `a X + b ~ N(m, s^2)` says of a mean and a variance. With no square, `s` may be either."""
    law, parameters = applied(link.right).name, parts(argument(link.right), ",")
    is_normal = link.relation == "~" and LAW_NAMES.get(law.lower()) == "normal" and len(parameters) == 2
    is_derived = is_call(bare(link.left), "+", "row", "/") or head(link.left).name.endswith("bar")
    if not (is_normal and is_derived and TWO in nodes(parameters[1])):
        return ()
    moments = (call("apply", Name(name), link.left) for name in ("bbE", "Var"))
    return tuple(
        replace(link, left=a, relation="=", right=b) for a, b in zip(moments, parameters, strict=True)
    )


def is_order(chain: Chain) -> bool:
    return all(link.relation in ORDERS for link in chain.links)


def is_helped(target: Expr, annotations: Annotations) -> bool:
    """Whether a comment has already said what this stands for."""
    name, is_plain = names(target)[0], isinstance(target, Name)
    meant = [each.pattern for each in annotations.meanings if names(each.pattern)[:1] == [name]]
    return annotations.indexed.get(name) == (not is_plain) or any(
        isinstance(each, Name) == is_plain for each in meant
    )


def defines_ours(assertion: Assertion, text: str) -> bool:
    """Whether this is the definition of a quantity that we know, such as "let H(X) = -sum ..."."""
    link = assertion.chain.links[0]
    spelled_out = any(head(node).name in ("sum", "sup", "max") for node in nodes(link.right))
    spelled_out |= "define" in text and any(map(quantity, nodes(link.right)))
    is_ours = quantity(link.left) not in ("", "E", "ind")
    return is_ours and (link.relation == ":=" or (link.relation == "=" and spelled_out and assertion.lasting))


def gives_masses(chain: Chain) -> bool:
    """Whether this is like `p(x) = 1/n` or `P_X(0) = P_X(1) = 1/2`, which say what some masses are."""
    if not _is_mass(chain.sides[0]) or any(link.relation not in ("=", ":=") for link in chain.links):
        return False
    if values := [side for side in chain.sides if not _is_mass(side)]:
        return _PROBABILISTIC.isdisjoint(names(call(",", *values)))
    return all(is_constant(parts(side, "apply")[1]) for side in chain.sides)


def _is_mass(shape: Expr) -> bool:
    """Whether this is `p` or `P` at a point, rather than of an event."""
    if applied(shape).name not in ("p", "P"):
        return False
    return not calls(parts(shape, "apply")[1], *ORDERS, "!=", "in", "cup", "cap")


def against_ours(definition: tuple[Expr, Expr], chain: Chain, text: str) -> Chain | None:
    """The claim that a definition agrees with ours, if its sentence calls it by a name that we know."""
    target, body = definition
    if not (isinstance(target, Call) and target.operator == "apply") or re.search(vocabulary.VARIANTS, text):
        return None
    named = [name for name, pattern in vocabulary.QUANTITIES.items() if re.search(pattern, text)]
    if len(named) != 1 or applied(target).name not in vocabulary.LETTERS[named[0]]:
        return None
    ours, arity = (call("_", Name("h"), Name("b")), 1) if named == ["hb"] else (Name(named[0]), 2)
    if len(parts(target.args[1], ",", "||", ";")) != arity:
        return None
    link = replace(chain.links[0], left=call("apply", ours, target.args[1], span=target.span), right=body)
    return Chain((link,), chain.span)


def variation_in(link: Link) -> str:
    """If this is a formula for total variation: whether that is `half` the L1 distance, or the `whole`."""
    if quantity(link.left) != "TV" or link.relation not in ("=", ":="):
        return ""
    is_distance = calls(link.right, "norm") or names(link.right)[:1] == ["sum"]
    return "whole" if is_distance and TWO not in nodes(link.right) else "half"


def spells_out(link: Link) -> bool:
    """Whether a step gives a quantity as a sum over masses, as its definition does."""
    if link.relation not in ("=", ":=") or not quantity(link.left):
        return False
    return not BIG.isdisjoint(names(link.right)) and not any(map(quantity, nodes(link.right)))


def relates_quantities(link: Link) -> bool:
    """Whether an equation gives a quantity or a mass in terms of others."""

    def is_known(shape: Expr) -> bool:
        return bool(quantity(shape)) or applied(shape).name in MASS_LETTERS

    if link.relation not in ("=", ":=") or not is_known(link.left):
        return False
    is_sum = not BIG.isdisjoint(names(link.right))
    return is_sum or quantity(link.left) == "hb" or any(map(is_known, nodes(link.right)))
