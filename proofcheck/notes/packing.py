"""What has been read, as JSON text that says nothing of where in its file it stands.

A place inside the enclosing span is kept as offsets from its start. Any other is kept as its text, which
is all that a message needs of it.
"""

import json
from dataclasses import fields, is_dataclass
from enum import EnumType
from fractions import Fraction
from functools import cache, lru_cache
from json.encoder import encode_basestring_ascii
from typing import Any, get_args

from proofcheck.notation.tree import Expr, Generator
from proofcheck.notes.context.facts import Role, Unread
from proofcheck.notes.context.memory import Introduction
from proofcheck.notes.context.understanding import Clause
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.source import NOWHERE, Source, Span

MAX_KEPT = 2_000  # packed facts; those of a section are in most of its passages

_outside: dict[int, tuple[object, str]] = {}  # by identity, which holding the object keeps its own

# Nothing else is ever built.
_KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Fraction, *get_args(Expr), Generator, Link, Unread, Role, Clause, Introduction, Passage)
}


def pack(value: Any, within: Span = NOWHERE) -> str:
    """A tuple is a list. Anything else that JSON lacks is {kind: its fields}, with its place under "@"."""
    kind: Any = type(value)
    if kind is str:
        return encode_basestring_ascii(value)
    if kind is tuple:
        return f"[{','.join([pack(item, within) for item in value])}]"
    if kind is int or kind is bool or value is None:
        return "null" if value is None else str(value).lower()
    span = getattr(value, "span", NOWHERE)
    if not span.end:
        return _record(value, within, "")
    if span.source is within.source and within.start <= span.start <= span.end <= within.end:
        return _record(value, within, f'"@":[{span.start - within.start},{span.end - within.start}],')
    if id(value) not in _outside:
        apart = [encode_basestring_ascii(each) for each in (span.text, _record(value, span, ""))]
        text = f'{{"apart":[{",".join(apart)}]}}'
        if len(_outside) > MAX_KEPT:
            _outside.clear()
        _outside[id(value)] = value, text
    return _outside[id(value)][1]


def unpack(text: str, within: Span = NOWHERE) -> Any:
    return _built(json.loads(text), within)


def _record(value: Any, within: Span, place: str) -> str:
    kind: Any = type(value)
    items = ",".join([pack(getattr(value, name), within) for name in _fields(kind)])
    return f'{{{place}"{kind.__name__}":[{items}]}}'


def _built(plain: Any, within: Span, **place: Span) -> Any:
    if isinstance(plain, list):
        return tuple([_built(item, within) for item in plain])
    if not isinstance(plain, dict):
        return plain
    if offsets := plain.pop("@", None):
        place["span"] = Span(within.source, within.start + offsets[0], within.start + offsets[1])
    [(name, values)] = plain.items()
    if name == "apart":
        return _apart(*values)
    return _KINDS[name](*[_built(value, within) for value in values], **place)


@lru_cache(maxsize=MAX_KEPT)
def _apart(text: str, record: str) -> Any:
    """What stands elsewhere is packed as a string of its own, so that it is built once."""
    span = Span(Source("", text), 0, len(text))
    return _built(json.loads(record), span, span=span)


@cache
def _fields(kind: Any) -> tuple[str, ...]:
    if kind is Fraction or isinstance(kind, EnumType):
        return ("numerator", "denominator") if kind is Fraction else ("value",)
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
    return tuple(name for name in names if name != "span")
