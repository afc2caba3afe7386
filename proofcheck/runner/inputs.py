"""Finds the claims and notes under some paths, and reads them into jobs."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from proofcheck.cache import Cache
from proofcheck.config import SUFFIXES as NOTES_SUFFIXES
from proofcheck.config import Config, find_config
from proofcheck.confinement import may_read, naming, real
from proofcheck.notation import parse_claims
from proofcheck.notation.reading import led_by, read_source
from proofcheck.runner.jobs import ClaimJob, Item, Job, PassageJob
from proofcheck.runner.keys import Keys
from proofcheck.source import InputError, Source

if TYPE_CHECKING:  # claims alone need none of it
    from proofcheck.notes import Reader

SUFFIXES = (".claims", *NOTES_SUFFIXES)
NotesReader = Callable[[Cache | None], "Reader"]


def _reader(cache: Cache | None) -> "Reader":
    from proofcheck.notes import Reader

    return Reader(cache=cache)


def read_paths(paths: Iterable[Path], cache: Cache | None = None) -> list[Item]:
    """A file that is named twice, or that another file takes as input, counts once."""
    reader, real_path = lru_cache(_reader), lru_cache(real)
    unique: dict[object, Item] = {}

    def add(entries: Iterable[Item]) -> None:
        for _, run in groupby(entries, key=lambda entry: (id(entry.span.source), entry.span.start)):
            for position, entry in enumerate(run):  # both ways of an "if and only if" stand in one place
                place = real_path(entry.span.source.name), entry.span.start
                unique.setdefault((place, _what(entry, position)), entry)

    with naming(paths := list(paths)):
        for path in paths:
            try:
                for file in find_files(path):
                    add(read_file(file, cache, reader))
            except InputError as error:
                add([error])
    return list(unique.values())


def _what(entry: Item, position: int) -> object:
    if isinstance(entry, Job):
        return entry.name, position
    return entry.message if isinstance(entry, InputError) else entry[0]


def read_file(path: Path, cache: Cache | None, reader: NotesReader = _reader) -> list[Item]:
    try:
        return read_entries(read_source(path), cache, reader)
    except InputError as error:
        return [error]


def is_notes(source: Source) -> bool:
    return Path(source.name).suffix.lower() in NOTES_SUFFIXES


def read_entries(source: Source, cache: Cache | None = None, reader: NotesReader = _reader) -> list[Item]:
    with led_by(source.name):
        if is_notes(source):
            found = reader(cache).document(source).notes
            return [*map(PassageJob, found.excerpts), *found.errors, *found.relations, *found.missing]
        parsed, keys = parse_claims(source), Keys()
    return [*(ClaimJob(claim, keys) for claim in parsed.claims), *parsed.errors]


def find_files(path: Path) -> Iterator[Path]:
    """A file itself, whatever its name; or the claims and notes under a folder, in order."""
    folders = list(find_folders(path))
    if not folders:
        yield path
    for folder in folders:
        yield from files_in(folder, path)


def files_in(folder: Path, root: Path) -> list[Path]:
    """Less what is excluded, and links that lead out of `root`. Raises InputError on a bad configuration."""
    files = [file for file in folder.glob("[!.]*") if file.suffix.lower() in SUFFIXES and file.is_file()]
    files = [file for file in files if real(file).is_relative_to(real(root)) and may_read(file)]
    config = find_config(folder) if files else Config()
    return [file for file in sorted(files) if not config.excludes(file)]


def find_folders(path: Path) -> Iterator[Path]:
    for folder, subfolders, _ in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not _is_foreign(Path(folder, name)))
        yield Path(folder)


def _is_foreign(folder: Path) -> bool:
    """Hidden folders and installed packages hold nothing that the user wrote."""
    return folder.name.startswith(".") or folder.name == "node_modules" or any(folder.glob("pyvenv.cfg"))
