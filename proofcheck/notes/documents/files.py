"""The other files that a document leads to. Only document, macro and settings files are ever opened."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain, islice, tee
from pathlib import Path

from proofcheck.confinement import may_read, real
from proofcheck.notation.reading import is_file, led_by, read_source
from proofcheck.notes.documents import folders
from proofcheck.results import Missing
from proofcheck.source import InputError, Source, Span

TEX_SUFFIXES = (".tex", ".ltx", ".latex")
MACRO_SUFFIXES = (".sty", ".cls", ".clo", ".def", ".inc")
MAX_CHARACTERS = 5_000_000  # of text in one file; a long book has 2,000,000
MAX_INPUTS = 2_000  # files read for one document, counting repeats; a long book has a few hundred
MAX_OPEN = 50  # files inside one another; TeX allows 15
MAX_CANDIDATES = 200  # for the main file of a part, nearest first, besides the files of its own folder

_WHOLE = re.compile(r"^[^%\n]*\\documentclass(?![^\n]*\{subfiles\})", re.MULTILINE)
_BODY = re.compile(r"^[^%\n]*\\begin\{document\}", re.MULTILINE)
_NAMED_ROOT = re.compile(
    r"%\s*!\s*TeX\s+root\s*=\s*(\S.*)|\\documentclass\[([^]\n]+)\]\{subfiles\}|TeX-master:\s*\"(.+?)\"", re.I
)
_INPUT = re.compile(
    r"\\(?:input|include|subfile(?:include)?|InputIfFileExists"
    r"|(?:sub)?(?:import|inputfrom|includefrom)\*?\{([^{}\n]*)\})(?:\s*\{\"?([^{}\n\"]+)\"?\}| +([\w./-]+))"
)


class Files:
    """Those of one document. An `unsaved` source is read in the place of its file."""

    def __init__(self, root: Source, unsaved: Source, errors: list[InputError]) -> None:
        self.root, self.unsaved = Path(root.name), unsaved
        self.sources: list[Source] = []
        self.missing: list[Missing] = []
        self.errors = errors
        self._opened = 0

    @cached_property
    def above(self) -> list[Path]:
        return folders.above(self.root)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        places = defaultdict(list)
        for folder in folders.around(self.root):
            for name in folders.listing(folder).files:
                places[name].append(folder)
        return places

    def anywhere(self, name: str, suffix: str) -> Path | None:
        """The nearest file in the project that has the last part of this name."""
        name = Path(_completed(name, suffix)).name
        return find(name, self._by_name.get(name, ()))

    def open(self, path: Path, place: Span, inside: Iterable[Path]) -> Source | None:
        """The file that `place` asks for, from `inside` some others. Else an error says why not."""
        self._opened += 1
        outer = list(map(real, inside))
        try:
            if self._opened > MAX_INPUTS:
                if self._opened > MAX_INPUTS + 1:
                    return None
                raise InputError(f"a document may input {MAX_INPUTS:,} files at most")
            if real(path) in outer:
                raise InputError(f"{path.stem} inputs itself")
            if len(outer) >= MAX_OPEN:
                raise InputError(f"this is past the limit of {MAX_OPEN} files inside one another")
            with led_by(self.root):
                is_unsaved = real(path) == real(self.unsaved.name)
                source = self.unsaved if is_unsaved else read_source(os.path.normpath(path))
            check_text(source, len(source.text))
        except InputError as error:
            self.errors.append(InputError(error.message, place))
            return None
        self.sources.append(source)
        return source

    def lack(self, name: str, place: Span, *, is_error: bool) -> None:
        self.missing.append(Missing(name, place))
        if is_error:
            self.errors.append(InputError(f"cannot find the file {name}", place))


def check_text(source: Source, length: int) -> None:
    """Raises InputError unless this is text that can be read."""
    if length > MAX_CHARACTERS:
        raise InputError(
            f"this is past the limit of {MAX_CHARACTERS:,} characters of notes", Span(source, 0, 0)
        )
    if source.text.count("\0", 0, 1_000) > 1:  # as in UTF-16
        raise InputError("this file is not UTF-8: save it with that encoding", Span(source, 0, 0))


def _completed(name: str, suffix: str) -> str:
    return name if name.lower().endswith(TEX_SUFFIXES + MACRO_SUFFIXES) else name + suffix


def find(name: str, places: Iterable[Path], suffix: str = ".tex") -> Path | None:
    """A name in another case will do, as it does on macOS and Windows."""
    paths = [folder / _completed(name, suffix) for folder in dict.fromkeys(places) if "\0" not in name]
    respelled = (
        path.parent / other
        for path in paths
        for other in folders.listing(path.parent).files
        if other.lower() == path.name.lower()
    )
    return next(filter(is_file, paths), None) or next(filter(is_file, respelled), None)


def glance(path: Path, origin: Path) -> Source:
    """A file that may turn out to be of no use, so that it is no error if it cannot be read."""
    try:
        with led_by(origin):
            source = read_source(os.path.normpath(path)) if is_file(path) else Source(str(path), "")
        check_text(source, len(source.text))
    except InputError:
        return Source(str(path), "")
    return source


def is_whole(source: Source) -> bool:
    return "\\documentclass" in source.text and bool(_WHOLE.search(source.text))


def has_body(source: Source) -> bool:
    return "\\begin{document}" in source.text and bool(_BODY.search(source.text))


class Project:
    """Which files input which. Each is looked at once, so this serves only while no file changes."""

    def __init__(self) -> None:
        self.real = cache(real)
        self._inputs: dict[tuple[Path, Path], list[Path]] = {}
        self._parts: dict[tuple[Path, Path], frozenset[Path]] = {}
        self._mains: dict[Path, Iterator[Path]] = {}  # those near each folder

    def main_file(self, source: Source) -> Path | None:
        """The document that `source` is a part of, if it is not a whole one."""
        path = Path(source.name)
        if is_whole(source) or path.suffix.lower() not in TEX_SUFFIXES:
            return None
        for named in islice(_NAMED_ROOT.finditer(source.text), 1):
            root = find(next(filter(None, named.groups())).strip(), [path.parent])
            if root and may_read(root, path):
                return Path(os.path.normpath(root))
        self._mains[path.parent], mains = tee(self._mains.get(path.parent) or _mains_near(path))
        return next((each for each in mains if each != path and self.real(path) in self.parts(each)), None)

    def parts(self, start: Path, root: Path | None = None) -> frozenset[Path]:
        """The files that `start` inputs, directly or not. TeX looks for them beside the main file, `root`."""
        key = start, (root := root or start)
        if key not in self._parts:
            seen, stack = set[Path](), [start]
            while stack:
                for part in self._inputs_of(stack.pop(), root):
                    if self.real(part) not in seen:
                        seen.add(self.real(part))
                        stack.append(part)
            self._parts[key] = frozenset(seen)
        return self._parts[key]

    def _inputs_of(self, path: Path, root: Path) -> list[Path]:
        if (path, root) not in self._inputs:
            found = (
                find((braced or bare).strip(), [root.parent / folder, path.parent / folder])
                for folder, braced, bare in _INPUT.findall(glance(path, root).text)
            )
            self._inputs[path, root] = list(filter(None, found))
        return self._inputs[path, root]


def _mains_near(path: Path) -> Iterator[Path]:
    own = _tex_files([path.parent])
    others = _tex_files(each for each in (*folders.above(path), *folders.around(path)) if each != path.parent)
    for candidate in chain(islice(own, MAX_INPUTS), islice(others, MAX_CANDIDATES)):
        source = glance(candidate, path)
        if is_whole(source) or (has_body(source) and "{subfiles}" not in source.text):
            yield candidate


def _tex_files(places: Iterable[Path]) -> Iterator[Path]:
    for folder in dict.fromkeys(places):
        yield from (folder / name for name in folders.listing(folder).files if name.endswith(TEX_SUFFIXES))
