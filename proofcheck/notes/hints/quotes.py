"""A place in a document, named by the text that leads up to it. Unlike a line number, that survives edits."""

from bisect import bisect_left
from functools import lru_cache

from proofcheck.notes.documents.notebook import markdown_cells
from proofcheck.notes.documents.tokens import Text
from proofcheck.source import Source, Span

QUOTED = 40  # characters that a quotation has at least, if its step has as many


def is_notebook(source: Source) -> bool:
    return source.name.lower().endswith(".ipynb")


@lru_cache(maxsize=4)
def _text(source: Source) -> Text:
    """As the author sees it, which in a notebook is not its JSON."""
    if not is_notebook(source):
        return Text.of(source)
    cells = markdown_cells(source)
    offsets = [offset for cell in cells for offset in cell.offsets]
    return Text("".join(cell.characters + "\n" for cell in cells), source, offsets)


@lru_cache(maxsize=4)
def _unspaced(source: Source) -> Text:
    characters, _, offsets = _text(source)
    kept = [offsets[k] for k, character in enumerate(characters) if not character.isspace()]
    return Text("".join(characters.split()), source, kept)


def written(span: Span) -> str:
    """On one line."""
    characters, _, offsets = _text(span.source) if is_notebook(span.source) else Text.of(span.source)
    return " ".join(characters[bisect_left(offsets, span.start) : bisect_left(offsets, span.end)].split())


def places(quotation: str, source: Source) -> list[int]:
    """Where its last character is, each time that it occurs. Spaces and line breaks do not count."""
    characters, _, offsets = _unspaced(source)
    wanted, found = "".join(quotation.split()), []
    start = characters.find(wanted)
    while start >= 0:
        found.append(offsets[start + len(wanted) - 1])
        start = characters.find(wanted, start + 1)
    return found


def quotation(span: Span) -> str:
    """The end of a span, with as much before it as tells it from the rest of its file."""
    words, own = written(span._replace(start=0)).split(), len(written(span).split())
    count = next((n for n in range(1, own) if len(" ".join(words[-n:])) >= QUOTED), own)
    while count < len(words) and len(places(" ".join(words[-count:]), span.source)) > 1:
        count += 1 + count // 4
    return " ".join(words[-count:])
