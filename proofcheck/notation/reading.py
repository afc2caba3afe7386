"""Bytes on disk to sources, and back. Every input file of every kind is read here."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from proofcheck.confinement import real, refusal
from proofcheck.source import InputError, Source, Span

# A long book is about 2 MB of LaTeX; notebooks are larger, for the pictures in them.
MAX_FILE_BYTES = 50_000_000
# In other files, which are notes, a stray byte of another encoding costs only the word that it stands in.
_EXACT = ("", ".claims", ".json", ".toml")

_reads: ContextVar[set[Path] | None] = ContextVar("reads", default=None)
_origin: ContextVar[Path | None] = ContextVar("origin", default=None)


def read_source(path: Path | str) -> Source:
    top = Span(Source(str(path), ""), 0, 0)
    errors = "strict" if Path(path).suffix.lower() in _EXACT else "replace"
    _note(path)
    if why := refusal(Path(path), _origin.get()):
        raise InputError(f"this file is not read: {why}", top)
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"this file is past the limit of {MAX_FILE_BYTES:,} bytes", top)
        return whole(str(path), data.decode("utf-8-sig", errors)).source
    except OSError as error:
        raise InputError(f"this file cannot be read: {error.strerror}", top) from None
    except UnicodeDecodeError as error:
        before = whole(str(path), error.object[: error.start].decode())
        place = before._replace(start=before.end)
        raise InputError("this file is not UTF-8: save it with that encoding", place) from None


def write_text(path: Path, text: str) -> None:
    """An earlier file is replaced whole or not at all, so that a full disk does not lose it."""
    top = Span(Source(str(path), ""), 0, 0)
    if why := refusal(path):
        raise InputError(f"this file is not written: {why}", top)
    try:
        if not path.is_file():
            path.write_text(text, "utf-8", "backslashreplace")
            return
        draft = real(path).with_name(f".{path.name}.{os.getpid()}")
        try:
            with draft.open("x", encoding="utf-8", errors="backslashreplace") as file:
                file.write(text)
            draft.replace(real(path))
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"this file cannot be written: {error.strerror}", top) from None


def is_file(path: Path) -> bool:
    """Looking for a file counts as reading it, since it matters if the file appears."""
    _note(path)
    return os.path.isfile(path)  # noqa: PTH113  (Path.is_file raises on a name that is too long)


def parse_json(source: Source, **hooks: Any) -> Any:
    try:
        return json.loads(source.text, **hooks)
    except json.JSONDecodeError as error:
        message = f"this is not JSON, which has no comments or trailing commas: {error.msg}"
        raise InputError(message, Span(source, error.pos, error.pos)) from None
    except (RecursionError, ArithmeticError, ValueError):
        message = "this JSON is nested too deeply, or has a number out of range"
        raise InputError(message, Span(source, 0, 0)) from None


def whole(name: str, text: str) -> Span:
    """All of a new source, whose lines may end in any of the three ways."""
    source = Source(name, text.replace("\r\n", "\n").replace("\r", "\n"))
    return Span(source, 0, len(source.text))


@contextmanager
def noting_reads(paths: set[Path]) -> Iterator[None]:
    """Adds each file that is read to `paths`: imports, macro files and configuration too."""
    token = _reads.set(paths)
    try:
        yield
    finally:
        _reads.reset(token)


def _note(path: Path | str) -> None:
    if (reads := _reads.get()) is not None:
        reads.update((real(path), real(Path(path).parent) / Path(path).name))  # a link may be moved


@contextmanager
def led_by(origin: Path | str) -> Iterator[None]:
    """What is read meanwhile is asked for by this file, not by the user, so it stays in its repository."""
    token = _origin.set(Path(origin))
    try:
        yield
    finally:
        _origin.reset(token)
