"""An edit of a tree, as an edit of the text that the tree was read from."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from proofcheck.notation import parse_expression, to_latex, to_text
from proofcheck.notation.tree import Call, Expr, Index, Name
from proofcheck.source import NOWHERE, InputError, Span
from proofcheck.teaching.sites import ARITHMETIC, BINDERS, Site, difference, is_call, parts, with_parts

SIGN = re.compile(r"\\(?:[lg]eq?(?:slant)?|[lg]t|neq?)(?![a-zA-Z])|[<>!=]=?|[≤≥≠⩽⩾]")
PRIVATE_USE = 0xE000  # from here on, characters mean nothing, so each can stand in for a piece of text


class Patch(NamedTuple):
    old: str
    new: str
    span: Span = NOWHERE  # of `old`; nowhere if the text cannot be edited safely


def patch(old: Call, new: Call, latex: bool, step: Span = NOWHERE) -> Patch:
    """`step` starts at the formula's relation."""
    if old.operator != new.operator and old.args == new.args:
        return _new_relation(old, new, latex, step)
    site, part = difference(old, new)
    return (_in_latex if latex else _in_notation)(site, part) or Patch(to_text(site.node), to_text(part))


def _new_relation(old: Call, new: Call, latex: bool, step: Span) -> Patch:
    blank = Name("x")
    sign = to_latex(replace(new, args=(blank, blank))).strip("x ") if latex else new.operator
    if not (written := SIGN.match(step.text)):
        return Patch(old.operator, new.operator)
    return _spaced(step._replace(end=step.start + written.end()), sign)


def _in_notation(site: Site, part: Expr) -> Patch | None:
    """The smallest replacement after which the side reads back as the edited side."""
    places = site.ancestry[:-1] or [site]
    wanted, outer = site.put(part, up_to=places[-1]), places[-1].node.span
    for place in places:
        span, text = place.node.span, _respelled(site.put(part, up_to=place), place, to_text)
        edited = outer.source.text[outer.start : span.start] + text + outer.source.text[span.end : outer.end]
        with suppress(InputError):
            if span != NOWHERE and parse_expression(edited.replace("\n", " ")) == wanted:
                return Patch(span.text, text, span)
    return None


def _in_latex(site: Site, part: Expr) -> Patch | None:
    return None


def _respelled(new: Expr, place: Site, printer: Callable[[Expr], str]) -> str:
    """Printed, but with what it keeps of the old text spelled as its writer spelled it."""
    kept = {id(site.node) for site in place.walk() if site.node.span != NOWHERE}
    spellings: dict[int, str] = {}

    def masked(node: Expr) -> Expr:
        if id(node) in kept and isinstance(node, Name | Index | Call) and not is_call(node, *UNSAFE):
            code = PRIVATE_USE + len(spellings)
            spellings[code] = node.span.text
            return Name(chr(code))
        return with_parts(node, [masked(each) for each in parts(node)])

    return printer(masked(new)).translate(spellings)


UNSAFE = (*ARITHMETIC, *BINDERS, "tuple", "..")


def _spaced(span: Span, text: str) -> Patch:
    """A command must not run into the letter after it."""
    joins = re.search(r"\\[a-zA-Z]+$", text) and span.source.text[span.end : span.end + 1].isalpha()
    return Patch(span.text, text + " " * bool(joins), span)
