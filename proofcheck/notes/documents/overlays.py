"""beamer's overlays. `a \\only<1>{= ?} \\only<2>{= b}` is two formulas, and the last slide's is read."""

import re
from collections.abc import Iterator

from proofcheck.notes.documents.tokens import Stream, Token, listed, spelled

MAX_LENGTH = 40  # tokens in a specification such as `<2-4,6|handout:0>`

ALTERNATIVES = {"\\only": 1, "\\alt": 2, "\\temporal": 3}  # with the number of their branches
# These leave the room of their argument empty on other slides, or only change its look.
_REVEALING = listed(r"\uncover \visible \invisible \onslide \alert \structure \action")
AWARE = (
    _REVEALING
    | {*ALTERNATIVES}
    | listed(r"""
    \textbf \textit \textsl \textrm \textsf \emph \color \textcolor \label \item \includegraphics \footnote
    \frametitle \note
""")
)
_SPECIFICATION = re.compile(r"(?:[-+.,:|@*() \d]|beamer|handout|trans|article|presentation|all|alert)+")
_RANGE = re.compile(r"(\d{0,6})(-?)(\d{0,6})")
_LAST = 10**6


def specification(stream: Stream) -> str:
    """Takes `<2->` from the stream, if it is next."""
    if stream.peek() != "<":
        return ""
    ahead = spelled(reversed(stream.pending[-MAX_LENGTH:]))
    inside, closed, _ = ahead.partition("<")[2].partition(">")
    return spelled(stream.optional("<", ">") or []) if closed and _SPECIFICATION.fullmatch(inside) else ""


def _ranges(specified: str, step: int) -> Iterator[tuple[int, int]]:
    """The first and last slides of each part. `+` and `.` stand for `step`."""
    modes = [mode.removeprefix("beamer:") for mode in specified.replace(" ", "").split("|")]
    own = next((mode for mode in modes if not re.search("[a-z]", mode)), "-")
    for part in re.sub(r"[+.](?:\(-?\d+\))?", str(step), own or "-").split(","):
        if found := _RANGE.fullmatch(part):
            first, dash, last = found.groups()
            yield int(first or 1), int(last or (_LAST if dash else first or _LAST))


def is_ever_shown(specified: str) -> bool:
    return not specified or any(last for _, last in _ranges(specified, 1))


def on_last_slide(tokens: list[Token]) -> list[Token]:
    if AWARE.isdisjoint([token.text for token in tokens]):
        return tokens
    stream, slides, step = Stream(tokens), list[list[tuple[int, int]]](), 0
    marked: list[Token] = []
    while stream.pending:
        marked.append(token := stream.pending.pop())
        if token.text in AWARE:
            specified = specification(stream)
            step += "+" in specified
            slides.append(list(_ranges(specified, max(step, 1))))
            if token.text in ALTERNATIVES:
                marked.append(token.saying(str(len(slides) - 1)))
    last = max([1, *(end for ranges in slides for ends in ranges for end in ends if end < _LAST)])
    stream, shown = Stream(marked), []
    while stream.pending:
        token = stream.pending.pop()
        if token.text in ALTERNATIVES:
            number = spelled(stream.single())
            ranges = slides[int(number)] if number.isdecimal() and int(number) < len(slides) else []
            branches = [stream.argument() for _ in range(ALTERNATIVES[token.text])]
            if any(first <= last <= end for first, end in ranges):
                stream.push(branches[len(branches) == 3])
            elif len(branches) > 1:
                stream.push(branches[-1])
        elif token.text in _REVEALING:
            stream.push(stream.argument() if stream.peek() == "{" else [])
        else:
            shown.append(token)
    return shown
