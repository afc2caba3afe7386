"""Markdown's blocks, as markdown-it finds them, with their places in the text."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

from proofcheck.notes.documents.pieces import MAX_DEPTH

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Directives whose body is no text of the page.
CODE = re.compile(
    r"(?:code|eval|literal|raw|sourcecode|doctest|test|ipython|jupyter|mermaid|graphviz|dot|tikz|toctree|bibliog"
    r"|csv-table|glue|program|plot|comment|include$|math$)"
)
# Beside MyST's, which are in braces and stand alone, as knitr's languages do.
_PROSE = re.compile(
    r"prf:|=(?:latex|tex|html)$|(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning"
    r"|aside|margin|sidebar|topic|dropdown|toggle|card|grid.*|tab-.*|tabbed|panels|div|container|epigraph|figure"
    r"|table|list-table|glossary|only|block2?|asis|theorem|lemma|corollary|proposition|conjecture|definition"
    r"|example|exercise.*|hypothesis|proof|remark|solution.*)$"
)
# MkDocs' admonitions and tabs, footnotes and definitions hold indented text, as an item of a list does.
_CONTAINER = re.compile(r"^([ \t]*)(?:!!! |\?\?\?\+? |=== (?=\")|\[\^[^]\n]+\]:|: {1,3}(?=\S))", re.MULTILINE)
_ADMONITION = re.compile(r"[ \t]*(?:!!!|\?\?\?\+?) +([\w-]+)[^\"\n]*(?:\"(.*)\")?")
_CALLOUT = re.compile(r"[ \t>]*\[!([\w-]+)[^]\n]*\][+-]?(.*)")
_MARKER = re.compile(r"[ \t>]*(?:[-*+](?: \[[ xX]\])?|\d{1,9}[.)]|:|\[\^[^]\n]+\]:|===.*)?")
# Other HTML than this may hold Markdown, so it is shown to the parser as text.
_TAG = re.compile(r"^([ \t>]*)<(?!!--|pre\b|script\b|style\b|textarea\b)", re.MULTILINE | re.IGNORECASE)
_DISPLAY = re.compile(r"\$\$|\\\[|\\begin\{|\{$")


class Block(NamedTuple):
    """The characters from `start` to `end` are markup or code. `inner` is a title, or a fence's content."""

    start: int
    end: int
    kind: Literal["fence", "unclosed", "code", "heading", "item", "open", "close"]
    name: str = ""  # a heading's `#`s, a fence's info string, or what is opened
    inner: tuple[int, int] = (0, 0)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH}).disable("reference")


def directive_name(info: str) -> str:
    return re.split(r"[\s},]", info.lstrip("{ .#"))[0]


def blocks(text: str, start: int) -> list[Block]:
    """Those from `start` on, in order."""
    lines = text[start:].split("\n")
    starts = [min(place, len(text)) for place in accumulate((len(line) + 1 for line in lines), initial=start)]
    found = _Finder(text, starts).find(_TAG.sub(r"\1x", _CONTAINER.sub(r"\1-   x", text[start:])), 0, 0)
    return sorted(found, key=lambda block: block.start)


class _Finder:
    def __init__(self, text: str, starts: list[int]) -> None:
        self._text, self._starts = text, starts

    def _start(self, line: int) -> int:
        return self._starts[min(line, len(self._starts) - 1)]

    def _end(self, line: int) -> int:
        after = self._start(line + 1)
        return after - 1 if self._text[after - 1 : after] == "\n" and after > self._start(line) else after

    def find(self, source: str, offset: int, depth: int) -> Iterator[Block]:
        """`source` starts on the line `offset`."""
        parser, tokens = _parser(), list["Token"]()
        parser.block.parse(source, parser, {}, tokens)
        for token in tokens:
            if not token.map:
                continue
            first, after = token.map[0] + offset, token.map[1] + offset
            match token.type:
                case "fence":
                    yield from self._fence(token, first, after, depth)
                case "code_block" if not _DISPLAY.match(token.content.lstrip()):
                    yield Block(self._start(first), self._end(after - 1), "code")
                case "heading_open":
                    yield from self._heading(token, first, after)
                case "list_item_open" | "blockquote_open":
                    yield from self._container(token, first, after)

    def _fence(self, token: "Token", first: int, after: int, depth: int) -> Iterator[Block]:
        info, start, end = token.info.strip(), self._start(first), self._end(after - 1)
        is_closed = after - first == len(token.content.removesuffix("\n").split("\n")) + 1 + bool(
            token.content
        )
        body = self._start(first + 1), self._start(after - is_closed)
        name = directive_name(info)
        if depth < MAX_DEPTH and ((info[:1] == "{" and _PROSE.match(name)) or name.startswith("ad-")):
            yield Block(
                start,
                self._end(first),
                "open",
                info,
                (self._end(first) - len(token.info.lstrip()), self._end(first)),
            )
            yield from self.find(token.content, first + 1, depth + 1)
            yield Block(body[1], max(end, body[1]), "close")
        else:
            is_lost = (
                not is_closed
                and not self._text[end:].strip()
                and re.search(r"\$[^$\n=<>\\]*[=<>\\][^$\n]*\$|\$\$", token.content)
            )
            yield Block(start, end, "unclosed" if is_lost and name != "math" else "fence", info, body)

    def _heading(self, token: "Token", first: int, after: int) -> Iterator[Block]:
        start, end, level = self._start(first), self._end(first), "#" * int(token.tag[1])
        if token.markup[0] == "#":
            yield Block(start, end, "heading", level, (self._text.index("#", start) + len(level), end))
        elif after - first == 2 and not _DISPLAY.search(self._text, start, end):  # or a formula's row is `=`
            yield Block(start, self._end(after - 1), "heading", level, (start, end))

    def _container(self, token: "Token", first: int, after: int) -> Iterator[Block]:
        start, end, is_item = self._start(first), self._end(first), token.type == "list_item_open"
        if found := (_ADMONITION if is_item else _CALLOUT).match(self._text, start, end):
            yield Block(start, end, "open", found[1], found.span(2) if found[2] else (end, end))
            yield Block(self._start(after), self._start(after), "close")
        elif is_item and (marker := _MARKER.match(self._text, start, end)):
            yield Block(
                start,
                start if self._text.startswith(("```", "~~~"), marker.end() + 1) else marker.end(),
                "item",
            )
