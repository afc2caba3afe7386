"""An edit of a tree, as an edit of the text that the tree was read from."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from proofcheck.notation import parse_expression, to_latex, to_text
from proofcheck.notation.spelling import BINDERS, RELATIONS
from proofcheck.notation.tree import Call, Comprehension, Expr, Index, Name
from proofcheck.source import NOWHERE, InputError, Span
from proofcheck.teaching.sites import ARITHMETIC, Site, difference, is_call, parts, with_parts

# A notebook's JSON doubles each backslash.
SIGN = re.compile(r"\\{1,2}(?:[lg]eq?(?:slant)?|[lg]t|neq?)(?![a-zA-Z])|[<>!=]=?|[≤≥≠⩽⩾]")
MAX_GAP = 40  # characters of space between a plus and its term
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
                return _narrowed(span, text)
    return None


def _narrowed(span: Span, text: str) -> Patch:
    """Where only an operator's name changes, only that is replaced."""
    (old, _, old_rest), (new, _, new_rest) = span.text.partition("("), text.partition("(")
    if (old + new).isalnum() and old_rest and "".join(old_rest.split()) == "".join(new_rest.split()):
        return Patch(old, new, span._replace(end=span.start + len(old)))
    return Patch(span.text, text, span)


def _in_latex(site: Site, part: Expr) -> Patch | None:
    """The smallest replacement of a piece that stands on its own in the source, whatever macros did."""
    was_negative = site.node == Call("neg", (part,))
    is_turned = (was_negative or part == Call("neg", (site.node,))) and is_call(site.above, "+")
    if is_turned and site.position and (sign := sign_of(site.node.span, was_negative)) != NOWHERE:
        return Patch(sign.text, "+" if was_negative else "-", sign)
    for place in site.ancestry:
        new, old, above = site.put(part, up_to=place), place.node, place.above
        changes_sign = is_call(above, "+") and is_call(new, "neg") != is_call(old, "neg")
        if changes_sign or (is_call(above, "/") and is_call(new, "+", "neg", "*", "/")):
            continue
        if _stands_alone(place) and (text := _respelled(new, place, to_latex)):
            if _needs_brackets(new, place):
                text = rf"\left({text}\right)"
            is_script = old.span.source.text[: old.span.start].endswith(("^", "_")) or is_call(above, "/")
            return _spaced(old.span, f"{{{text}}}" if is_script and len(text) > 1 else text)
    return None


def sign_of(term: Span, is_negative: bool) -> Span:
    """The minus that a term of a sum starts with, or the plus before it. Nowhere, if a macro hides it."""
    source, start, _ = term
    if not is_negative:
        earliest = max(start - MAX_GAP, 0)
        start = earliest + len(source.text[earliest:start].rstrip(" &\n")) - 1
    is_found = start >= 0 and source.text[start : start + 1] in (("-", "−") if is_negative else ("+",))
    return Span(source, start, start + 1) if is_found else NOWHERE


def _needs_brackets(new: Expr, place: Site) -> bool:
    above = place.above
    if is_call(above, "^") and place.position == 0:
        return is_call(new, *ARITHMETIC)
    binds_tightly = is_call(above, "*", "neg", "log", "ln", "log2", "exp") or isinstance(above, Comprehension)
    return binds_tightly and is_call(new, "+", "neg")


def _stands_alone(site: Site) -> bool:
    """Whether a node's text is all of it and nothing else."""
    span = site.node.span
    if span == NOWHERE or any(above.node.span == span for above in site.ancestry[1:]):
        return False
    if isinstance(site.node, Name):
        return bool(re.fullmatch(r"(\w|\\[a-zA-Z]+)'*", span.text))
    pairs = (("{", "}"), ("(", ")"), ("[", "]"), (r"\left", r"\right"))
    balanced = all(span.text.count(opening) == span.text.count(closing) for opening, closing in pairs)
    return balanced and not re.search(r"&|\\\\|%", span.text)


def _respelled(new: Expr, place: Site, printer: Callable[[Expr], str]) -> str:
    """Printed, but with what it keeps of the old text spelled as its writer spelled it."""
    kept = {id(site.node) for site in place.walk() if _stands_alone(site)}
    spellings: dict[int, str] = {}

    def masked(node: Expr, above: Expr | None) -> Expr:
        loose = is_call(node, *ARITHMETIC, *RELATIONS, "tuple", "..", "functions") or (
            is_call(node, *BINDERS) and is_call(above, "^")
        )
        if id(node) in kept and isinstance(node, Index | Call) and not loose:
            code = PRIVATE_USE + len(spellings)
            spellings[code] = node.span.text
            return Name(chr(code))
        return with_parts(node, [masked(each, node) for each in parts(node)])

    mask = masked(new, None)
    # We do not know how a writer of LaTeX spells a sum's range, or an index that is not a subscript.
    unknown = Comprehension if "_" in place.node.span.text else Comprehension | Index
    if printer is to_latex and any(isinstance(site.node, unknown) for site in Site(mask, {}).walk()):
        return ""
    return printer(mask).translate(spellings)


def _spaced(span: Span, text: str) -> Patch:
    """A command must not run into the letter after it."""
    joins = re.search(r"\\[a-zA-Z]+$", text) and span.source.text[span.end : span.end + 1].isalpha()
    return Patch(span.text, text + " " * bool(joins), span)
