"""A LaTeX document to pieces."""

import os
from pathlib import Path

from proofcheck.notation import read_source
from proofcheck.notes.documents import files
from proofcheck.notes.documents.macros import PHYSICS, Expander
from proofcheck.notes.documents.pieces import (
    DISPLAYS,
    MAX_DEPTH,
    RUN_IN,
    SLIDE,
    TOO_DEEP,
    Break,
    Close,
    Directive,
    Formula,
    Heading,
    Label,
    Missing,
    Open,
    Piece,
    Prose,
    Reference,
    directives,
    kind_of,
)
from proofcheck.notes.documents.tokens import PARAGRAPH, Text, Token, listed, spelled
from proofcheck.source import InputError, Source, Span

MAX_INPUTS = 2_000  # files read for one document, counting repeats; a long book has a few hundred

_HEADINGS = {"\\part": 1, "\\chapter": 1, "\\lecture": 1, "\\section": 2, "\\subsection": 3}
_HEADINGS |= {"\\subsubsection": 4, "\\frametitle": SLIDE, "\\paragraph": RUN_IN, "\\subparagraph": RUN_IN}
_REFERENCES = listed(r"\ref \eqref \cref \Cref \autoref \vref \nameref \labelcref")
# Their argument is no part of the running text.
_ASIDES = listed(r"""
    \pageref \cite \citep \citet \index \includegraphics \vspace
    \hspace \uses \lean \proves \todo \sout \color \textcolor \title \author \date \bibliography \hyperref
""")
_PICTURES = listed("""
    tikzpicture tikzcd picture pspicture thebibliography algorithmic algorithm
""")
_LAYOUT = listed("""
    document itemize enumerate description center subequations minipage quote
""")
_WORDS = dict.fromkeys(("~", "\\ ", "\\,", "\\;", "\\\\", "\\\n"), " ")
_WORDS |= {"\\ldots": ",", "\\dots": ",", "\\xmark": "✗"}
_CLOSERS = {"\\(": "\\)", "\\[": "\\]"}
_OUTSIDE_FORMULAS = (PARAGRAPH, "\\item", "\\[")
_END_OF_FILE = "\\end of file"
_FROM_DISTRIBUTION = frozenset(["glyphtounicode", "xy", "xypic", "epsf", "amssym", "pstricks"])


class LatexReader:
    """Reads `root` and what it inputs. An `unsaved` source is read in the place of its file."""

    def __init__(self, root: Source, expander: Expander, unsaved: Source) -> None:
        self.pieces: list[Piece] = []
        self.errors = expander.errors
        self._stream = expander
        self._unsaved = unsaved
        self._files: list[Path] = []
        self.sources: list[Source] = []
        self._inputs = 0
        self._packages: set[str] = set()
        self._titles: dict[str, str] = {}
        self.missing: list[Missing] = []
        self._open: list[tuple[str, Token]] = []
        self._preamble = False
        self._words: list[str] = []
        self._enter(root)
        while token := expander.expanded(macros=not self._preamble):
            self._read(token)
            words = expander.plain()
            if not self._preamble:
                self._words += [word.text for word in words]
        self._add(Break())
        self._close_down_to(0)

    def _add(self, piece: Piece) -> None:
        if self._words:
            self.pieces.append(Prose("".join(self._words)))
            self._words.clear()
        if not self._preamble or isinstance(piece, Directive):
            self.pieces.append(piece)

    def _read(self, token: Token) -> None:
        text = token.text
        if text[0] == "\\" and text not in _WORDS:
            self._command(token)
        elif text[0] == "%":
            self._comment(token)
        elif self._preamble:
            return
        elif text == "$":
            display = bool(self._stream.pending) and self._stream.pending[-1].text == "$"
            if display:
                self._stream.pending.pop()
            self._formula(token, "$$" if display else "$", display)
        elif text not in "{}":
            self._words.append(_WORDS.get(text, text))

    def _comment(self, token: Token) -> None:
        for directive in directives(token.text.lstrip("%"), token.span):
            self._add(directive)

    def _command(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text == _END_OF_FILE:
            self._files.pop()
        elif text in ("\\input", "\\include", "\\subfile", "\\import", "\\subimport"):
            self._input(token)
        elif text in ("\\usepackage", "\\RequirePackage", "\\documentclass", "\\LoadClass"):
            self._load(token)
        elif text in ("\\newtheorem", "\\newtcbtheorem", "\\newmdtheoremenv"):
            stream.take("*")
            stream.optional()
            name, _, title = spelled(stream.argument()), stream.optional(), spelled(stream.argument())
            self._titles[name] = title.lower()
        elif text == "\\begin":
            self._begin(token, spelled(stream.argument()))
        elif self._preamble:
            return
        elif text == "\\end":
            self._end(spelled(stream.argument()))
        elif text in _CLOSERS:
            self._formula(token, _CLOSERS[text], text == "\\[")
        elif text == "\\ensuremath":
            stream.push([*stream.argument(), token.saying("\\)")])
            self._formula(token, "\\)", display=False)
        elif text in (PARAGRAPH, "\\item"):
            self._add(Break(item=text == "\\item"))
        elif text == "\\label":
            stream.optional()
            self._add(Label(spelled(stream.argument())))
        elif text in _REFERENCES:
            stream.take("*")
            for name in spelled(stream.argument()).split(","):
                self._add(Reference(name.strip()))
        elif text in _HEADINGS or text in _ASIDES:
            stream.take("*")
            stream.optional()
            argument = stream.argument()
            if text in _HEADINGS:
                self._add(Heading(spelled(argument), _HEADINGS[text]))
        elif text == "\\endinput":
            while stream.pending and stream.pending[-1].text != _END_OF_FILE:
                stream.pending.pop()

    def _begin(self, token: Token, name: str) -> None:
        if name == "document":
            self._preamble = False
        elif self._preamble:
            return
        elif name.rstrip("*") in DISPLAYS:
            if name.startswith(("alignat", "xalignat", "IEEEeqnarray", "empheq")):
                self._stream.optional()
                self._stream.argument()
            self._formula(token, name, display=name != "math")
        elif len(self._open) == MAX_DEPTH:
            raise InputError(TOO_DEEP, token.span)
        else:
            self._open.append((name, token))
            if name.rstrip("*") in _PICTURES:
                self._skip_to_end(name)
            elif name not in _LAYOUT:
                word = self._titles.get(name, name.rstrip("*").lower())
                self._add(Open(kind_of(word), name=word))
                title = self._stream.optional()
                if name == "frame":
                    if self._stream.peek() == "{":
                        self._add(Heading(spelled(self._stream.argument()), SLIDE))
                elif title:
                    self._stream.push([*title, token.saying("."), token.saying(" ")])

    def _skip_to_end(self, name: str) -> None:
        stream = self._stream
        while stream.pending and stream.pending[-1].text != _END_OF_FILE:
            if stream.pending.pop().text == "\\end" and spelled(stream.argument()) == name:
                self._open.pop()
                return

    def _end(self, name: str) -> None:
        if name == "document" and len(self._files) == 1:
            self._stream.pending.clear()
        if depths := [depth for depth, (opened, _) in enumerate(self._open, 1) if opened == name]:
            self._close_down_to(depths[-1])
            self._open.pop()
            self._add(Break() if name in _LAYOUT else Close())

    def _close_down_to(self, depth: int) -> None:
        while len(self._open) > depth:
            name, token = self._open.pop()
            self.errors.append(InputError(f"\\begin{{{name}}} is never closed", token.span))
            if name not in _LAYOUT:
                self._add(Close())

    def _formula(self, opener: Token, closer: str, display: bool) -> None:
        """Read up to `closer`. A formula that lacks it ends with its paragraph, and is dropped."""
        stream, tokens = self._stream, list[Token]()
        environment = closer[0].isalpha()
        depth = inner = 0
        while token := stream.expanded():
            text = token.text
            if text in ("\\begin", "\\end"):
                name = stream.argument()
                if text == "\\end" and spelled(name) == closer:
                    break
                group = [token, token.saying("{"), *name, token.saying("}")]
                inner += 1 if text == "\\begin" else -1
                if inner < 0 or (text == "\\begin" and environment and spelled(name) == closer):
                    return self._unclosed(opener, group)
                tokens += group
            elif text[0] == "%":
                self._comment(token)
            elif text == closer[:1] == "$" and (depth <= 0 or not _in_text(tokens)):
                if display:
                    stream.take("$")
                break
            elif text == closer and not environment:
                break
            elif _is_outside(text, tokens):
                goes_on = inner or (environment and stream.peek() in ("\\end", "&"))
                if not (text == PARAGRAPH and goes_on):
                    return self._unclosed(opener, [token])
            else:
                depth += (text == "{") - (text == "}")
                tokens += [token, *stream.plain()]
        end = token.end if token and token.source is opener.source else opener.end
        return self._add(Formula(tokens, display, Span(opener.source, opener.start, max(end, opener.end))))

    def _unclosed(self, opener: Token, unread: list[Token]) -> None:
        self._stream.push(unread)
        what = "this environment" if opener.text == "\\begin" else f"this {opener.text}"
        self.errors.append(InputError(f"{what} is never closed, so its formula is not checked", opener.span))

    def _input(self, token: Token) -> None:
        stream = self._stream
        folder = spelled(stream.argument()) if token.text.endswith("import") else ""
        if stream.peek() == "{":
            name = spelled(stream.argument())
        else:
            stream.take(" ")
            name = spelled([*filter(None, [stream.next()]), *stream.until(" ")])
        path = files.find(name, [self._files[0].parent / folder, self._files[-1].parent / folder])
        if path is None:
            is_document = Path(name).suffix in ("", *files.TEX_SUFFIXES) and "\\" not in name
            if is_document and name not in _FROM_DISTRIBUTION:
                self.missing.append(Missing(name, token.span))
                self.errors.append(InputError(f"cannot find the file {name}", token.span))
        elif any(path.resolve() == other.resolve() for other in self._files):
            self.errors.append(InputError(f"{name} inputs itself", token.span))
        else:
            self._enter_file(path, token)

    def _load(self, token: Token) -> None:
        self._stream.optional()
        names = [name.strip() for name in spelled(self._stream.argument()).split(",")]
        self._preamble |= token.text == "\\documentclass"
        for name in reversed(names):
            suffix = ".cls" if "class" in token.text.lower() else ".sty"
            path = files.find(name, [self._files[0].parent, self._files[-1].parent], suffix)
            if path and name + suffix not in self._packages:
                self._enter_file(path, token)
            elif name == "physics":
                self._stream.learn(PHYSICS)
            elif not path and "/" in name:
                self.missing.append(Missing(name + suffix, token.span))
            self._packages.add(name + suffix)

    def _enter_file(self, path: Path, token: Token) -> None:
        self._inputs += 1
        if self._inputs > MAX_INPUTS:
            if self._inputs == MAX_INPUTS + 1:
                message = f"a document may input {MAX_INPUTS:,} files at most"
                self.errors.append(InputError(message, token.span))
        elif path.resolve() == Path(self._unsaved.name).resolve():
            self._enter(self._unsaved)
        else:
            try:
                self._enter(read_source(Path(os.path.normpath(path))))
            except InputError as error:
                self.errors.append(InputError(error.message, token.span))

    def _enter(self, source: Source) -> None:
        self._files.append(Path(source.name))
        self.sources.append(source)
        end = len(source.text)
        self._stream.feed([*Text.of(source).tokens(), Token(_END_OF_FILE, source, end, end)])


def _is_outside(text: str, formula: list[Token]) -> bool:
    """Whether a command shows that the formula before it should have ended."""
    return text == _END_OF_FILE or text in _HEADINGS or (text in _OUTSIDE_FORMULAS and not _in_text(formula))


def _in_text(tokens: list[Token]) -> bool:
    """Whether a brace that is still open belongs to `\\text` or its like, where `$` starts a formula."""
    depth = 0
    for position in reversed(range(1, len(tokens))):
        depth += (tokens[position].text == "}") - (tokens[position].text == "{")
        if depth < 0:
            if tokens[position - 1].text.startswith(("\\text", "\\mbox", "\\hbox", "\\tag", "\\intertext")):
                return True
            depth = 0
    return False
