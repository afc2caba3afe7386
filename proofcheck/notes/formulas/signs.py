"""Tokens to signs: one spelling for each symbol, with fonts, sizes and spacing gone."""

import re
from typing import Literal, NamedTuple

from proofcheck.notation.spelling import SUPERSCRIPTS, spell
from proofcheck.notes.documents.pieces import DISPLAYS
from proofcheck.notes.documents.tokens import Stream, Token, spelled
from proofcheck.notes.formulas import lexicon
from proofcheck.source import Span

MAX_TOKENS = 20_000  # in one formula; a display that fills a page has about 2,000
MAX_NESTING = 25  # brackets, fractions and scripts inside one another; real formulas stay under 10
TOO_DEEP = f"it is nested past the limit of {MAX_NESTING} levels"

_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
_JOINED = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): "<=", (">", "="): ">=", ("perp", "perp"): "perp"}
_NOT_NAMES = frozenset(
    [
        "and",
        "or",
        "if",
        "for",
        "where",
        "with",
        "when",
        "so",
        "then",
        "otherwise",
        "else",
        "since",
        "by",
        "bits",
        "bit",
        "nats",
        "iff",
    ]
)
_MARKED_RELATIONS = {
    r"def\.?|\\triangle|\\Delta|\\vartriangle|\\cdot|\.": ":=",
    r"\?|!|set": "roughly",
    r"[dD]|law|dist\.?|\\mathcal[DL]": "same law",
}
_ROWS = DISPLAYS | {"array", "alignedat", "multlined", "subarray"}


class Sign(NamedTuple):
    """A `word` is a name set as text, which may also be a remark. An `unknown` sign's text says why."""

    kind: Literal["name", "word", "digit", "relation", "operation", "prose", "unknown"]
    text: str
    span: Span
    remark: str = ""  # what is written over a relation

    def is_(self, *operations: str) -> bool:
        return self.kind == "operation" and self.text in operations


def signs_of(tokens: list[Token]) -> list[Sign]:
    if len(tokens) > MAX_TOKENS:
        return [Sign("unknown", f"it is past the limit of {MAX_TOKENS:,} tokens", tokens[0].span)]
    return _Lexer(tokens).signs


def _plain(tokens: list[Token]) -> str:
    """The words of a remark, without the commands that set them."""
    dressing = lexicon.TEXTS | lexicon.UPRIGHT | lexicon.IGNORED | lexicon.DRESSING | {"{", "}", "$", "\\rm"}
    return " ".join(spelled(t.saying(" ") if t.text in dressing else t for t in tokens).split())


class _Lexer(Stream):
    def __init__(self, tokens: list[Token], depth: int = 0) -> None:
        super().__init__(tokens if depth <= MAX_NESTING else [])
        self._depth = depth
        self.signs: list[Sign] = []
        self._last: Token | None = None
        if depth > MAX_NESTING and tokens:
            self.signs.append(Sign("unknown", TOO_DEEP, tokens[0].span))
        while self.pending:
            token = self.pending.pop()
            if token.text not in lexicon.IGNORED:
                self._read(token)
            self._last = token

    def _read(self, token: Token) -> None:
        text = token.text
        if text in lexicon.OPERATIONS:
            self._operation(lexicon.OPERATIONS[text], token)
        elif text in lexicon.RELATIONS:
            self._relation(lexicon.RELATIONS[text], token)
        elif text in lexicon.NAMES:
            self._name(lexicon.NAMES[text], token.span)
        elif text.isascii() and text.isdigit():
            self.signs.append(Sign("digit", text, token.span))
        elif text.isalpha():
            self._letters(token)
        elif text in lexicon.WORDS:
            self.signs.append(Sign("prose", f" {lexicon.WORDS[text]} ", token.span))
        elif text in SUPERSCRIPTS or text in _SUBSCRIPTS:
            mark, digits = ("^", SUPERSCRIPTS) if text in SUPERSCRIPTS else ("_", _SUBSCRIPTS)
            self.push([token.saying(mark), token.saying(str(digits.index(text)))])
        elif text.startswith("\\prose "):
            self.signs.append(Sign("prose", text.removeprefix("\\prose"), token.span))
        else:
            self._command(token)

    def _name(self, name: str, span: Span) -> None:
        if name in ("min", "max") and self.signs and self.signs[-1].text == "arg":
            name, span = "arg" + name, _joined(self.signs.pop().span, span)
        self.signs.append(Sign("name", name, span))

    def _operation(self, sign: str, token: Token) -> None:
        signs, touches = self.signs, self._last is not None and self._last.text == token.text
        if sign == "|" and touches and signs and signs[-1].is_("|"):
            signs[-1] = signs[-1]._replace(text="||")
        elif sign == "." and touches and signs and (signs[-1].is_(".") or signs[-1].text == "..."):
            signs[-1] = Sign("name", "...", _joined(signs[-1].span, token.span))
        elif sign == ":" and touches is False and signs and signs[-1].text == "=":
            signs[-1] = signs[-1]._replace(text="=:")
        elif sign == "}" and signs and signs[-1].is_("{") and not (signs[1:] and signs[-2].is_("_", "^")):
            signs.pop()
        elif sign == "}" and len(signs) > 2 and signs[-2].is_("{") and _is_lone(signs[-3], signs[-1]):
            del signs[-2]
        else:
            if sign == "row":
                self.take("*")
                if self.pending and self.pending[-1].text == "[":
                    self.optional()
            elif token.text == "\\hspace":
                self.take("*")
                self.argument()
            signs.append(Sign("operation", sign, token.span))

    def _relation(self, sign: str, token: Token) -> None:
        last = self.signs[-1] if self.signs else None
        if token.text == "\\xrightarrow":
            self.optional()
            self.argument()
        if last and (last.text, sign) in _JOINED:
            self.signs[-1] = Sign("relation", _JOINED[last.text, sign], _joined(last.span, token.span))
        elif last and (last.text, token.text) == ("-", ">"):
            self.signs[-1] = Sign("relation", "->", last.span)
        else:
            self.signs.append(Sign("relation", sign, token.span))

    def _letters(self, token: Token) -> None:
        """A run of letters is a product, unless it is a word."""
        text = token.text
        is_script = bool(self.signs) and self.signs[-1].is_("_", "^")
        applied = self.peek() in ("(", "[", "\\left", "_", "\\big", "\\Big")
        if text in lexicon.OPERATOR_WORDS and not is_script and (applied or len(text) > 2 or text.isupper()):
            self._name(lexicon.OPERATOR_WORDS[text], token.span)
        elif text in lexicon.BARE_WORDS and not is_script:
            self.signs.append(Sign("unknown", f"`{text}` is not LaTeX", token.span))
        elif len(text) == 1:
            self._name(spell(text), token.span)
        elif not is_script and _is_word(text, applied):
            self.signs.append(Sign("word", text, token.span))
        else:
            self.push(token.cut(1))

    def _command(self, token: Token) -> None:
        text = token.text
        if text in lexicon.SIZES:
            if not self.take(".") and text.endswith(("left", "l")) and self.peek() in ("|", "\\vert"):
                self.next()
                self.signs.append(Sign("operation", "|(", token.span))
            elif (
                self.pending
                and self.pending[-1].source is token.source
                and token.end <= self.pending[-1].start
            ):
                self.pending[-1] = self.pending[-1]._replace(start=token.start)
        elif text in lexicon.SWITCHES:
            self.push(
                [
                    token.saying(lexicon.SWITCHES[text]),
                    token.saying("{"),
                    *filter(None, [self.next()]),
                    token.saying("}"),
                ]
            )
        elif text in lexicon.STYLES:
            self._styled(token)
        elif text in lexicon.UPRIGHT or text in lexicon.TEXTS:
            self._text(token)
        elif text in ("\\overset", "\\stackrel", "\\underset"):
            self._stacked(token)
        elif text in lexicon.HIDDEN:
            self.argument()
        elif text in lexicon.DRESSING or text in ("\\textcolor", "\\cancelto"):
            if text not in lexicon.DRESSING:
                self.argument()
            self._unwrap(token)
        elif text in ("\\underbrace", "\\overbrace"):
            argument = self.argument()
            if self.take("_") or self.take("^"):
                self.argument()
            self.push(argument)
        elif text == "\\substack":
            self.push([t.saying(",") if t.text == "\\\\" else t for t in self.argument()])
        elif text == "\\tag":
            self.take("*")
            self.signs.append(Sign("prose", f" ({_plain(self.argument())}) ", token.span))
        elif text == "\\not" and (following := self.next()):
            negated = {"=": "!=", "\\in": "not in"}.get(following.text, "roughly")
            self.signs.append(Sign("relation", negated, token.span))
        elif text in ("\\begin", "\\end"):
            self._environment(token, spelled(self.argument()).rstrip("*"))
        elif text == "\\circ" and self.signs and self.signs[-1].is_("-") and self._take_dash():
            self.signs[-1] = Sign("relation", "->", token.span)
        elif text in ("\\mkern", "\\kern", "\\hskip", "\\mskip"):
            while self.peek() in tuple("-.0123456789") or self.peek() in ("mu", "pt", "em", "ex"):
                self.next()
        elif text[1:] in lexicon.OPERATOR_WORDS:
            self._name(lexicon.OPERATOR_WORDS[text[1:]], token.span)
        elif text != "$":
            known = lexicon.OUT_OF_REACH.get(text)
            self.signs.append(
                Sign("unknown", f"it has {known}" if known else f"{text} is unknown", token.span)
            )

    def _take_dash(self) -> bool:
        while self.peek() in lexicon.IGNORED:
            self.next()
        return self.take("-")

    def _unwrap(self, token: Token) -> None:
        """Go on with a command's argument, which stays a group if it is a script."""
        argument = self.argument()
        is_script = self.signs and self.signs[-1].is_("_", "^")
        self.push([token.saying("{"), *argument, token.saying("}")] if is_script else argument)

    def _environment(self, token: Token, name: str) -> None:
        begins = token.text == "\\begin"
        if name in ("cases", "dcases"):
            self.signs.append(Sign("operation", "cases(" if begins else "cases)", token.span))
        elif name not in _ROWS:
            self.signs.append(Sign("unknown", "it has vectors or matrices", token.span))
        elif begins and name in ("array", "alignedat", "alignat", "subarray", "IEEEeqnarray"):
            self.argument()

    def _styled(self, token: Token) -> None:
        """A font or an accent is part of the first name under it."""
        argument = self.argument()
        if len(argument) == 1 and argument[0].text in lexicon.STYLES:  # as in `\bar\mathcal{A}`
            argument += [token.saying("{"), *self.argument(), token.saying("}")]
        inner = _Lexer(argument, self._depth + 1).signs
        if len(inner) == 3 and inner[0].is_("{"):
            inner = inner[1:2]
        span = _joined(token.span, (self.last or token).span)
        style = lexicon.STYLES[token.text]
        if style == "{}vec" and (word := lexicon.OPERATOR_WORDS.get(spelled(argument))):
            self._name(word, span)
        elif (
            inner and inner[0].kind in ("name", "digit") and (len(inner) == 1 or inner[1].is_("_", "^", "'"))
        ):
            name = style.format(inner[0].text)
            self._name(lexicon.STYLED.get(name, name), span)
            self.signs += inner[1:]
        elif style == "{}bar":
            self.signs += [Sign("operation", "(", span), *inner, Sign("operation", ")", span)]
            self.signs += [Sign("operation", "^", span), Sign("name", "complement", span)]
        else:
            self.signs += inner

    def _text(self, token: Token) -> None:
        self.take("*")
        argument = self.argument()
        span = _joined(token.span, (self.last or token).span)
        words = _plain(argument)
        name = re.sub(r"[ -]|\\_", "", words) if token.text.startswith("\\operator") else words
        padded = bool(argument) and " " in (argument[0].text, argument[-1].text)
        if name in lexicon.OPERATOR_WORDS or (len(name) == 1 and name.isalpha() and not padded):
            self._name("bbE" if name == "E" else lexicon.OPERATOR_WORDS.get(name, spell(name)), span)
        elif token.text == "\\mathit" and (own := words.replace("\\_", "_")).isidentifier():
            self.signs.append(Sign("word", own, span))
        elif name.isalpha() and name.isascii() and name not in _NOT_NAMES and not padded:
            self.signs.append(Sign("word", name, span))
        elif token.text not in lexicon.TEXTS and not re.search("[a-zA-Z]{2}", re.sub(r"\\\w+", "", words)):
            self.push(argument)
        else:
            self.push(_prose_and_maths(argument))

    def _stacked(self, token: Token) -> None:
        over, base = self.argument(), self.argument()
        inner = _Lexer(base, self._depth + 1).signs
        if len(inner) == 1 and inner[0].kind == "relation":
            remark, relation = _plain(over), inner[0].text
            marks = (meant for mark, meant in _MARKED_RELATIONS.items() if re.fullmatch(mark, remark))
            marked = next(marks, relation)
            if relation == "=" or marked == "roughly":
                relation = marked
            self.signs.append(Sign("relation", relation, token.span, remark))
        else:
            script = token.saying("_" if token.text == "\\underset" else "^")
            self.push([*base, script, token.saying("{"), *over, token.saying("}")])


def _joined(first: Span, last: Span) -> Span:
    return first._replace(end=max(first.end, last.end)) if first.source is last.source else first


def _is_lone(before: Sign, inner: Sign) -> bool:
    """Whether braces only change the spacing of one sign, as in `a{=}b`."""
    spaced = inner.kind in ("relation", "prose") or inner.is_("|", "||", ",", ";", ":", "+", "-")
    return spaced and not before.is_("_", "^")


def _is_word(letters: str, applied: bool) -> bool:
    if letters.isupper():
        return applied and letters[-1] not in "HIEPD" and not set(letters) <= set("UVWXYZ")
    return len(letters) > 3 and letters[1:].islower() and bool(set(letters[1:]) & set("aeiou"))


def _prose_and_maths(tokens: list[Token]) -> list[Token]:
    """Text, with each run of words as one token and any `$...$` in it left to be read."""
    result: list[Token] = []
    words: list[Token] = []
    in_maths = False
    for token in [*tokens, *(last.saying("$") for last in tokens[-1:])]:
        if token.text in ("$", "\\(", "\\)"):
            if _plain(words):
                result.append(words[0].saying(f"\\prose {_plain(words)} "))
            words, in_maths = [], not in_maths
        else:
            (result if in_maths else words).append(token)
    return result
