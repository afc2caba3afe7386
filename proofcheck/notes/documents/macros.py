"""Macro definitions and their expansion. Nothing is run: tokens are only put in the place of others."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from proofcheck.notes.documents.pieces import DISPLAYS, kind_of
from proofcheck.notes.documents.tokens import Stream, Text, Token, listed, spelled
from proofcheck.source import InputError, Source

MAX_EXPANSION = 20_000  # tokens from one use of a macro; a page of formulas has about 2,000
MAX_GROWTH = 20  # tokens from macros for each token of the files; real notes stay under 2

# A class file may redefine these, but they mean to us what they always do.
_FIXED = listed(r"""
    \begin \end \item \par \[ \] \( \) \\ \input \include \chapter \section \subsection \subsubsection
    \paragraph \left \right \label \ref \eqref \cite \tag \text \footnote \sum \prod \frac \sqrt \vec \bar
    \hat \tilde \overline \dots \ldots \cdots \mid \le \ge \leq \geq \maketitle \caption
""")
_NO_VALUE, _TRUE = "\\NoValue", "\\BooleanTrue"
_MEANT = " "  # ends a command that `\let` has copied, so that a later redefinition leaves it alone


class Parameter(NamedTuple):
    """Mandatory by default; else between `opener` and `closer`, up to `closer`, or the flag `opener`."""

    opener: str = ""
    closer: str = ""
    default: tuple[str, ...] = (_NO_VALUE,)


class Macro(NamedTuple):
    parameters: tuple[Parameter, ...]
    body: tuple[str, ...]


_STAR, _OPTION, _MANDATORY = Parameter("*"), Parameter("[", "]"), Parameter()


def _texts(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens if token.text[0] != "%")


def _code(text: str) -> tuple[str, ...]:
    return _texts(Text.of(Source("", text)).tokens())


class Expander(Stream):
    def __init__(self) -> None:
        super().__init__()
        self.macros: dict[str, Macro] = {}
        self.errors: list[InputError] = []
        self._made: Counter[tuple[str, int]] = Counter()
        self._allowance = 10 * MAX_EXPANSION

    def feed(self, tokens: list[Token]) -> None:
        self._allowance += MAX_GROWTH * len(tokens)
        self.push(tokens)

    def expanded(self, *, macros: bool = True) -> Token | None:
        """The next token that is neither a definition nor, if `macros`, the use of one."""
        while self.pending:
            token = self.pending.pop()
            text = token.text
            if text[0] != "\\":
                return token
            if text in _PRIMITIVES:
                _PRIMITIVES[text](self, token)
            elif macros and text in self.macros:
                self.expand(text, token)
            elif macros and text in ("\\begin", "\\end") and self.peek() == "{":
                name = self.argument()
                if (key := f"{text} {spelled(name)}") not in self.macros:
                    self.push([token.saying("{"), *name, name[-1].saying("}") if name else token.saying("}")])
                    return token
                self.expand(key, token)
            else:
                return token.saying(text[:-1]) if len(text) > 2 and text[-1] == _MEANT else token
        return None

    def expand_all(self, tokens: list[Token]) -> list[Token]:
        self.feed(tokens)
        return list(iter(self.expanded, None))

    def expand(self, name: str, use: Token) -> None:
        macro, self.last = self.macros[name], use
        arguments = {f"#{k}": self._value(each, use) for k, each in enumerate(macro.parameters, 1)}
        last = self.last if self.last and self.last.source is use.source else use
        whole = use._replace(end=max(use.end, last.end))
        tokens: list[Token] = []
        for text in macro.body:
            if text in arguments:
                tokens += arguments[text]
            else:
                tokens.append(whole.saying(text[1:] if text.startswith("##") else text))
        place = use.source.name, use.start
        self._made[place] += len(tokens) + 1
        self._allowance -= len(tokens) + 1
        if self._made[place] > MAX_EXPANSION or self._allowance < 0:
            limit = f"{MAX_EXPANSION:,} tokens" if self._allowance >= 0 else f"{MAX_GROWTH} times the file"
            self.errors.append(InputError(f"the macro {name} loops or expands past {limit}", use.span))
            del self.macros[name]
            while self.pending and self.pending[-1][1:3] == use[1:3]:
                self.pending.pop()
            tokens = [use]
        self.push(tokens)

    def _value(self, parameter: Parameter, use: Token) -> list[Token]:
        opener, closer, default = parameter
        if not opener:
            return self.until(closer) if closer else self.argument(paragraphs=True)
        if not self.take(opener):
            return [use.saying(text) for text in default]
        if not closer:
            return self.argument() if opener in "_^" else [use.saying(_TRUE)]
        tokens = self.until(closer)
        while opener == "(" and self.pending and (texts := _texts(tokens)).count("(") > texts.count(")"):
            more = self.until(closer)
            if not more and self.peek() == "\\par":
                break
            tokens += [use.saying(closer), *more]
        return tokens

    def _define(self, name: str, parameters: tuple[Parameter, ...], body: tuple[str, ...]) -> None:
        if name.startswith("\\") and name not in _FIXED:
            self.macros[name] = Macro(parameters, body)

    def _name(self) -> str:
        self.take("*")
        return spelled(self.argument())

    def _body(self) -> tuple[str, ...]:
        return _texts(self.argument(paragraphs=True))

    def _counted(self) -> tuple[Parameter, ...]:
        """The parameters that `[2][default]` stands for."""
        count = spelled(self.optional() or [])
        parameters = [_MANDATORY] * (int(count) if count in tuple("123456789") else 0)
        if (default := self.optional()) is not None:
            parameters[:1] = [Parameter("[", "]", _texts(default))]
        return tuple(parameters)

    def _specified(self) -> tuple[Parameter, ...]:
        """The parameters that xparse's `{s O{default} m}` stands for."""
        letters, parameters = Stream(self.argument()), []
        while letters.peek():
            letter = spelled(letters.argument()) or spelled(filter(None, [letters.next()]))
            if letter in ("d", "D", "r", "R"):
                opener, closer = spelled(letters.argument()), spelled(letters.argument())
            elif letter == "t":
                opener, closer = spelled(letters.argument()), ""
            elif letter == "e":
                parameters += [Parameter(token.text) for token in letters.argument()]
                continue
            elif letter.lower() in ("m", "o", "g", "s"):
                opener, closer = {"m": ("", ""), "o": "[]", "g": "{}", "s": ("*", "")}[letter.lower()]
            else:
                continue
            default = _texts(letters.argument()) if letter.isupper() else (_NO_VALUE,)
            parameters.append(Parameter(opener, closer, default))
        return tuple(parameters)

    def _command(self, use: Token) -> None:
        name = self._name()
        parameters = self._specified() if "Document" in use.text else self._counted()
        body = self._body()
        if not (use.text.lower().startswith("\\provide") and name in self.macros):
            self._define(name, parameters, body)

    def _environment(self, use: Token) -> None:
        name = self._name()
        parameters = self._specified() if "Document" in use.text else self._counted()
        begin, end = self._body(), self._body()
        wraps_maths = DISPLAYS.intersection(begin) or "\\[" in begin or "$" in begin
        if wraps_maths and kind_of(name) == "other" and name.rstrip("*") not in DISPLAYS:
            self._define(f"\\begin {name}", parameters, begin)
            self._define(f"\\end {name}", (), end)

    def _def(self, _: Token) -> None:
        name, parameters, opener = self._name(), list[Parameter](), ""
        while self.peek() not in ("{", "", "\\par") and (token := self.next()):
            if token.text[0] == "#":
                parameters.append(_MANDATORY)
            elif not parameters:
                opener = token.text
            elif not parameters[-1].closer:
                parameters[-1] = Parameter("", token.text)
        if opener and parameters:
            parameters[0] = Parameter(opener, parameters[0].closer or " ")
        self._define(name, tuple(parameters), self._body())

    def _let(self, _: Token) -> None:
        name = self._name()
        self.take("=")
        other = spelled(self.argument())
        if other in ("\\relax", "\\undefined", "\\@undefined", ""):
            self.macros.pop(name, None)
        else:
            self._define(name, *self.macros.get(other, ((), (other + _MEANT * (len(other) > 1),))))

    def _operator(self, _: Token) -> None:
        self._define(self._name(), (), ("\\operatorname", "{", *self._body(), "}"))

    def _delimiter(self, use: Token) -> None:
        """mathtools' paired delimiters, whose star and size say nothing about the meaning."""
        name, extended, wrapped = self._name(), "X" in use.text, use.text.endswith("PP")
        parameters = self._counted() if extended else (_MANDATORY,)
        before = self._body() if wrapped else ()
        opener, closer = self._body(), self._body()
        after = self._body() if wrapped else ()
        inner = self._body() if extended else ("#1",)
        body = (*before, "\\left", *opener, *inner, "\\right", *closer, *after)
        self._define(f"{name} inner", parameters, body)
        self._define(name, (_STAR, _OPTION), (f"{name} inner",))

    def _branch(self, use: Token) -> None:
        """xparse's and etoolbox's tests, such as `\\IfNoValueTF{#1}{yes}{no}`."""
        tested, name = spelled(self.argument()), use.text
        if name == "\\ifthenelse":
            holds = tested in ("\\equal{}{}", "\\isempty{}")
        elif name.startswith("\\If"):
            holds = tested == _TRUE if "Boolean" in name else (tested == _NO_VALUE) == ("NoValue" in name)
        else:
            holds = not tested
        yes = [] if name.endswith("F") and not name.endswith("TF") else self.argument()
        no = [] if name.endswith("T") else self.argument()
        self.push(yes if holds else no)

    def _if_star(self, _: Token) -> None:
        starred, plain = self.argument(), self.argument()
        self.push(starred if self.take("*") else plain)

    def _skip_branch(self, use: Token) -> None:
        """Drop what `\\iffalse` hides, or the branch after the one that was read."""
        depth = 0
        while token := self.next():
            if depth == 0 and token.text in ("\\fi", "\\else" if use.text == "\\iffalse" else ""):
                return
            opens = token.text.startswith("\\if") and token.text != "\\iff" and token.text not in _TESTS
            depth += opens - (token.text == "\\fi")

    def _in_maths(self, use: Token) -> None:
        """Keep the branch of `\\ifmmode` that is for formulas."""
        tokens = self.until("\\fi")
        texts = [token.text for token in tokens]
        kept = tokens[: texts.index("\\else")] if "\\else" in texts else tokens
        self.push([use.saying("\\ensuremath"), use.saying("{"), *kept, use.saying("}")])

    def learn(self, definitions: str) -> None:
        """Take in definitions that stand in no document."""
        pending, self.pending = self.pending, []
        self.expand_all(Text.of(Source("", definitions)).tokens())
        self.pending = pending

    def define(self, name: str, body: str) -> None:
        """A macro as MathJax and KaTeX are given them, with as many parameters as its body names."""
        code = _code(body)
        count = max((int(text[-1]) for text in code if len(text) == 2 and text[0] == "#"), default=0)
        self._define("\\" + name.lstrip("\\"), (_MANDATORY,) * count, code)


_TESTS = (
    *(f"\\If{test}{branches}" for test in ("Boolean", "NoValue", "Value") for branches in ("TF", "T", "F")),
    *[r"\ifthenelse", r"\ifblank", r"\ifstrempty"],
)
_HANDLERS: dict[Callable[[Expander, Token], None], str] = {
    Expander._command: r"\newcommand \renewcommand \providecommand \DeclareRobustCommand \newrobustcmd "
    r"\NewDocumentCommand \RenewDocumentCommand \ProvideDocumentCommand \DeclareDocumentCommand",
    Expander._environment: r"\newenvironment \renewenvironment \NewDocumentEnvironment",
    Expander._def: r"\def \gdef \edef \xdef",
    Expander._let: r"\let \NewCommandCopy",
    Expander._operator: r"\DeclareMathOperator",
    Expander._delimiter: r"\DeclarePairedDelimiter \DeclarePairedDelimiterX \DeclarePairedDelimiterXPP",
    Expander._branch: " ".join(_TESTS),
    Expander._if_star: r"\@ifstar",
    Expander._skip_branch: r"\iffalse",
    Expander._in_maths: r"\ifmmode",
}
_PRIMITIVES = {name: handler for handler, names in _HANDLERS.items() for name in names.split()}

# What common packages define, and what notes use without showing us the definition.
CUSTOMARY = r"""
\DeclarePairedDelimiter\abs\lvert\rvert \DeclarePairedDelimiter\norm\lVert\rVert
\DeclarePairedDelimiter\floor\lfloor\rfloor \DeclarePairedDelimiter\ceil\lceil\rceil
\def\E{\mathbb{E}} \def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\P{\mathbb{P}}
\def\given{\mid} \def\eps{\epsilon} \def\indep{\perp} \def\defeq{\coloneqq} \def\eqdef{\coloneqq}
"""
PHYSICS = r"""
\NewDocumentCommand\qty{g}{\IfValueT{#1}{\{#1\}}} \let\quantity\qty
\DeclarePairedDelimiter\pqty() \DeclarePairedDelimiter\bqty[] \DeclarePairedDelimiter\Bqty\{\}
\DeclarePairedDelimiter\vqty\lvert\rvert \def\flatfrac#1#2{{#1}/{#2}} \def\qq#1{\quad\text{ #1 }\quad}
\NewDocumentCommand\expval{s m}{\mathbb{E}[#2]} \let\ev\expval \def\vb{\mathbf}
\def\qand{\qq{and}} \def\qif{\qq{if}} \def\qfor{\qq{for}} \def\qc{,\quad}
"""
