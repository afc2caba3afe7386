"""Tests on the form of a chain, which tell a definition or a condition from a claim."""

from dataclasses import replace

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.context import vocabulary
from proofcheck.notes.context.comments import Help
from proofcheck.notes.context.facts import (
    Role,
    is_constant,
)
from proofcheck.notes.context.prose import Assertion, Understanding
from proofcheck.notes.context.sentences import Sentence
from proofcheck.notes.formulas.operators import MASS_LETTERS, quantity
from proofcheck.notes.formulas.shapes import BIG, ORDERS, applied, call, head, is_call, names, nodes, parts
from proofcheck.notes.formulas.statements import Chain, Link


def copies(definition: tuple[Expr, Expr], understanding: Understanding) -> list[Expr]:
    """The independent copies of its arguments that a definition speaks of."""
    copies = [fact for fact, _ in understanding.facts if is_call(fact, "copy of")]
    return [fact for fact in copies if parts(fact, "copy of")[1] in nodes(definition[0])]


def is_order(chain: Chain) -> bool:
    return all(link.relation in ORDERS for link in chain.links)


def is_helped(target: Expr, help: Help) -> bool:
    """Whether a comment has already said what this stands for."""
    name, is_plain = names(target)[0], isinstance(target, Name)
    meant = [each.pattern for each in help.meanings if names(each.pattern)[:1] == [name]]
    return help.indexed.get(name) == (not is_plain) or any(
        isinstance(each, Name) == is_plain for each in meant
    )


def defines_ours(assertion: Assertion) -> bool:
    """Whether this is the definition of a quantity that we know, such as "let H(X) = -sum ..."."""
    link = assertion.chain.links[0]
    spelled_out = any(head(node).name in ("sum", "sup", "max") for node in nodes(link.right))
    is_ours = quantity(link.left) not in ("", "E", "ind")
    return is_ours and (link.relation == ":=" or (link.relation == "=" and spelled_out and assertion.lasting))


def gives_masses(chain: Chain) -> bool:
    """Whether this is like `p(x) = 1/n` or `P_X(0) = P_X(1) = 1/2`, which say what some masses are."""
    masses = [
        side
        for side in chain.sides
        if applied(side).name in ("p", "P") and _is_point(parts(side, "apply")[1])
    ]
    rest = {name for side in chain.sides if side not in masses for name in names(side)}
    is_literal = len(masses) < len(chain.sides) or all(
        is_constant(parts(side, "apply")[1]) for side in masses
    )
    is_equation = all(link.relation in ("=", ":=") for link in chain.links)
    return (
        is_equation
        and chain.sides[0] in masses
        and is_literal
        and rest.isdisjoint(("P", "p", "Pr", "bbE", "E", "sum"))
    )


def _is_point(inside: Expr) -> bool:
    return not any(is_call(node, *ORDERS, "!=", "in", "cup", "cap") for node in nodes(inside))


def against_ours(definition: tuple[Expr, Expr], chain: Chain, sentence: Sentence) -> list[tuple[Chain, Role]]:
    """The claim that a definition agrees with ours, if the text calls it by a name that we know."""
    target, body = definition
    text = " ".join(sentence.words)
    named = [name for name, pattern in vocabulary.QUANTITIES.items() if pattern.search(text)]
    if len(named) != 1 or not isinstance(target, Call) or target.operator != "apply":
        return []
    arguments = parts(target.args[1], ",", "||", ";")
    is_usual = applied(target).name in vocabulary.LETTERS[named[0]] and not vocabulary.VARIANTS.search(text)
    if len(arguments) != (1 if named == ["hb"] else 2) or not is_usual:
        return []
    ours = call("_", Name("h"), Name("b")) if named == ["hb"] else Name(named[0])
    link = replace(chain.links[0], left=call("apply", ours, target.args[1], span=target.span), right=body)
    return [(Chain((link,), chain.span), Role.CLAIM)]


def spells_out(link: Link, loosely: bool = False) -> bool:
    """Whether a step has the form of a definition: a quantity as a sum, or `loosely` by other quantities."""
    quantities = [node for node in nodes(link.right) if quantity(node) or applied(node).name in MASS_LETTERS]
    is_sum = not BIG.isdisjoint(names(link.right)) and not any(map(quantity, quantities))
    is_head = quantity(link.left) or (loosely and applied(link.left).name in MASS_LETTERS)
    return link.relation in ("=", ":=") and bool(
        is_head and (is_sum or (loosely and (quantities or quantity(link.left) == "hb")))
    )
