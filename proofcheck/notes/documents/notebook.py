"""A Jupyter notebook's Markdown cells, with every character's place in the notebook's JSON."""

import json
import re
from typing import Any

from proofcheck.notes.documents.tokens import Text
from proofcheck.source import InputError, Source, Span

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(?P<key>\s*:)?')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)


def markdown_cells(source: Source) -> list[Text]:
    """Raises InputError if `source` is not a notebook."""
    try:
        json.loads(source.text)
        # With each string's text changed to its place, the structure says where the cells are.
        places = json.loads(
            _STRING.sub(lambda m: m[0] if m["key"] else f'"{m.start()} {m.end()}"', source.text)
        )
        cells = [
            cell for cell in places["cells"] if _text(source, cell["cell_type"]).characters == "markdown"
        ]
        return [_text(source, cell["source"]) for cell in cells]
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not valid JSON: {error.msg}", Span(source, error.pos, error.pos)
        ) from error
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise InputError("this is not a Jupyter notebook of format 4", Span(source, 0, 0)) from error


def _text(source: Source, places: Any) -> Text:
    characters, offsets, end = [], list[int](), 1
    for place in [places] if isinstance(places, str) else places:
        start, end = map(int, place.split())
        characters.append(json.loads(source.text[start:end]))
        offsets += (match.start() for match in _CHARACTER.finditer(source.text, start + 1, end - 1))
    return Text("".join(characters).replace("\r", " "), source, [*offsets, end - 1])
