"""Which tests a file holds. Files are found and read as the command finds and reads them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

import pytest

from proofcheck.confinement import naming, real
from proofcheck.pytest_plugin.items import ClaimItem
from proofcheck.pytest_plugin.settings import is_claims, is_wanted_note
from proofcheck.runner.inputs import files_in, find_folders, read_file
from proofcheck.runner.jobs import ClaimJob, Entry
from proofcheck.source import InputError

_ROOTS = pytest.StashKey[dict[Path, "_Root"]]()


def _entries(file: Path) -> list[Entry]:
    return [item for item in read_file(file, None) if isinstance(item, Entry)]


class ClaimsFile(pytest.File):
    """What cannot be read is a failing test, not an error of collection, so that the rest still runs."""

    def collect(self) -> Iterator[ClaimItem]:
        path = next(filter(self.session.isinitpath, (self.path, *self.path.parents)), self.path)
        root = self.session.stash.setdefault(_ROOTS, {}).setdefault(path, _Root(path, self.config))
        try:
            entries = root.entries(self.path)
        except InputError as error:
            entries = [error]
        for entry in sorted(entries, key=lambda entry: (entry.span.source.name, entry.span.start)):
            yield ClaimItem.from_parent(self, name=self._name(entry), entry=entry)

    def _name(self, entry: Entry) -> str:
        if isinstance(entry, ClaimJob):
            return entry.name
        span = entry.span
        place = (
            f"error-at-line-{span.line}"
            if isinstance(entry, InputError)
            else f"line-{span.line}-{span.column}"
        )
        file = Path(os.path.relpath(span.source.name, self.path.parent)).as_posix()
        return place if file == self.path.name else f"{file}-{place}"


class _Root:
    """A file or a folder that pytest was given."""

    def __init__(self, path: Path, config: pytest.Config) -> None:
        self._path, self._config = path, config
        self._files_in = cache(partial(files_in, root=path))

    def entries(self, file: Path) -> list[Entry]:
        with naming([self._path]):
            if file != self._path and file not in self._files_in(file.parent):
                return []
            return _entries(file) if is_claims(file) else self._passages.get(real(file), [])

    def _notes(self) -> Iterator[Path]:
        if self._path.is_file():
            yield self._path
        for folder in find_folders(self._path):
            with suppress(InputError):  # which that folder's own files report
                yield from (file for file in self._files_in(folder) if is_wanted_note(file, self._config))

    @cached_property
    def _passages(self) -> dict[Path, list[Entry]]:
        """Each once: under its own file if that is collected, or else under the first to input it."""
        files = list(self._notes())
        found: dict[Path, list[Entry]] = {real(file): [] for file in files}
        seen = set()
        for file in files:
            for entry in _entries(file):
                home = real(entry.span.source.name)
                if (place := (home, entry.span.start, isinstance(entry, InputError))) not in seen:
                    seen.add(place)
                    found.get(home, found[real(file)]).append(entry)
        return found
