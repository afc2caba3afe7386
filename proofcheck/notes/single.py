"""Reads one LaTeX formula as a claim, for `proofcheck check -c` and the API."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from proofcheck.notation import parse_claim
from proofcheck.notation.reading import whole
from proofcheck.notation.tree import Base, Claim, Expr, Name
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.facts import defined_by, facts_of
from proofcheck.notes.documents.macros import CUSTOMARY, Expander
from proofcheck.notes.documents.tokens import Text
from proofcheck.notes.formulas.shapes import (
    ONE,
    ORDERS,
    Unreadable,
    applied,
    call,
    is_call,
    joined,
    names,
    parts,
)
from proofcheck.notes.formulas.statements import Chain, Item, Link, Mention, statements
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.reading import read_links
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.source import InputError, Span

_ASSUMING = r"\b(?:if|when|whenever|provided|assuming|where)\b"
_DELIMITERS = ("\\[", "\\]", "\\(", "\\)")


def parse_latex(text: str, assume: Iterable[str] = ()) -> Claim:
    """The usual reading of one chain. Each assumption is LaTeX or the notation. Raises InputError."""
    expander = Expander()
    expander.learn(CUSTOMARY)
    facts, in_notation = list[Expr](), []
    for line in assume:
        if "\\" in line or "_{" in line:
            chains = _chains(whole("<assumption>", line), expander)
            facts += [fact for chain in chains for fact in _hypotheses(chain)]
        else:
            in_notation.append(line)
    chain, *conditions = _chains(whole("<claim>", text), expander)
    for condition in conditions:
        facts += _quantifier(condition) if "\\forall" in text else _hypotheses(condition)
    links = _links(chain)
    try:
        reading = read_links(
            Passage(links, annotations=_annotations(in_notation), literal=True), links, facts, Choices()
        )
    except Unreadable as error:
        raise InputError(f"this cannot be read: {error}", chain.span) from None
    if problem := next(iter(reading.unread), reading.partial):
        raise InputError(f"this cannot be read in full: {problem}", chain.span)
    steps = reading.claim.steps
    if is_call(structure := steps[0].formula.args[0], "independent", "->"):
        steps = (replace(steps[0], formula=structure),)
    return replace(reading.claim, name="claim", steps=steps, span=chain.span)


def _links(chain: Chain) -> tuple[Link, ...]:
    """An independence or a Markov chain is read as the side of an equation."""
    first = chain.links[0]
    if first.relation in ("perp", "->"):
        return (Link(_hypotheses(chain)[0], "=", ONE, span=first.span),)
    for link in chain.links:
        if link.relation not in ORDERS | {":=", "!="}:
            raise InputError("expected =, <=, >=, < or >", link.span)
    return chain.links


def _annotations(lines: list[str]) -> Annotations:
    premises = parse_claim("0 = 0", assume=lines).premises
    bases = [premise.base for premise in premises if isinstance(premise, Base)]
    others = tuple(premise for premise in premises if not isinstance(premise, Base))
    return Annotations(premises=others, base=bases[-1] if bases else Name("e"))


def _chains(span: Span, expander: Expander) -> list[Chain]:
    tokens = [token for token in Text.of(span.source).tokens() if token.text not in _DELIMITERS]
    items = statements(expander.expand_all(tokens))
    chains = [chain for item in items if (chain := _as_chain(item))]
    for item, following in pairwise([*items, ""]):
        if isinstance(item, Mention) and is_call(item.shape, "unread"):
            raise InputError(f"this cannot be read: {names(item.shape)[0]}", item.shape.span)
        if isinstance(item, str) and re.search(_ASSUMING, item) and not isinstance(following, Chain):
            raise InputError("a hypothesis in words is not read here: give it as an assumption", span)
    if expander.errors or not chains:
        raise next(iter(expander.errors), InputError("expected a relation, such as H(X) \\ge 0", span))
    return chains


def _as_chain(item: Item) -> Chain | None:
    if isinstance(item, Mention) and applied(item.shape).name == "independent":
        return Chain((Link(call("independent", parts(item.shape, "apply")[1]), "=", ONE),), item.shape.span)
    return item if isinstance(item, Chain) else None


def _quantifier(chain: Chain) -> list[Expr]:
    """`x in S`, or `x in S : condition`."""
    first, *rest = chain.links
    if first.relation != "in" or is_call(first.right, "[]", "[)", "(]", "()") or "bbR" in names(first.right):
        return _hypotheses(chain)
    conditions = [call(link.relation, link.left, link.right) for link in rest[1:]]
    return [call("for all", joined(":", [call("in", first.left, first.right), *conditions]))]


def _hypotheses(chain: Chain) -> list[Expr]:
    if len(chain.links) == 1 and (definition := defined_by(chain)):
        return [call("defines", *definition)]
    if chain.links[0].relation == "->" and [link.relation for link in chain.links[:2]] != ["->", "->"]:
        raise InputError("expected three or more links in a Markov chain", chain.span)
    return facts_of(chain)
