"""Each step of a chain in its author's own words, from its left side to its right."""

import json
import re
from contextlib import suppress
from functools import lru_cache

from proofcheck.notation import parse_claims
from proofcheck.notation.tree import Claim
from proofcheck.results import ClaimResult
from proofcheck.source import Source, Span

_REMARK = re.compile(r"(?:#|\b(?:by|expect)\b).*")
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_ASIDE = re.compile(rf"(?<!\\)%.*|\\(?:label|tag\*?|intertext){_BRACED}|&\s*&.*")
_SIGN = re.compile(rf"(?:\\(?:overset|underset|stackrel){_BRACED}{_BRACED}|\\[a-zA-Z]+|[:<>!]?=:?|\S)")
_NEXT_STRING = re.compile(r'(?<!\\)",\s*"')  # between two lines of a notebook's cell


def quotations(result: ClaimResult) -> list[str]:
    """One line for each step, without comments, labels and reasons."""
    if not result.in_notes and (claim := _claims(result.span.source).get(result.name)):
        over = ", ".join(generator.span.text for generator in claim.over)
        texts = [
            _REMARK.sub("", step.formula.span.text) + f" for {over}" * bool(over) for step in claim.steps
        ]
    else:
        texts = [_ASIDE.sub("", _text(span)) for span in _spans(result)]
    return [" ".join(text.split()) for text in texts]


@lru_cache(maxsize=1)
def _claims(source: Source) -> dict[str, Claim]:
    return {claim.name: claim for claim in parse_claims(source).claims}


def _spans(result: ClaimResult) -> list[Span]:
    """A step's own span starts at its relation, so its left side follows the relation before that."""
    spans, start = [], result.span.start
    for step in result.steps:
        spans.append(step.span._replace(start=min(start, step.span.start)))
        sign = _SIGN.match(_text(step.span))
        escapes = sign[0].count("\\") if sign and _is_json(step.span) else 0
        start = step.span.start + (sign.end() + escapes if sign else 0)
    return spans


def _is_json(span: Span) -> bool:
    return span.source.name.lower().endswith(".ipynb")


def _text(span: Span) -> str:
    if _is_json(span):
        with suppress(ValueError):
            return str(json.loads(f'"{_NEXT_STRING.sub("", span.text)}"'))
    return span.text
