"""The ways in which a LaTeX document takes in other files: inputs, packages and classes."""

import re
from pathlib import Path
from typing import NamedTuple

from proofcheck.confinement import may_read, real
from proofcheck.notes.documents.files import MACRO_SUFFIXES, TEX_SUFFIXES, Files, find
from proofcheck.notes.documents.macros import Expander, Macro
from proofcheck.notes.documents.packages import PACKAGES, is_authors_own
from proofcheck.notes.documents.tokens import END_OF_FILE, PARAGRAPH, Text, Token, listed, spelled
from proofcheck.source import Source

_IMPORTS = listed(r"\import \subimport \inputfrom \subinputfrom \includefrom \subincludefrom")
_INPUTS = _IMPORTS | listed(r"\input \include \subfile \subfileinclude \@input \@@input \includestandalone")
_TESTS = listed(r"\IfFileExists \InputIfFileExists")
_CLASSES = listed(r"\documentclass \LoadClass \LoadClassWithOptions")
_LOADS = _CLASSES | listed(r"\usepackage \RequirePackage \RequirePackageWithOptions")
COMMANDS = _INPUTS | _TESTS | _LOADS

_FROM_DISTRIBUTION = listed("""
    glyphtounicode xy xypic epsf amssym amssym.def pstricks pdfcolor psfig insbox random binhex supp-pdf
""")


class File(NamedTuple):
    """One that is being read. Of one that is read `for_macros`, nothing is typeset."""

    path: Path
    folder: Path  # from which its own inputs are named
    for_macros: bool
    was_preamble: bool


class Inputs:
    def __init__(self, stream: Expander, files: Files) -> None:
        self.open: list[File] = []
        self.lacks_macros = False
        self._stream, self._files = stream, files
        # Parts that also compile alone each input the preamble, which TeX then reads only once.
        self._preambles: set[Path] = set()

    def enter(self, text: Text, path: Path, *, for_macros: bool = False, folder: Path | None = None) -> None:
        stream, end = self._stream, len(text.source.text)
        outer = self.open[-1] if self.open else File(path, path.parent, False, False)
        self.open.append(
            File(path, folder or outer.folder, for_macros or outer.for_macros, stream.in_preamble)
        )
        stream.in_preamble |= for_macros
        stream.feed([*text.tokens(), Token(END_OF_FILE, text.source, end, end)])

    def leave(self) -> None:
        if not self.open:
            return
        file = self.open.pop()
        if self._stream.in_preamble:
            self._preambles.add(real(file.path))
        if file.for_macros:
            self._stream.in_preamble = file.was_preamble

    def skip_rest(self) -> None:
        pending = self._stream.pending
        while pending and pending[-1].text != END_OF_FILE:
            pending.pop()

    def obey(self, token: Token) -> None:
        if token.text in _LOADS:
            self._load(token)
        elif token.text in _TESTS:
            self._test(token)
        else:
            self._input(token)

    def _name(self) -> str:
        stream = self._stream
        if stream.peek() == "{":
            return stream.word(stream.argument()).replace('"', "")
        if stream.take('"'):
            return stream.word(stream.until('"'))
        tokens = list(filter(None, [stream.next()] if stream.peek() != END_OF_FILE else []))
        while stream.pending and not re.match(r"[ %}\\]", stream.pending[-1].text):
            tokens.append(stream.pending.pop())
        return stream.word([token for token in tokens if token.text != PARAGRAPH])

    def _find(self, name: str, suffix: str = ".tex", folder: str = "") -> Path | None:
        """Where TeX looks, and then where it would if it were run from another folder."""
        root, here = self.open[0].path.parent, self.open[-1]
        name = name.replace("\\jobname", self.open[0].path.stem).replace("\\currfiledir", "")
        search_path = "".join(self._stream.macros.get("\\input@path", Macro((), ())).body)
        places = [here.folder, root, *(root / each for each in re.findall(r"\{([^{}]*)\}", search_path))]
        places += [here.path.parent, *self._files.above]
        return find(name, [place / folder for place in places], suffix)

    def _test(self, token: Token) -> None:
        stream = self._stream
        path = self._find(self._name())
        path = path if path and may_read(path, self._files.root) else None
        yes, no = stream.argument(paragraphs=True), stream.argument(paragraphs=True)
        if path and token.text == "\\InputIfFileExists":
            self._open(path, token)
        stream.push(yes if path else no)

    def _input(self, token: Token) -> None:
        stream = self._stream
        stream.take("*")
        stream.optional()
        folder = self._name() if token.text in _IMPORTS else ""
        name = self._name()
        path = self._find(name, folder=folder)
        if not path and (stream.in_preamble or is_authors_own(Path(name).stem.replace("_", ""))):
            path = self._files.anywhere(name, ".tex")
        if path and stream.in_preamble and real(path) in self._preambles:
            return
        if path:
            is_relative = token.text in _IMPORTS or "subfile" in token.text
            self._open(path, token, folder=path.parent if is_relative else None)
        elif not self._enter_written(name, ".tex") and _is_document(name) and name not in _FROM_DISTRIBUTION:
            is_error = not self.open[-1].for_macros and not name.endswith(MACRO_SUFFIXES)
            self._lack(str(Path(folder, name)) if folder else name, token, is_error=is_error)

    def _load(self, token: Token) -> None:
        stream, suffix = self._stream, ".cls" if token.text in _CLASSES else ".sty"
        options = spelled(stream.optional() or [])
        names = [name.strip() for name in self._name().split(",")]
        if token.text == "\\documentclass":
            stream.in_preamble = True
            if names == ["subfiles"] and len(self.open) == 1:
                names, suffix = [options], ".tex"
        for name in reversed(names):
            if not name or stream.is_defined(mark := f"\\ver@{Path(name).name}{suffix}"):
                continue
            stream.assign(mark, Macro((), ()), everywhere=True)
            if name in PACKAGES:
                stream.learn(PACKAGES[name])
            elif path := self._find(name, suffix) or self._files.anywhere(name, suffix):
                self._open(path, token, for_macros=True)
            elif not self._enter_written(name, suffix) and (suffix == ".tex" or is_authors_own(name)):
                self._lack(name.removesuffix(suffix) + suffix, token, is_error=False)

    def _lack(self, name: str, token: Token, *, is_error: bool) -> None:
        self.lacks_macros |= self._stream.in_preamble
        if token.source.name:
            self._files.lack(name, token.span, is_error=is_error)

    def _open(
        self, path: Path, token: Token, *, for_macros: bool = False, folder: Path | None = None
    ) -> None:
        if source := self._files.open(path, token.span, [file.path for file in self.open]):
            for_macros |= path.suffix in MACRO_SUFFIXES
            self.enter(Text.of(source), path, for_macros=for_macros, folder=folder)

    def _enter_written(self, name: str, suffix: str) -> bool:
        """Read the file that a `filecontents` environment of the main file would write, if there is one."""
        source: Source = self._files.sources[0] if self._files.sources else Source("", "")
        start = rf"\\begin\{{filecontents\*?\}}(?:\[.*?\])?\{{{re.escape(name)}(?:{re.escape(suffix)})?\}}"
        found = re.search(start + r"((?s:.*?))\\end\{filecontents", source.text)
        if not found or Path(name) in [file.path for file in self.open]:
            return False
        text = Text(found[1], source, range(found.start(1), found.end(1) + 1))
        self.enter(text, Path(name), for_macros=suffix != ".tex")
        return True


def _is_document(name: str) -> bool:
    """Pictures, tables of data and the output of programs are input too. `lecture.1` is none of them."""
    suffix = Path(name).suffix
    is_text = suffix in ("", *TEX_SUFFIXES, *MACRO_SUFFIXES) or not suffix[1:2].isalpha()
    return is_text and bool(name) and not name.startswith("|") and "#" not in name
