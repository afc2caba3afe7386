"""What has been read, as JSON text that says nothing of where in its file it stands.

A place inside the enclosing span is kept as offsets from its start. Any other is kept as its text, which
is all that a message needs of it.
"""

import json
from dataclasses import fields, is_dataclass
from enum import EnumType
from fractions import Fraction
from functools import cache
from typing import Any, get_args

from proofcheck.notation.tree import Expr, Generator
from proofcheck.notes.context.facts import Role, Unread
from proofcheck.notes.context.memory import Introduction
from proofcheck.notes.context.moods import Mood
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.source import NOWHERE, Source, Span

# Nothing else is ever built.
_KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Fraction, *get_args(Expr), Generator, Link, Unread, Role, Mood, Introduction, Passage)
}


def pack(value: object, within: Span = NOWHERE) -> str:
    return json.dumps(_plain(value, within), separators=(",", ":"))


def unpack(text: str, within: Span = NOWHERE) -> Any:
    return _built(json.loads(text), within)


def _plain(value: Any, within: Span) -> Any:
    """A tuple is a list. Anything else that JSON lacks is {kind: its fields}, with its place under "@"."""
    kind: Any = type(value)
    if kind is str or kind is int or kind is bool or value is None:
        return value
    if kind is tuple:
        return [_plain(item, within) for item in value]
    if kind is Fraction:
        return {"Fraction": [value.numerator, value.denominator]}
    if isinstance(kind, EnumType):
        return {kind.__name__: [value.value]}
    plain: dict[str, Any] = {}
    if (span := getattr(value, "span", NOWHERE)).end:
        if span.source is within.source and within.start <= span.start <= span.end <= within.end:
            plain["@"] = [span.start - within.start, span.end - within.start]
        else:
            plain["@"], within = span.text, span
    plain[kind.__name__] = [_plain(getattr(value, name), within) for name in _fields(kind)]
    return plain


def _built(plain: Any, within: Span) -> Any:
    if isinstance(plain, list):
        return tuple([_built(item, within) for item in plain])
    if not isinstance(plain, dict):
        return plain
    place = {}
    match plain.pop("@", None):
        case [start, end]:
            place["span"] = Span(within.source, within.start + start, within.start + end)
        case str(text):
            place["span"] = within = Span(Source("", text), 0, len(text))
    [(name, values)] = plain.items()
    return _KINDS[name](*[_built(value, within) for value in values], **place)


@cache
def _fields(kind: Any) -> tuple[str, ...]:
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
    return tuple(name for name in names if name != "span")
