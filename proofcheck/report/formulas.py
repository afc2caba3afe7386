"""An author's formula, with its macros expanded, as rows of the LaTeX that `mathml` knows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofcheck.notes.documents.pieces import DISPLAYS
from proofcheck.notes.documents.printing import SYMBOLS
from proofcheck.notes.documents.tokens import Stream, Token, braced, listed, spelled
from proofcheck.source import InputError, Span

_ALIGNMENTS = DISPLAYS | listed("alignedat multlined")
_COUNTED = listed("alignat alignedat xalignat IEEEeqnarray")  # whose first argument only lays them out
_TEXTS = listed(r"""
    \text \textrm \textnormal \textup \textit \textbf \textsf \texttt \textsc \emph \mbox \hbox \intertext
    \shortintertext \footnote
""")
_REFERENCES = listed(r"\ref \eqref \cref \Cref \autoref \cite \tag")
_SILENT = listed(r"""
    \nonumber \notag \qedhere \displaystyle \textstyle \scriptstyle \allowbreak \relax \hfill \nolimits
    \limits \mathop \mathrel \mathbin \mathord \mathopen \mathclose \mathinner \mathclap \mathllap \mathrlap
    \smash \ensuremath \xspace \small \footnotesize \scriptsize \tiny \normalsize \large \displaybreak
    \lefteqn \boxed \shoveleft \shoveright \mathstrut \strut \! \/ \par \hline \newline \noindent $
""")
_SILENT_WITH_ARGUMENT = listed(r"\label \color \textcolor \vspace \vphantom \href")
_SYNONYMS = {
    **dict.fromkeys(listed(r"\mathbbm \mathds \Bbb"), r"\mathbb"),
    **{rf"\{size}{side}": rf"\{size}" for size in ("big", "Big", "bigg", "Bigg") for side in "lrm"},
    **{r"\mleft": r"\left", r"\mright": r"\right", r"\nicefrac": r"\frac", r"\sfrac": r"\frac"},
    **{r"\pmb": r"\boldsymbol", r"\dotsb": r"\cdots", r"\dotsm": r"\cdots", r"\intercal": r"\top"},
    **{r"\lVert": r"\|", r"\rVert": r"\|", "\\\n": "\\ ", "%": r"\%", r"\colon": ":", r"\qed": "∎"},
    **{r"\arg": r"\operatorname{arg}"},
}
_OPERATOR_NAME = re.compile("[a-zA-Z ]+")


class Row(NamedTuple):
    lead: str  # what stands before its first `&`
    rest: str
    start: int  # in its file
    labels: list[str]
    is_aligned: bool = False

    @property
    def latex(self) -> str:
        return f"{self.lead} {self.rest}"


def rows(tokens: list[Token]) -> list[Row]:
    found = []
    for cells in _cells(tokens):
        written = [token for cell in cells for token in cell]
        try:
            lead, *rest = [" ".join(_latex(cell)) for cell in cells]
        except (InputError, RecursionError):
            lead, rest = _text(spelled(written)), []
        # After the first, a tab only lines up a relation, unless it starts the next pair of columns.
        gaps = [r"\quad " * (k > 1 and not (k == 2 and len(cells[1]) < 4)) for k in range(1, len(cells))]
        right = " ".join(gap + cell for gap, cell in zip(gaps, rest, strict=False) if cell)
        if lead or right:
            start = min(token.start for token in written if token.text != " ")
            found.append(Row(*(lead, right) if rest else ("", lead), start, labels(written), bool(rest)))
    return found


def edited(tokens: list[Token], span: Span, new: list[Token]) -> list[Row]:
    """The rows after `new` takes the place of `span`. There are none if that would cut a token."""
    source, start, end = span
    inside = [
        k for k, each in enumerate(tokens) if start <= each.start < end and each.source.name == source.name
    ]
    if not inside or tokens[inside[0]].start != start or max(tokens[k].end for k in inside) != end:
        return []
    return rows([*tokens[: inside[0]], *new, *tokens[inside[-1] + 1 :]])


def labels(tokens: list[Token]) -> list[str]:
    return re.findall(r"\\label\{([^{}]*)\}", spelled(tokens))


def _cells(tokens: list[Token]) -> list[list[list[Token]]]:
    """The rows of its alignments, unless those stand in a bracket or a group."""
    stream = Stream(tokens)
    table: list[list[list[Token]]] = [[[]]]
    depth = 0
    while stream.pending:
        token = stream.pending.pop()
        text = token.text
        if text in ("\\begin", "\\end"):
            name = stream.argument()
            if depth <= 0 and spelled(name).rstrip("*") in _ALIGNMENTS:
                if text == "\\begin" and spelled(name).rstrip("*") in _COUNTED:
                    stream.argument()
                continue
            depth += 1 if text == "\\begin" else -1
            table[-1][-1] += [token, *braced(name, token)]
        elif text in ("\\\\", "\\cr") and depth <= 0:
            _skip_spacing(stream)
            table.append([[]])
        elif text == "&" and depth <= 0:
            table[-1].append([])
        else:
            depth += (text in ("{", "\\left")) - (text in ("}", "\\right"))
            table[-1][-1].append(token)
    return table


def _skip_spacing(stream: Stream) -> None:
    if stream.pending and stream.pending[-1].text == "[":
        stream.optional()


def _latex(tokens: list[Token]) -> Iterator[str]:
    stream = Stream(tokens)
    while token := stream.next():
        text = token.text
        if text in _SILENT_WITH_ARGUMENT:
            stream.argument()
        elif text in _TEXTS:
            yield "{" + " ".join(_words(stream.argument())) + "}"
        elif text in _REFERENCES:
            stream.take("*")
            yield r"\quad " * (text == "\\tag") + " ".join(
                [_text("("), *_words(stream.argument()), _text(")")]
            )
        elif text == "\\hspace":
            stream.take("*")
            stream.argument()
            yield r"\;"
        elif text == "\\operatorname":
            stream.take("*")
            name = " ".join(_latex(stream.argument()))
            letters = re.sub(r"\\(?:mathrm|rm|text|,)|[{} ]", "", name)
            is_word = len(letters) > 1 and _OPERATOR_NAME.fullmatch(letters)
            yield rf"\operatorname{{{letters}}}" if is_word else rf"\mathrm{{{name}}}"
        elif text in ("\\begin", "\\end"):
            yield _environment(text, spelled(stream.argument()).rstrip("*"), stream)
        elif text == "\\\\":
            _skip_spacing(stream)
            yield text
        elif text not in _SILENT:
            yield " ".join(text) if text.isalpha() else _SYNONYMS.get(text, text)


def _environment(side: str, name: str, stream: Stream) -> str:
    if name in _ALIGNMENTS:
        return f"{side}{{array}}" + "{rl}" * (side == "\\begin")
    columns = ""
    if side == "\\begin" and name in ("array", "subarray"):
        columns = "{" + (re.sub("[^lcr]", "", spelled(stream.argument())) or "c") + "}"
    name = "cases" if "cases" in name else "array" if name == "subarray" else name
    return f"{side}{{{name}}}{columns}"


def _words(tokens: list[Token]) -> Iterator[str]:
    """Text, in which `$` starts a formula again."""
    stream, words = Stream(tokens), ""
    while stream.pending:
        text = stream.pending.pop().text
        if text in ("$", "\\(", "\\ensuremath"):
            inner = stream.argument() if text == "\\ensuremath" else stream.until(text.replace("(", ")"))
            yield from (_text(words), *_latex(inner))
            words = ""
        elif text in ("~", "\\ ", "\\,", "\\quad"):
            words += " "
        elif text in SYMBOLS or text[0] not in "\\{}":
            words += SYMBOLS.get(text, text)
    yield _text(words)


def _text(words: str) -> str:
    """As entities, the signs that mean something to the converter mean nothing to it."""
    return words and r"\text{" + re.sub(r"[\\{}&%$]", lambda sign: f"&#x{ord(sign[0]):X};", words) + "}"
