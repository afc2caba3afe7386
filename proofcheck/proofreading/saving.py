"""Writes one edit to a file: all of it or none, and no other byte."""

import os
import re
import shutil
from bisect import bisect_right
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from proofcheck.confinement import real
from proofcheck.notation.reading import whole
from proofcheck.report.terminal import shared
from proofcheck.source import InputError, Span

UNDECODED = "\N{REPLACEMENT CHARACTER}"  # what a byte of another encoding is read as


def save(span: Span, text: str) -> None:
    """Puts `text` in the place of a span. Raises InputError if the file is no longer the span's source."""
    name, path = span.source.name, real(span.source.name)
    data = _bytes(path)
    if _decoded(data) != span.source.text:
        raise _changed(name)
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{name} is read-only, so it was left as it is")
    edited = _spliced(data, span, text)
    with NamedTemporaryFile(dir=path.parent, prefix=".proofcheck-", delete=False) as file:
        draft = Path(file.name)
    try:
        with draft.open("wb") as opened:
            opened.write(edited)
            opened.flush()
            os.fsync(opened.fileno())
        _copy_permissions(path, draft)
        if _bytes(path) != data:
            raise _changed(name)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _changed(name: str) -> InputError:
    return InputError(f"{name} has changed since it was checked, so this edit was not made: run `fix` again")


def _bytes(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _decoded(data: bytes) -> str:
    return whole("", data.decode("utf-8-sig", "replace")).text


def _spliced(data: bytes, span: Span, text: str) -> bytes:
    """What the old text and the new one start and end with keeps its own bytes."""
    head = shared(span.text, text)
    tail = shared(span.text[head:][::-1], text[head:][::-1])
    new = text[head : len(text) - tail]
    start, end = _offset(data, span.start + head), _offset(data, span.end - tail)
    if (
        UNDECODED in new
        and UNDECODED.encode() not in data[start:end]
        and UNDECODED in _decoded(data[start:end])
    ):
        raise InputError("this edit would move a byte that is not UTF-8, so make it by hand", span)
    ending = re.compile(rb"\r\n|\r|\n")
    found = ending.search(data, start) or ending.search(data)
    return data[:start] + new.encode().replace(b"\n", found[0] if found else b"\n") + data[end:]


def _offset(data: bytes, characters: int) -> int:
    """The most bytes that give so many characters. That parts no letter's bytes, nor CR from LF."""
    start = len(BOM_UTF8) * data.startswith(BOM_UTF8)
    return bisect_right(range(len(data) + 1), characters, start, key=lambda n: len(_decoded(data[:n]))) - 1


def _copy_permissions(path: Path, draft: Path) -> None:
    if not path.exists():
        os.umask(mask := os.umask(0))
        draft.chmod(0o666 & ~mask)
        return
    with suppress(OSError, AttributeError):  # only some users and systems can give a file away
        os.chown(draft, path.stat().st_uid, path.stat().st_gid)
    shutil.copystat(path, draft)
    draft.touch()  # or a build would not see that it has changed
