"""Whether two texts, in the notation or in LaTeX, give the same step."""

import re
from functools import lru_cache

from proofcheck.notation.spelling import spell

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|[<>=!:]=|\|\||\*\*|\d+(?:\.\d+)?|[^\W\d_]+|\S")
_LAYOUT = re.compile(r"[&~]|\\(?:[\\,;:! ]|q?quad|left|right|middle|[bB]igg?[lmr]?|nonumber|notag|\w+style)")
_SIGNS = {r"\le": "<=", r"\ge": ">=", r"\ne": "!=", r"\lt": "<", r"\gt": ">", r"\mid": "|", r"\cdot": "*"}
_SIGNS |= {sign + ending: _SIGNS[sign] for sign in (r"\le", r"\ge", r"\ne") for ending in ("q", "qslant")}
_FORM = re.compile(r"[][(){},*_]|cal|\\(?:math[a-z]+|operatorname|text)")
_OPENING, _CLOSING = "([{", ")]}"


def is_same_text(one: str, other: str) -> bool:
    """But for spacing, alignment, the spelling of signs, and the punctuation at the end."""
    return "".join(_tokens(one)).rstrip(".,;") == "".join(_tokens(other)).rstrip(".,;")


def is_same_reading(one: str, other: str) -> bool:
    """But for what a reader supplies: brackets, ranges, bound names, and `Pr(X = x)` for `p(x)`.

    The signs, numbers, operators and letters must be the same, so an edit of the step makes it another.
    """
    first, second = _outline(one), _outline(other)
    return len(first) == len(second) and all(
        a == b or ("Pr" in (a, b) and len(a + b) == len("Prp") and (a + b).isalpha())
        for a, b in zip(first, second, strict=True)
    )


@lru_cache(maxsize=4096)
def _tokens(text: str) -> tuple[str, ...]:
    tokens = (token for token in _TOKEN.findall(text) if not _LAYOUT.fullmatch(token))
    return tuple(_SIGNS.get(token) or spell(token) for token in tokens)


@lru_cache(maxsize=4096)
def _outline(text: str) -> tuple[str, ...]:
    kept: list[str] = []
    bound: set[str] = set()
    tokens, depth = _tokens(text), 0
    ranges: int | None = None  # the depth of the `for` that is being passed over
    for token, after in zip(tokens, (*tokens[1:], ""), strict=False):
        depth += (token in _OPENING) - (token in _CLOSING)
        if ranges is not None and depth >= ranges:
            bound |= {token} if after in ("in", ":") else set()
            continue
        ranges = depth if token == "for" else None
        if token == "=" and depth and kept and kept[-1].lower() == after != kept[-1]:
            kept.pop()  # `X = x` is the `x` of `p(x)`
        elif token != "for" and not _FORM.fullmatch(token):
            kept.append(token.removeprefix("\\").removeprefix("cal"))
    order = list(dict.fromkeys(token for token in kept if token in bound))
    return tuple(f"#{order.index(token)}" if token in bound else token for token in kept)
