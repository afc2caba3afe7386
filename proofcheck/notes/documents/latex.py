"""Reads LaTeX as TeX would, and cuts it into prose, formulas, headings and environments."""

import re
from collections.abc import Callable
from pathlib import Path

from proofcheck.notes.documents import inputs, overlays
from proofcheck.notes.documents.files import Files
from proofcheck.notes.documents.macros import Expander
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
    Open,
    Piece,
    Prose,
    Reference,
    directives,
    kind_of,
)
from proofcheck.notes.documents.tokens import (
    END_OF_FILE,
    PARAGRAPH,
    UNCLOSED,
    VERBATIM,
    Text,
    Token,
    braced,
    listed,
    spelled,
)
from proofcheck.source import InputError, Span

_HEADINGS = {"\\part": 1, "\\chapter": 1, "\\lecture": 1, "\\section": 2, "\\subsection": 3}
_HEADINGS |= {"\\subsubsection": 4, "\\frametitle": SLIDE, "\\paragraph": RUN_IN, "\\subparagraph": RUN_IN}
_REFERENCES = listed(r"""
    \ref \eqref \cref \Cref \autoref \Autoref \vref \Vref \nameref \labelcref \fref \Fref \prettyref \thref
    \zcref \refeq \crefrange \Crefrange
""")
# Their argument is no part of the running text.
_ASIDES = listed(r"""
    \pageref \cite \citep \citet \citealp \parencite \textcite \autocite \footcite \index \includegraphics
    \vspace \hspace \uses \lean \proves \todo \sout \xout \st \deleted \color \textcolor \title \author \date
    \bibliography \bibliographystyle \framesubtitle
""")
_PICTURES = listed("""
    tikzpicture tikzcd picture pspicture circuitikz forest thebibliography algorithmic
""")
_LAYOUT = listed("""
    document itemize enumerate description center subequations minipage quote quotation flushleft flushright
    columns column multicols small footnotesize scriptsize tiny compactitem compactenum inparaenum
    onlyenv uncoverenv visibleenv actionenv alertenv overprint overlayarea
""")
# How many arguments of these only say how they are laid out.
_SETTINGS = dict.fromkeys(listed("minipage column multicols tabular array longtable alignat xalignat"), 1)
_SETTINGS |= dict.fromkeys(listed("IEEEeqnarray empheq spacing"), 1)
_SETTINGS |= dict.fromkeys(listed("overlayarea wrapfigure tabularx adjustwidth"), 2)
_FRAME = re.compile(r"(?:vb|lecture)?frame[a-z0-9]?(?<!framed)")
_BODY_END = re.compile(r"^\\end\{document\}", re.MULTILINE)
_BLOCKS = listed("block alertblock exampleblock")
_WORDS = dict.fromkeys(("~", "\\ ", "\\,", "\\;", "\\\\", "\\\n", "\\quad", "\\qquad", "\\newline"), " ")
_WORDS |= {"\\ldots": ",", "\\dots": ",", "\\xmark": "✗"}
_CLOSERS = {"\\(": "\\)", "\\[": "\\]"}
_OUTSIDE_FORMULAS = (PARAGRAPH, "\\item", "\\[")
_GROUPS = {
    "{": True,
    "\\begingroup": True,
    "\\bgroup": True,
    "}": False,
    "\\endgroup": False,
    "\\egroup": False,
}
_TEXTS = (
    "\\text",
    "\\mbox",
    "\\hbox",
    "\\tag",
    "\\intertext",
    "\\shortintertext",
    "\\footnote",
    "\\emph",
    "\\margin",
)


class LatexReader:
    """`borrow` is called on to find macros elsewhere, if the preamble has asked for a file in vain."""

    def __init__(self, expander: Expander, files: Files, borrow: Callable[[], None] = lambda: None) -> None:
        self.pieces: list[Piece] = []
        self._stream = expander
        self._inputs = inputs.Inputs(expander, files)
        self._borrow = borrow
        self._open: list[tuple[str, Token]] = []
        self._words: list[str] = []
        self._braces = 0  # that are open in a preamble
        self._short_verbatim: set[str] = set()  # the characters that quote code, as in `|x|`
        self._in_algorithm = False  # whose lines are assignments, so that only its displays are read

    def read(self, text: Text, path: Path, *, for_macros: bool = False) -> None:
        """Read a file and what it inputs."""
        stream = self._stream
        stream.in_maths = False
        self._inputs.enter(text, path, for_macros=for_macros)
        while token := stream.expanded():
            self._read(token)
            if not self._short_verbatim:
                words = stream.plain()
                if not stream.in_preamble:
                    self._words += [word.text for word in words]
        is_lost = stream.in_preamble and not for_macros and _BODY_END.search(text.characters)
        stream.in_preamble, stream.in_maths = False, True
        if is_lost:
            message = "the preamble never ends, so nothing is checked: look for an open brace or conditional"
            stream.errors.append(InputError(message, text.span(*is_lost.span())))
        self._add(Break())
        self._close_down_to(0)

    def _add(self, piece: Piece) -> None:
        if self._words and not self._in_algorithm:
            self.pieces.append(Prose("".join(self._words)))
        self._words.clear()
        is_dropped = self._in_algorithm and isinstance(piece, Formula) and not piece.display
        if isinstance(piece, Directive) or not (self._stream.in_preamble or is_dropped):
            self.pieces.append(piece)

    def _read(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text in _GROUPS:
            self._group(_GROUPS[text])
        elif text[0] == "\\" and text not in _WORDS:
            self._command(token)
        elif text[0] == "%":
            self._comment(token)
        elif stream.in_preamble:
            return
        elif text in self._short_verbatim:
            while stream.pending and stream.pending[-1].text not in (PARAGRAPH, END_OF_FILE):
                if stream.pending.pop().text == text:
                    break
        elif text == "$":
            display = bool(stream.pending) and stream.pending[-1].text == "$"
            if display:
                stream.pending.pop()
            self._formula(token, "$$" if display else "$", display)
        else:
            self._words.append(_WORDS.get(text, text))

    def _group(self, begins: bool) -> None:
        """In a preamble, braces hold the arguments of commands such as `\\AtBeginDocument`."""
        if self._stream.in_preamble:
            self._braces = max(self._braces + (1 if begins else -1), 0)
        elif begins:
            self._stream.begin_group("{")
        else:
            self._stream.end_group("{")

    def _comment(self, token: Token) -> None:
        for directive in directives(token.text.lstrip("%"), token.span):
            self._add(directive)

    def _command(self, token: Token) -> None:
        """Those that act in a preamble too."""
        text, stream = token.text, self._stream
        if text == END_OF_FILE:
            self._inputs.leave()
        elif text in inputs.COMMANDS:
            self._inputs.obey(token)
        elif text == "\\endinput":
            self._inputs.skip_rest()
        elif text in ("\\MakeShortVerb", "\\DefineShortVerb", "\\lstMakeShortInline"):
            stream.take("*")
            stream.optional()
            self._short_verbatim.add(spelled(stream.argument())[-1:])
        elif text in ("\\DeleteShortVerb", "\\UndefineShortVerb", "\\lstDeleteShortInline"):
            self._short_verbatim.discard(spelled(stream.argument())[-1:])
        elif text == "\\begin":
            self._begin(token, stream.word(stream.argument()))
        elif text == UNCLOSED:
            stream.complain(
                "this is never closed, so the rest of its file is not checked",
                token._replace(end=token.start),
            )
        else:
            if text in _HEADINGS or text == "\\maketitle":
                self._notice_body()
            if not stream.in_preamble:
                self._typeset(token)

    def _notice_body(self) -> None:
        """`\\begin{document}` may stand in a file that is missing."""
        if self._inputs.lacks_macros and not self._braces and not self._inputs.open[-1].for_macros:
            self._begin_body()

    def _begin_body(self) -> None:
        self._stream.in_preamble = False
        if self._inputs.lacks_macros:
            self._inputs.lacks_macros = False
            self._borrow()

    def _typeset(self, token: Token) -> None:
        text, stream = token.text, self._stream
        slides = overlays.specification(stream) if text in overlays.AWARE else ""
        if text == "\\end":
            self._end(stream.word(stream.argument()))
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
        elif text in _REFERENCES or text == "\\hyperref":
            stream.take("*")
            names = stream.optional() if text == "\\hyperref" else stream.argument()
            for name in filter(None, spelled(names or []).split(",")):
                self._add(Reference(name.strip()))
        elif text in _HEADINGS or text in _ASIDES:
            stream.take("*")
            while stream.optional() is not None:
                pass
            argument = stream.argument()
            if text in _HEADINGS:
                self._heading(argument, _HEADINGS[text])
        elif text == "\\only" and not overlays.is_ever_shown(slides):
            stream.argument(paragraphs=True)

    def _heading(self, title: list[Token], level: int) -> None:
        self._add(Heading(spelled(title), level))
        for label in re.findall(r"\\label\{([^{}]*)\}", spelled(title)):
            self._add(Label(label))

    def _begin(self, token: Token, name: str) -> None:
        stream, plain = self._stream, name.rstrip("*")
        if name == "document":
            return self._inputs.skip_rest() if self._inputs.open[-1].for_macros else self._begin_body()
        if plain in DISPLAYS or name == "frame":
            self._notice_body()
        if stream.in_preamble:
            return None
        slides = "" if plain in DISPLAYS else overlays.specification(stream)
        is_unseen = (
            name in stream.hidden or re.fullmatch(VERBATIM, plain) or not overlays.is_ever_shown(slides)
        )
        if is_unseen or plain in _PICTURES:
            if stream.environment(name) is None:
                stream.complain(f"\\begin{{{name}}} is never closed", token)
            return self._words.append(" ")
        for _ in range(_SETTINGS.get(plain, 0)):
            stream.optional()
            stream.argument()
        if plain in DISPLAYS:
            return self._formula(token, name, display=name != "math")
        if len(self._open) == MAX_DEPTH:
            raise InputError(TOO_DEEP, token.span)
        self._open.append((name, token))
        stream.begin_group(name)
        if name not in _LAYOUT:
            return self._open_titled(name, token)
        if stream.peek() == "[":
            stream.optional()
        return None

    def _open_titled(self, name: str, token: Token) -> None:
        stream, plain = self._stream, name.rstrip("*").lower()
        word, title = stream.titles.get(name, plain), stream.optional()
        if _FRAME.fullmatch(word):
            stream.optional()
            self._add(Open("other", name="frame"))
            if stream.peek() == "{":
                self._heading(stream.argument(), SLIDE)
            return
        if plain in _BLOCKS and stream.peek() == "{":  # its title says what it is, as in `{Theorem 1}`
            title = stream.argument()
            first = next((each.text.lower() for each in title if each.text.isalpha()), "")
            word = first if kind_of(first) != "other" else word
        is_algorithm = plain == "algorithm" and name not in stream.titles
        kind = kind_of(word) if kind_of(word) != "other" else kind_of(plain)
        self._add(Open("definition" if is_algorithm else kind, name=word))
        self._in_algorithm |= is_algorithm
        if title and plain not in ("figure", "table"):
            stream.push([*title, token.saying("."), token.saying(" ")])

    def _end(self, name: str) -> None:
        if name == "document":
            self._inputs.skip_rest()
        if depths := [depth for depth, (opened, _) in enumerate(self._open, 1) if opened == name]:
            self._close_down_to(depths[-1])
            self._close()

    def _close(self) -> None:
        name, _ = self._open.pop()
        self._stream.end_group(name)
        self._add(Break() if name in _LAYOUT else Close())
        self._in_algorithm &= name.rstrip("*").lower() != "algorithm"

    def _close_down_to(self, depth: int) -> None:
        while len(self._open) > depth:
            name, token = self._open[-1]
            self._stream.complain(f"\\begin{{{name}}} is never closed", token)
            self._close()

    def _formula(self, opener: Token, closer: str, display: bool) -> None:
        stream = self._stream
        stream.in_maths = True
        stream.begin_group("$")
        self._read_formula(opener, closer, display)
        stream.end_group("$")
        stream.in_maths = False

    def _read_formula(self, opener: Token, closer: str, display: bool) -> None:
        """Read up to `closer`. A formula that lacks it ends with its paragraph, and is dropped."""
        stream, tokens = self._stream, list[Token]()
        environment = closer[:1].isalpha()
        inner = 0  # environments that are open in it
        braces: list[
            bool
        ] = []  # for each open one, whether it is in `\text` or its like, where `$` starts a formula
        while token := stream.expanded():
            text, in_text = token.text, any(braces[-1:])
            if text in ("\\begin", "\\end"):
                name = stream.argument()
                if text == "\\end" and spelled(name) == closer:
                    break
                group = [token, *braced(name, token)]
                inner += 1 if text == "\\begin" else -1
                if inner < 0 or (text == "\\begin" and environment and spelled(name) == closer):
                    return self._unclosed(opener, group)
                tokens += group
            elif text[0] == "%":
                self._comment(token)
            elif text == closer[:1] == "$" and not (in_text or (braces and display and stream.peek() != "$")):
                if display:
                    stream.take("$")
                break
            elif text == closer and not environment and not in_text:
                break
            elif text == "\\input":
                self._inputs.obey(token)
            elif text == END_OF_FILE and token.source is not opener.source and len(self._inputs.open) > 1:
                self._inputs.leave()
            elif text == END_OF_FILE or text in _HEADINGS or (text in _OUTSIDE_FORMULAS and not in_text):
                goes_on = inner or (environment and stream.peek() in ("\\end", "&"))
                if not (text == PARAGRAPH and goes_on):
                    return self._unclosed(opener, [token])
            elif text not in ("\\begingroup", "\\endgroup"):
                if text == "{":
                    braces.append(in_text or any(last.text.startswith(_TEXTS) for last in tokens[-1:]))
                elif text == "}":
                    del braces[-1:]
                if text in ("{", "}"):
                    self._group(text == "{")
                tokens += [token, *stream.plain()]
        end = token.end if token and token.source is opener.source else opener.end
        span = Span(opener.source, opener.start, max(end, opener.end))
        return self._add(Formula(overlays.on_last_slide(tokens), display, span))

    def _unclosed(self, opener: Token, unread: list[Token]) -> None:
        self._stream.push(unread)
        what = "this environment" if opener.text == "\\begin" else f"this {opener.text}"
        self._stream.complain(f"{what} is never closed, so its formula is not checked", opener)
