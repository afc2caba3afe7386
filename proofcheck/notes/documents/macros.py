"""The ways in which LaTeX and its packages define macros and environments."""

import re
from collections.abc import Callable

from proofcheck.notes.documents.control import CONTROL
from proofcheck.notes.documents.expansion import BODY, MEANT, NO_VALUE, Expansion, Macro, Parameter, texts
from proofcheck.notes.documents.pieces import DISPLAYS, kind_of
from proofcheck.notes.documents.tokens import END_OF_FILE, VERBATIM, Stream, Text, Token, listed, spelled
from proofcheck.source import Source

__all__ = ["CUSTOMARY", "Expander", "Macro"]

# A class file may redefine these, but they mean to us what they always do.
_FIXED = listed(r"""
    \begin \end \item \par \[ \] \( \) \\ \input \include \chapter \section \subsection \subsubsection
    \paragraph \left \right \label \ref \eqref \cite \tag \text \footnote \sum \prod \frac \sqrt \vec \bar
    \hat \tilde \overline \dots \ldots \cdots \mid \le \ge \leq \geq \maketitle \caption
    \usepackage \documentclass \frametitle \ensuremath \operatorname \only \alt \cref \autoref
""")
_FIXED_ENVIRONMENTS = DISPLAYS | listed("document proof frame cases array matrix pmatrix bmatrix vmatrix")
# A macro with one of these draws a symbol, and its name says more than its expansion.
_DRAWING = listed(r"""
    \mathpalette \ooalign \setbox \sbox \savestack \vcenter \tikz \rotatebox \reflectbox \mathaccent \mathchar
    \vrule \futurelet \genfrac \mathaccentV \stackon \stackinset
""")
_ACCENTS = listed(r"\widebar \overbar \widecheck")  # which are drawn in many steps
_HIDING = re.compile(rf"\\(?:begin\{{)?(?:{VERBATIM}|iffalse|VerbatimEnvironment)\b|\\setbox.*\\bgroup$")
_OPENS_MATHS = re.compile(rf"\\[(\[]|\\(?:begin\{{)?(?:{'|'.join(DISPLAYS)})\b")
_CLOSES_MATHS = re.compile(rf"\\[])]|\\end\{{?(?:{'|'.join(DISPLAYS)})\b")
_STAR, _OPTION, _MANDATORY = Parameter("*"), Parameter("[", "]"), Parameter()


def _tokens(text: str) -> list[Token]:
    return Text.of(Source("", text)).tokens()


class Expander(Expansion):
    def __init__(self) -> None:
        super().__init__(_PRIMITIVES)
        self.titles: dict[str, str] = {}  # the word that each environment is printed with
        self.hidden: set[str] = set()  # environments of code, and those that are not printed
        self._global = False

    def expand_all(self, tokens: list[Token]) -> list[Token]:
        self.feed(tokens)
        self.conditionals.clear()
        return list(iter(self.expanded, None))

    def learn(self, definitions: str) -> None:
        """Take in definitions that stand in no document."""
        self.fully(_tokens(definitions))

    def define(self, name: str, body: str, default: str | None = None) -> None:
        """A macro as MathJax and KaTeX are given them, with as many parameters as its body names."""
        code = texts(_tokens(body))
        count = max((int(text[-1]) for text in code if len(text) == 2 and text[0] == "#"), default=0)
        parameters = [_MANDATORY] * count
        if default is not None:
            parameters[:1] = [Parameter("[", "]", texts(_tokens(default)))]
        if (name := "\\" + name.lstrip("\\")) not in _FIXED:
            self.assign(name, Macro(tuple(parameters), code))

    def _define(
        self, use: Token, name: str, parameters: tuple[Parameter, ...], body: tuple[str, ...]
    ) -> None:
        everywhere, self._global = self._global or use.text in ("\\gdef", "\\xdef"), False
        if not name.startswith("\\") or name in _FIXED or (name in _ACCENTS and name in self.macros):
            return
        macro: Macro | None = Macro(parameters, body, assumed=not use.source.name)
        if not _DRAWING.isdisjoint(body) and " " not in name:
            if not {"\\perp", "\\models", "\\bot"}.isdisjoint(body) and not parameters:
                macro = Macro((), ("\\perp" + MEANT,))
            else:
                macro = None if self.is_defined(name) else self.macros.get(name)
        is_new = use.text.lower().startswith(("\\new", "\\provide", "\\declare"))
        self.assign(name, macro, everywhere=everywhere, new=is_new)

    def _name(self) -> str:
        self.take("*")
        name = self.argument()
        if spelled(name[:1]) == "\\csname":
            return "\\" + self.word(name[1:-1])
        return "".join(texts(name)).strip()

    def _body(self) -> tuple[str, ...]:
        return texts(self.argument(paragraphs=True))

    def _counted(self) -> tuple[Parameter, ...]:
        """The parameters that `[2][default]` stands for."""
        count = spelled(self.optional() or [])
        parameters = [_MANDATORY] * (int(count) if count in tuple("123456789") else 0)
        if (default := self.optional()) is not None:
            parameters[:1] = [Parameter("[", "]", texts(default))]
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
            elif letter == "b":
                opener, closer = BODY, ""
            elif letter == ">":
                letters.argument()
                continue
            elif letter.lower() in ("m", "o", "g", "s"):
                opener, closer = {"m": ("", ""), "o": "[]", "g": "{}", "s": ("*", "")}[letter.lower()]
            else:
                continue
            default = texts(letters.argument()) if letter.isupper() else (NO_VALUE,)
            parameters.append(Parameter(opener, closer, default))
        return tuple(parameters)

    def _command(self, use: Token) -> None:
        has_overlay = self.optional("<", ">") is not None
        name = self._name()
        parameters = self._specified() if "Document" in use.text else self._counted()
        if use.text.endswith("twoopt") and (default := self.optional()) is not None:
            parameters = (*parameters[:1], Parameter("[", "]", texts(default)), *parameters[2:])
        body = self._body()
        if has_overlay:  # beamer's last parameter, which is written first
            moved: dict[str, tuple[str, ...]] = {
                f"#{k}": (f"#{k + 1}",) for k in range(1, len(parameters) + 1)
            }
            moved[f"#{len(parameters) + 1}"] = ("<", "#1", ">")
            body = tuple(each for text in body for each in moved.get(text, (text,)))
            parameters = (Parameter("<", ">", ("1", "-")), *parameters)
        if not (use.text.lower().startswith("\\provide") and self.is_defined(name)):
            self._define(use, name, parameters, body)

    def _environment(self, use: Token) -> None:
        self.optional("<", ">")
        name = self._name()
        parameters = self._specified() if "Document" in use.text else self._counted()
        begin, end = self._body(), tuple[str, ...]()
        if use.text.endswith("Environ"):
            self.optional()
            parameters += (Parameter(BODY),)
            begin = tuple(f"#{len(parameters)}" if text == BODY else text for text in begin)
        else:
            end = self._body()
        if name.rstrip("*") in _FIXED_ENVIRONMENTS:
            return
        code = "".join(each for text in begin for each in self._plainly(text))
        self.hidden.discard(name)
        self.unfolded.discard(name)
        self._entitle(name, code)
        if _opens_maths(code) or (_OPENS_MATHS.search(code) and kind_of(name) == "other"):
            self.unfolded.add(name)
        if parameters and parameters[-1].opener == BODY:
            parameters, begin = (*parameters[:-1], Parameter(BODY, name)), begin + end
            if f"#{len(parameters)}" not in begin:
                self.hidden.add(name)
            elif "\\if" in code.lower() and name not in self.unfolded:
                self.unfolded.add(name)
                begin = ("\\begin" + MEANT, "{", name, "}", *begin, "\\end" + MEANT, "{", name, "}")
        elif _HIDING.search(code.strip()):
            self.hidden.add(name)
        self._define(use, f"\\begin {name}", parameters, begin)
        self._define(use, f"\\end {name}", (), end)

    def _plainly(self, text: str) -> tuple[str, ...]:
        """One step of expansion, for an abbreviation such as `\\be`."""
        macro = self.macros.get(text)
        return macro.body if macro and not macro.parameters and not text.startswith("\\if") else (text,)

    def _entitle(self, name: str, code: str) -> None:
        """An environment is what it wraps, or what the first telling word of its code says."""
        for inner, word in re.findall(r"\\begin\{(\w+)|\\[a-zA-Z@]+|([A-Z][^\W\d_]{3,})", code):
            title = self.titles.get(inner, inner or word).lower()
            if kind_of(name) == "other" and (kind_of(title) != "other" or title == "frame"):
                self.titles[name] = title
                return

    def _theorem(self, use: Token) -> None:
        self.take("*")
        options = spelled(self.optional() or [])
        name = spelled(self.argument())
        options += "," + spelled(self.optional() or [])
        if use.text == "\\declaretheorem":
            named = re.search(r"\b(?:name|title|heading)\s*=([^,]*)", options)
            title = named[1] if named else name
        else:
            title = self.word(self.argument())
        words = re.findall(r"[^\W\d_]+", re.sub(r"\\(\w+)name\b|\\[a-zA-Z]+|\\.|[{}]", r"\1", title).lower())
        self.titles[name] = " ".join(words) or name.lower()

    def _box(self, _: Token) -> None:
        """tcolorbox's and mdframed's environments, whose title is among their options."""
        self.optional()
        name, _parameters = self._name(), self._counted()
        self._entitle(name, "".join(self._body()))

    def _hide(self, use: Token) -> None:
        own = spelled(self.optional() or [])
        name = spelled(self.argument())
        if use.text == "\\newminted":
            name = own or f"{name}code"
        if use.text in ("\\includecomment", "\\includeversion", "\\specialcomment"):
            self.hidden.discard(name)
        else:
            self.hidden.add(name)

    def _def(self, use: Token) -> None:
        name, parameters, opener = self._name(), list[Parameter](), ""
        while self.peek() not in ("{", "", "\\par", END_OF_FILE) and (token := self.next()):
            if token.text[0] == "#":
                parameters.append(_MANDATORY)
            elif not parameters:
                opener = token.text
            elif token.text == "[" and parameters[-1].closer:  # as in `[#1][#2]`
                continue
            elif not parameters[-1].closer:
                parameters[-1] = Parameter("", token.text)
        if opener and parameters:
            parameters[0] = Parameter(opener, parameters[0].closer or " ")
        body = self.argument(paragraphs=True)
        is_expanded = use.text.endswith(("edef", "xdef"))
        self._define(use, name, tuple(parameters), texts(self.fully(body) if is_expanded else body))

    def _let(self, use: Token) -> None:
        name = self._name()
        self.take("=")
        other = spelled(self.single() if use.text == "\\let" else self.argument())
        if other in ("\\relax", "\\undefined", "\\@undefined", ""):
            self.assign(name, None)
        elif other in self.macros:
            self._define(use, name, *self.macros[other][:2])
        else:
            self._define(use, name, (), (other + MEANT * (len(other) > 1 and other not in _PRIMITIVES),))

    def _switch(self, use: Token) -> None:
        name = self._name()
        self._define(use, name, (), ("\\iffalse",))
        for value in ("true", "false"):
            self._define(use, f"\\{name[3:]}{value}", (), ("\\let", name, f"\\if{value}"))

    def _everywhere(self, _: Token) -> None:
        following = self.peek()
        self._global = (
            following in _PRIMITIVES or following == "\\long" or following.endswith(("true", "false"))
        )

    def _operator(self, use: Token) -> None:
        self._define(use, self._name(), (), ("\\operatorname", "{", *self._body(), "}"))

    def _alphabet(self, use: Token) -> None:
        """A font for formulas, which only its name describes."""
        name = self._name()
        fonts = (
            ("cal|scr|pzc", "\\mathcal"),
            ("bb|ds", "\\mathbb"),
            ("bf|bold", "\\mathbf"),
            ("", "\\mathsf"),
        )
        if (font := next(font for pattern, font in fonts if re.search(pattern, name))) != name:
            self._define(use, name, (), (font + MEANT,))

    def _delimiter(self, use: Token) -> None:
        """mathtools' paired delimiters, whose star and size say nothing about the meaning."""
        name, extended, wrapped = self._name(), "X" in use.text, use.text.endswith("PP")
        parameters = self._counted() if extended else (_MANDATORY,)
        before = self._body() if wrapped else ()
        opener, closer = self._body(), self._body()
        after = self._body() if wrapped else ()
        inner = self._body() if extended else ("#1",)
        body = (*before, "\\left", *opener, *inner, "\\right", *closer, *after)
        self._define(use, f"{name} inner", parameters, body)
        self._define(use, name, (_STAR, _OPTION), (f"{name} inner",))


def _opens_maths(code: str) -> bool:
    """Whether an environment's first half leaves a formula open."""
    code = code.replace("\\\\", "")
    has_dollar = len(re.findall(r"(?<!\\)\$\$?", code)) % 2 == 1
    return has_dollar or len(_OPENS_MATHS.findall(code)) > len(_CLOSES_MATHS.findall(code))


_HANDLERS: dict[Callable[[Expander, Token], None], str] = {
    Expander._command: r"\newcommand \renewcommand \providecommand \DeclareRobustCommand \newrobustcmd "
    r"\renewrobustcmd \providerobustcmd \newcommandtwoopt \NewDocumentCommand \RenewDocumentCommand "
    r"\ProvideDocumentCommand \DeclareDocumentCommand \NewExpandableDocumentCommand",
    Expander._environment: r"\newenvironment \renewenvironment \NewDocumentEnvironment "
    r"\RenewDocumentEnvironment \DeclareDocumentEnvironment \NewEnviron \RenewEnviron",
    Expander._theorem: r"\newtheorem \spnewtheorem \newtcbtheorem \NewTcbTheorem \newmdtheoremenv \mdtheorem "
    r"\declaretheorem \newframedtheorem \newshadedtheorem",
    Expander._box: r"\newtcolorbox",
    Expander._hide: r"\excludecomment \includecomment \specialcomment \excludeversion \includeversion "
    r"\lstnewenvironment \DefineVerbatimEnvironment \newtcblisting \NewTCBListing \DeclareTCBListing "
    r"\newminted",
    Expander._def: r"\def \gdef \edef \xdef \protected@edef",
    Expander._let: r"\let \NewCommandCopy \RenewCommandCopy \DeclareCommandCopy \LetLtxMacro",
    Expander._switch: r"\newif",
    Expander._everywhere: r"\global",
    Expander._operator: r"\DeclareMathOperator",
    Expander._alphabet: r"\DeclareMathAlphabet \DeclareSymbolFontAlphabet",
    Expander._delimiter: r"\DeclarePairedDelimiter \DeclarePairedDelimiterX \DeclarePairedDelimiterXPP",
}
_PRIMITIVES = CONTROL | {name: handler for handler, names in _HANDLERS.items() for name in names.split()}

# What notes use without showing us the definition.
CUSTOMARY = r"""
\DeclarePairedDelimiter\abs\lvert\rvert \DeclarePairedDelimiter\norm\lVert\rVert
\DeclarePairedDelimiter\floor\lfloor\rfloor \DeclarePairedDelimiter\ceil\lceil\rceil
\def\E{\mathbb{E}} \def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\P{\mathbb{P}}
\def\given{\mid} \def\eps{\epsilon} \def\indep{\perp} \def\defeq{\coloneqq} \def\eqdef{\coloneqq}
"""
