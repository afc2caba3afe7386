"""The lexer of formulas: it gives each symbol one spelling, and drops fonts, sizes and spacing."""

import re
import unicodedata
from typing import Literal

from proofcheck.notation.spelling import spell
from proofcheck.notes.documents.pieces import DISPLAYS
from proofcheck.notes.documents.tokens import Stream, Token, spelled
from proofcheck.notes.formulas import lexicon
from proofcheck.notes.formulas.shapes import is_macro, spanning
from proofcheck.source import Span

MAX_TOKENS = 20_000  # in one formula; a display that fills a page has about 2,000
MAX_NESTING = 25  # brackets, fractions and scripts inside one another; real formulas stay under 10
TOO_DEEP = f"it is nested past the limit of {MAX_NESTING} levels"

Kind = Literal["name", "word", "digit", "relation", "operation", "prose", "unknown"]

_SCRIPTS = ("_", "^")
_JOINED = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): "<=", (">", "="): ">=", ("perp", "perp"): "perp"}
_MARKED_RELATIONS = {
    r"def\.?|\\triangle|\\Delta|\\vartriangle|\\cdot|\.": ":=",
    r"\?|!|set": "roughly",
    r"[dD]|law|dist\.?|\\mathcal[DL]": "same law",
}
_ROWS = DISPLAYS | {"array", "alignedat", "multlined", "subarray"}
_SETTING = lexicon.TEXTS | lexicon.UPRIGHT | lexicon.IGNORED | lexicon.DRESSING | {"{", "}", "$", "\\rm"}
_CLOSERS = {"cases(": "cases)", "matrix(": "matrix)", "|(": "|"}
_PROSE = "\\prose"  # starts a token that holds a run of words


class Sign:
    """A `word` is a name set as text, which may also be a remark. An `unknown` sign's text says why."""

    __slots__ = ("kind", "operation", "remark", "span", "text")

    def __init__(self, kind: Kind, text: str, span: Span, remark: str = "") -> None:
        self.kind, self.text, self.span = kind, text, span
        self.remark = remark  # what is written over a relation
        self.operation = text if kind == "operation" else ""


def operation(text: str, span: Span) -> Sign:
    return Sign("operation", text, span)


def signs_of(tokens: list[Token], depth: int = 0) -> list[Sign]:
    if len(tokens) > MAX_TOKENS:
        return [Sign("unknown", f"it is past the limit of {MAX_TOKENS:,} tokens", tokens[0].span)]
    if depth > MAX_NESTING and tokens:
        return [Sign("unknown", TOO_DEEP, tokens[0].span)]
    return _Lexer(tokens, depth).read()


class _Lexer(Stream):
    def __init__(self, tokens: list[Token], depth: int) -> None:
        super().__init__(tokens)
        self._depth = depth
        self._signs: list[Sign] = []
        self._closers: list[list[str]] = []  # what the end of each open environment stands for

    def read(self) -> list[Sign]:
        before = ""
        while self.pending:
            token = self.pending.pop()
            text = token.text
            if text in lexicon.OPERATIONS:
                self._operation(lexicon.OPERATIONS[text], token, is_doubled=text == before)
            elif text not in lexicon.IGNORED:
                self._read(token)
            before = text
        return self._signs

    def _add(self, kind: Kind, text: str, span: Span) -> None:
        self._signs.append(Sign(kind, text, span))

    def _operation_before(self, back: int = 1) -> str:
        return self._signs[-back].operation if len(self._signs) >= back else ""

    def _text_before(self) -> str:
        return self._signs[-1].text if self._signs else ""

    def _through_argument(self, command: Token) -> Span:
        return spanning(command.span, (self.last or command).span)

    def _read(self, token: Token) -> None:
        text = token.text
        if text in lexicon.RELATIONS:
            self._relation(lexicon.RELATIONS[text], token)
        elif text in lexicon.NAMES:
            self._name(lexicon.NAMES[text], token.span)
        elif text in lexicon.WORDS:
            self._add("prose", f" {lexicon.WORDS[text]} ", token.span)
        elif _script_of(text):
            self._unicode_script(token)
        elif text.isalpha():
            self._letters(token)
        elif text.isascii() and text.isdigit():
            self._add("digit", text, token.span)
        elif text.startswith(f"{_PROSE} "):
            self._add("prose", text.removeprefix(_PROSE), token.span)
        else:
            self._command(token)

    def _name(self, name: str, span: Span) -> None:
        if name in ("min", "max") and self._text_before() == "arg":
            name, span = "arg" + name, spanning(self._signs.pop().span, span)
        self._add("name", name, span)

    def _operation(self, sign: str, token: Token, is_doubled: bool) -> None:
        signs = self._signs
        match sign:
            case "|" if is_doubled and self._operation_before() == "|":
                signs[-1] = operation("||", signs[-1].span)
            case "." if is_doubled and self._text_before() in (".", "..."):
                signs[-1] = Sign("name", "...", spanning(signs[-1].span, token.span))
            case ":" if self._text_before() == "=":
                signs[-1] = Sign("relation", "=:", signs[-1].span, signs[-1].remark)
            case "}" if self._operation_before() == "{" and self._operation_before(2) not in _SCRIPTS:
                signs.pop()
            case "}" if self._only_spaces():
                del signs[-2]
            case _:
                self._skip_length(token)
                signs.append(Sign("operation", sign, token.span))

    def _only_spaces(self) -> bool:
        """Whether the braces that end here only change the spacing of one sign, as in `a{=}b`."""
        if len(self._signs) < 3 or self._operation_before(2) != "{" or self._operation_before(3) in _SCRIPTS:
            return False
        inner = self._signs[-1]
        return inner.kind in ("relation", "prose") or inner.operation in ("|", "||", ",", ";", ":", "+", "-")

    def _skip_length(self, token: Token) -> None:
        if token.text == "\\hspace":
            self.take("*")
            self.argument()
        elif lexicon.OPERATIONS[token.text] == "row":
            self.take("*")
            if self.pending and self.pending[-1].text == "[":
                self.optional()

    def _relation(self, sign: str, token: Token) -> None:
        if token.text == "\\xrightarrow":
            self.optional()
            self.argument()
        before = self._text_before()
        if (before, sign) in _JOINED:
            self._add("relation", _JOINED[before, sign], spanning(self._signs.pop().span, token.span))
        elif (before, token.text) == ("-", ">"):
            self._add("relation", "->", self._signs.pop().span)
        else:
            self._add("relation", sign, token.span)

    def _unicode_script(self, first: Token) -> None:
        """`xⁿ⁺¹` as `x^{n+1}`."""
        mark, run = _script_of(first.text), [first]
        while self.pending and _script_of(self.pending[-1].text) == mark:
            run.append(self.pending.pop())
        plain = [token.saying(unicodedata.normalize("NFKC", token.text)) for token in run]
        self.push([first.saying(mark), *_braced(plain, run[-1])])

    def _letters(self, token: Token) -> None:
        """A run of letters is a product, unless it is a word."""
        text = token.text
        if len(text) == 1:
            return self._name(spell(text), token.span)
        if self._operation_before() in _SCRIPTS:
            return self.push(token.cut(1))
        is_applied = self.peek() in ("(", "[", "\\left", "_", "\\big", "\\Big")
        if text in lexicon.OPERATOR_WORDS and (is_applied or len(text) > 2 or text.isupper()):
            return self._name(lexicon.OPERATOR_WORDS[text], token.span)
        if text in lexicon.BARE_WORDS:
            return self._add("unknown", f"`{text}` is not LaTeX", token.span)
        return self._add("word", text, token.span) if _is_word(text, is_applied) else self.push(token.cut(1))

    def _command(self, token: Token) -> None:
        text = token.text
        if text in lexicon.SIZES:
            self._sized(token)
        elif text in lexicon.STYLES:
            self._styled(token)
        elif text in lexicon.UPRIGHT or text in lexicon.TEXTS:
            self._text(token)
        elif text in lexicon.SWITCHES:
            letter = self.next()
            self.push([token.saying(lexicon.SWITCHES[text]), *_braced([letter] if letter else [], token)])
        elif text in lexicon.HIDDEN:
            self.argument()
        elif text in lexicon.DRESSING:
            self._unwrap(token)
        elif text[1:] in lexicon.OPERATOR_WORDS:
            self._name(lexicon.OPERATOR_WORDS[text[1:]], token.span)
        else:
            self._rare_command(token)

    def _rare_command(self, token: Token) -> None:
        match token.text:
            case "\\overset" | "\\stackrel" | "\\underset":
                self._stacked(token)
            case "\\textcolor" | "\\cancelto":
                self.argument()
                self._unwrap(token)
            case "\\underbrace" | "\\overbrace":
                argument = self.argument()
                if self.take("_") or self.take("^"):
                    self.argument()
                self.push(argument)
            case "\\substack":
                self.push([each.saying(",") if each.text == "\\\\" else each for each in self.argument()])
            case "\\tag":
                self.take("*")
                self._add("prose", f" ({_plain(self.argument())}) ", token.span)
            case "\\not" if following := self.next():
                self._add(
                    "relation", {"=": "!=", "\\in": "not in"}.get(following.text, "roughly"), token.span
                )
            case "\\begin" | "\\end":
                self._environment(token, spelled(self.argument()).rstrip("*"))
            case "\\circ" if self._operation_before() == "-" and self._take_dash():
                self._signs[-1] = Sign("relation", "->", token.span)
            case "\\mkern" | "\\kern" | "\\hskip" | "\\mskip":
                while self.peek() in (*"-.0123456789", "mu", "pt", "em", "ex"):
                    self.next()
            case "\\iint":
                self.push([token.saying("\\int")] * 2)
            case text if text in lexicon.UNREAD_SIGNS:
                self._add("unknown", f"it has {lexicon.UNREAD_SIGNS[text]}", token.span)
            case text if is_macro(text):
                self._add("name", text, token.span)
            case text if text != "$":
                self._add("unknown", f"{text} is unknown", token.span)

    def _sized(self, token: Token) -> None:
        """`\\left|` surely opens. Any other size becomes part of its bracket's place."""
        opens = token.text.endswith(("left", "l"))
        if not self.take(".") and opens and self.peek() in ("|", "\\vert"):
            self.next()
            self._add("operation", "|(", token.span)
        elif self.pending and (bracket := self.pending[-1]).source is token.source:
            self.pending[-1] = bracket._replace(start=token.start) if token.end <= bracket.start else bracket

    def _take_dash(self) -> bool:
        while self.peek() in lexicon.IGNORED:
            self.next()
        return self.take("-")

    def _unwrap(self, token: Token) -> None:
        """Go on with a command's argument, which stays a group if it is a script."""
        argument = self.argument()
        self.push(_braced(argument, token) if self._operation_before() in _SCRIPTS else argument)

    def _environment(self, token: Token, name: str) -> None:
        if token.text == "\\begin":
            openers = self._openers(name)
            self._closers.append([_CLOSERS[each] for each in reversed(openers)])
            if name in ("array", "alignedat", "alignat", "subarray", "IEEEeqnarray"):
                self.argument()
        else:
            openers = self._closers.pop() if self._closers else []
        self._signs += [operation(each, token.span) for each in openers]

    def _openers(self, name: str) -> list[str]:
        """An array is whatever the bracket before it makes it."""
        before = self._operation_before() if name == "array" else ""
        if before == "\\{":
            self._signs.pop()
        if name in ("cases", "dcases") or before == "\\{":
            return ["cases("]
        if name in lexicon.MATRICES or before in ("(", "["):
            return ["|(", "matrix("] if name == "vmatrix" else ["matrix("]
        return [] if name in _ROWS else ["cases("]

    def _styled(self, token: Token) -> None:
        """A font or an accent is part of the first name under it."""
        argument, style = self.argument(), lexicon.STYLES[token.text]
        if len(argument) == 1 and argument[0].text in lexicon.STYLES:  # as in `\bar\mathcal{A}`
            argument += _braced(self.argument(), token)
        inner, span = signs_of(argument, self._depth + 1), self._through_argument(token)
        if len(inner) == 3 and inner[0].operation == "{":
            inner = inner[1:2]
        is_letter = inner and inner[0].kind in ("name", "digit")
        if style == "{}vec" and (word := lexicon.OPERATOR_WORDS.get(spelled(argument))):
            self._name(word, span)
        elif is_letter and (len(inner) == 1 or inner[1].operation in ("_", "^", "'")):
            name = style.format(inner[0].text)
            self._name(lexicon.STYLED.get(name, name), span)
            self._signs += inner[1:]
        elif style == "{}bar":
            self._signs += [operation("(", span), *inner, operation(")", span), operation("^", span)]
            self._add("name", "complement", span)
        else:
            self._signs += inner

    def _text(self, token: Token) -> None:
        """What is set upright is an operator, a name, a formula after all, or words of the sentence."""
        self.take("*")
        argument = self.argument()
        span, words = self._through_argument(token), _plain(argument)
        name = re.sub(r"[ -]|\\_", "", words) if token.text.startswith("\\operator") else words
        name = joined if (joined := re.sub(r"\s", "", name)) in ("argmin", "argmax") else name
        is_padded = bool(argument) and " " in (argument[0].text, argument[-1].text)
        is_one_word = name.isalpha() and not is_padded
        if name in lexicon.OPERATOR_WORDS or (is_one_word and len(name) == 1):
            self._name("bbE" if name == "E" else lexicon.OPERATOR_WORDS.get(name, spell(name)), span)
        elif token.text == "\\mathit" and (own := words.replace("\\_", "_")).isidentifier():
            self._add("word", own, span)
        elif is_one_word and name.isascii() and name not in lexicon.NOT_NAMES:
            self._add("word", name, span)
        elif token.text in lexicon.TEXTS or re.search("[a-zA-Z]{2}", re.sub(r"\\\w+", "", words)):
            self.push(_prose_and_maths(argument))
        else:
            self.push(argument)

    def _stacked(self, token: Token) -> None:
        over, base = self.argument(), self.argument()
        match signs_of(base, self._depth + 1):
            case [Sign(kind="relation", text=relation)]:
                remark = _plain(over)
                marks = (meant for mark, meant in _MARKED_RELATIONS.items() if re.fullmatch(mark, remark))
                marked = next(marks, relation)
                relation = marked if relation == "=" or marked == "roughly" else relation
                self._signs.append(Sign("relation", relation, token.span, remark))
            case _:
                script = token.saying("_" if token.text == "\\underset" else "^")
                self.push([*base, script, *_braced(over, token)] if over else base)


def _braced(tokens: list[Token], place: Token) -> list[Token]:
    return [place.saying("{"), *tokens, place.saying("}")]


def _script_of(text: str) -> str:
    """`^` or `_`, if this is a raised or a lowered character."""
    if text.isascii() or len(text) > 1:
        return ""
    return {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(text).partition(" ")[0], "")


def _plain(tokens: list[Token]) -> str:
    """The words of a remark, without the commands that set them."""
    return " ".join("".join(" " if token.text in _SETTING else token.text for token in tokens).split())


def _is_word(letters: str, is_applied: bool) -> bool:
    if letters.isupper():
        return is_applied and letters[-1] not in "HIEPD" and not set(letters) <= set("UVWXYZ")
    return len(letters) > 3 and letters[1:].islower() and not set("aeiou").isdisjoint(letters[1:])


def _prose_and_maths(tokens: list[Token]) -> list[Token]:
    """Text, with each run of words as one token and any `$...$` in it left to be read."""
    result: list[Token] = []
    words: list[Token] = []
    in_maths = False
    for token in [*tokens, *(last.saying("$") for last in tokens[-1:])]:
        if token.text in ("$", "\\(", "\\)"):
            if _plain(words):
                result.append(words[0].saying(f"{_PROSE} {_plain(words)} "))
            words, in_maths = [], not in_maths
        else:
            (result if in_maths else words).append(token)
    return result
