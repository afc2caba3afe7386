"""Reads a file of notes, with its inputs, configuration and hints, into the passages to check."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from proofcheck.cache import Cache
from proofcheck.config import Config, find_config
from proofcheck.confinement import real
from proofcheck.notation import read_source
from proofcheck.notes.context.annotating import Annotator
from proofcheck.notes.context.comments import Comments
from proofcheck.notes.context.ignoring import Ignored
from proofcheck.notes.context.sentences import Part
from proofcheck.notes.documents import files
from proofcheck.notes.documents.macros import CUSTOMARY, Expander
from proofcheck.notes.documents.pieces import Directive
from proofcheck.notes.documents.scanning import scan
from proofcheck.notes.excerpts import Excerpt, Row, followed
from proofcheck.notes.hints.files import HintsFile, path_of
from proofcheck.notes.incremental import survey
from proofcheck.notes.passage import Passage
from proofcheck.results import Missing, Relation
from proofcheck.source import InputError, Source

MAX_KEPT = 4  # documents whose other parts may be asked for next; a folder holds the parts of few


class Notes(NamedTuple):
    excerpts: list[Excerpt]
    errors: list[InputError]
    relations: list[Relation]  # those that are no steps
    missing: list[Missing]


class Document(NamedTuple):
    """All but the `notes` is of the whole, if it is a part that was read."""

    notes: Notes
    sources: list[Source]  # with the files of hints
    parts: list[Part]
    rows: list[Row]


def read(source: Source, config: Config | None = None) -> tuple[list[Passage], list[InputError]]:
    """The passages of a file and of those that it inputs. A part of a document is read in its place in it."""
    notes = read_notes(source, config)
    return [excerpt.passage for excerpt in notes.excerpts], notes.errors


def read_notes(
    source: Source, config: Config | None = None, cache: Cache | None = None, expander: Expander | None = None
) -> Notes:
    """With a cache, only what an edit bears on is read again. An `expander` is left holding the macros."""
    return Reader(config, cache).document(source, expander).notes


class Reader:
    """For files that do not change meanwhile. The chapters of a book cost one reading of it together."""

    def __init__(self, config: Config | None = None, cache: Cache | None = None) -> None:
        self._config, self._cache, self._project = config, cache, files.Project()
        self._wholes: dict[tuple[Path, Config], Document] = {}

    def document(self, source: Source, expander: Expander | None = None) -> Document:
        path, real = Path(source.name), self._project.real
        try:
            config = self._config or find_config(path)
            main = self._project.main_file(source)
            whole = main and self._whole(main, source, config, expander)
            if not whole or source not in whole.sources:
                return self._whole(path, source, config, expander)
        except InputError as error:
            return Document(Notes([], [error], [], []), [], [], [])
        own = {real(path), *self._project.parts(path, main)}
        names = {each.name for each in whole.sources if real(each.name) in own}
        names |= {config.span.source.name, *(str(path_of(name)) for name in (*names, str(main)))}
        kept = ([each for each in found if each.span.source.name in names] for found in whole.notes)
        return whole._replace(notes=Notes._make(kept))

    def _whole(self, main: Path, part: Source, config: Config, expander: Expander | None) -> Document:
        known = self._wholes.pop((main, config), None)
        if expander or not known or part not in known.sources:
            root = part if Path(part.name) == main else read_source(main)
            inputs = self._project.parts(main) if main.suffix.lower() in files.TEX_SUFFIXES else ()
            known = _document(root, part, inputs, config, self._cache, expander or Expander())
        self._wholes[main, config] = known
        if len(self._wholes) > MAX_KEPT:
            del self._wholes[next(iter(self._wholes))]
        return known


def _document(
    root: Source,
    part: Source,
    inputs: Iterable[Path],
    config: Config,
    cache: Cache | None,
    expander: Expander,
) -> Document:
    macros = [HintsFile(name).macros for name in (root.name, *sorted(map(str, inputs)))]
    expander.learn(CUSTOMARY + config.macros)
    for directive in (each for defined in macros for each in defined.values()):
        expander.learn(directive.text)
    document = scan(root, expander, part)
    sources = {real(each.name): each for each in reversed(document.sources)}
    hints = {source: HintsFile(source.name) for source in reversed(sources.values())}
    for source, file in hints.items():
        file.locate(source, document.sources)
    pieces = [
        *(Directive(*comment) for comment in config.comments),
        *(each for file in hints.values() for each in file.ignored_symbols),
        *document.pieces,
    ]
    places = [place for file in hints.values() for place in file.ignored_places]
    ignored = Ignored(pieces, Comments(expander), places)
    annotator = Annotator(ignored.pieces, expander)
    rows = survey(annotator.parts, ignored, cache)
    excerpts, relations = followed(rows)
    for source, file in hints.items():
        if file.entries or file.macros:
            excerpts = file.applied(excerpts, expander, None if source is root else source.name)
    errors = [
        *document.errors,
        *annotator.errors,
        *(error for file in hints.values() for error in file.errors),
    ]
    notes = Notes(excerpts, errors, relations, document.missing)
    return Document(
        notes, [*document.sources, *(file.source for file in hints.values())], annotator.parts, rows
    )
