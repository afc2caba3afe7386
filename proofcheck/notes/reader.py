"""A source to its passages."""

from pathlib import Path
from typing import NamedTuple

from proofcheck.cache import Cache
from proofcheck.config import Config, find_config
from proofcheck.notation import read_source
from proofcheck.notes.context.comments import Comments
from proofcheck.notes.context.helps import Helps
from proofcheck.notes.context.ignoring import Ignored
from proofcheck.notes.documents import files
from proofcheck.notes.documents.macros import CUSTOMARY, Expander
from proofcheck.notes.documents.pieces import Directive
from proofcheck.notes.documents.scanning import scan
from proofcheck.notes.excerpt import Excerpt
from proofcheck.notes.following import followed
from proofcheck.notes.passage import Passage
from proofcheck.notes.stretches import survey
from proofcheck.results import Missing, Relation
from proofcheck.source import InputError, Source


class Notes(NamedTuple):
    excerpts: list[Excerpt]
    errors: list[InputError]
    relations: list[Relation]  # those that are no steps
    missing: list[Missing]


class _Document(NamedTuple):
    notes: Notes
    sources: list[Source]


# The last whole that a part was read in, so that a folder of chapters costs one reading of their book.
_last_whole: dict[tuple[Path, Config, frozenset[Path]], _Document] = {}


def read(source: Source, config: Config | None = None) -> tuple[list[Passage], list[InputError]]:
    """The passages of a file and of those that it inputs. A part of a document is read in its place in it."""
    notes = read_notes(source, config)
    return [excerpt.passage for excerpt in notes.excerpts], notes.errors


def read_notes(
    source: Source, config: Config | None = None, cache: Cache | None = None, expander: Expander | None = None
) -> Notes:
    """With a cache, only what an edit bears on is read again. An `expander` is left holding the macros."""
    path = Path(source.name)
    try:
        config = config or find_config(path)
        main = files.main_file(source) if path.suffix.lower() in files.TEX_SUFFIXES else None
        whole = main and _whole(main, source, config, cache, expander)
        if not whole or source not in whole.sources:
            return _document(source, source, config, cache, expander or Expander()).notes
    except InputError as error:
        return Notes([], [error], [], [])
    own = {path.resolve(), *files.parts(path, main)}
    names = {each.name for each in whole.sources if Path(each.name).resolve() in own}
    names.add(config.span.source.name)
    return Notes._make([each for each in found if each.span.source.name in names] for found in whole.notes)


def _whole(
    main: Path, part: Source, config: Config, cache: Cache | None, expander: Expander | None
) -> _Document:
    key = main, config, frozenset(files.parts(main))
    known = _last_whole.get(key)
    if expander or not known or part not in known.sources or not all(map(files.is_unchanged, known.sources)):
        _last_whole.clear()
        known = _last_whole[key] = _document(read_source(main), part, config, cache, expander or Expander())
    return known


def _document(
    root: Source, part: Source, config: Config, cache: Cache | None, expander: Expander
) -> _Document:
    expander.learn(CUSTOMARY + config.macros)
    document = scan(root, expander, part)
    pieces = [*(Directive(*comment) for comment in config.comments), *document.pieces]
    ignored = Ignored(pieces, Comments(expander))
    helps = Helps(ignored.pieces, expander)
    excerpts, relations = followed(survey(helps.parts, ignored, cache))
    return _Document(
        Notes(excerpts, document.errors + helps.errors, relations, document.missing), document.sources
    )
