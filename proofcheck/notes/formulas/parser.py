"""Signs to a shape. What a bar is gets settled here; how far a `log` or a sum reaches does not."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from proofcheck.notation.spelling import GREEK
from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.shapes import (
    BIG,
    BRACKETS,
    LAWS,
    ONE,
    PREFIXES,
    SLASH,
    TIMES,
    TWO,
    Unreadable,
    call,
    covering,
    head,
    is_call,
    joined,
    names,
    spelling,
)
from proofcheck.notes.formulas.signs import MAX_NESTING, TOO_DEEP, Sign
from proofcheck.source import NOWHERE, Span

MAX_BETWEEN_BARS = 400  # signs that are searched for the partner of a bar
MAX_DIGITS = 100  # of one number

OPENERS = frozenset({"(", "[", "{", "\\{", "floor(", "ceil(", "cases("})
CLOSERS = frozenset({")", "]", "}", "\\}", "floor)", "ceil)", "cases)"})
_GROUPS = {"()": "()", "[]": "[]", "[)": "[)", "(]": "(]", "\\{\\}": "{}"}
_GROUPS |= {"floor(floor)": "floor", "ceil(ceil)": "ceil"}
# Loosest first. Relations come between `minus` and `xor`.
_LEVELS = ("|", "||", ";", ":", ",", "or", "and", "cup", "cap", "minus")
_LEVEL = {operator: level for level, operator in enumerate(_LEVELS)}
_STARTS = OPENERS | {"frac", "binom", "sqrt"}
_END = Sign("operation", "", NOWHERE)


def parse(signs: list[Sign]) -> Expr:
    """The shape of one side of a relation, which is `unread` if it is not a well-formed expression."""
    try:
        return _Parser(signs).whole()
    except Unreadable as error:
        why = next((sign.text for sign in signs if sign.kind == "unknown"), str(error))
        found = [Name(sign.text) for sign in signs if sign.kind in ("name", "word")]
        return call("unread", Name(why), *found, span=covering(signs))


def _is_prefix(shape: Expr) -> bool:
    return shape in (TIMES, SLASH) or head(shape).name in BIG or head(shape).name in PREFIXES


class _Parser:
    def __init__(self, signs: list[Sign], depth: int = 0) -> None:
        self._signs = [*(_connective(sign) for sign in signs if not sign.is_("&", "gap", "row")), _END]
        self._given = signs
        self._at = 0
        self._depth = depth
        self._bar = ""  # the bar that is open inside the innermost bracket

    def whole(self) -> Expr:
        if any(sign.is_("cases(") for sign in self._given[:1]) and self._given[-1].is_("cases)"):
            return self._cases(self._given[1:-1])
        shape = self._list()
        if self._next is not _END:
            raise self._unexpected()
        return shape

    @property
    def _next(self) -> Sign:
        return self._signs[self._at]

    def _advance(self) -> Sign:
        sign = self._next
        if sign is _END:
            raise self._unexpected()
        self._at += 1
        return sign

    def _take(self, *operations: str) -> bool:
        found = self._next.is_(*operations)
        self._at += found
        return found

    def _unexpected(self) -> Unreadable:
        if self._next.kind == "prose":
            return Unreadable("it has words inside it")
        return Unreadable(
            "it is incomplete" if self._next is _END else f"{self._next.span.text} is out of place"
        )

    def _span(self, start: int) -> Span:
        first, last = self._signs[start].span, self._signs[self._at - 1].span
        return (
            Span(first.source, first.start, max(first.end, last.end))
            if first.source is last.source
            else first
        )

    def _list(self, loosest: int = 0) -> Expr:
        start = self._at
        shape = self._relation()
        while (sign := self._next).kind == "operation" and (level := _LEVEL.get(sign.text, -1)) >= loosest:
            if self._bar and sign.text in ("|", "||"):
                break
            items = [shape]
            while self._take(sign.text):
                items.append(self._list(level + 1))
            shape = joined(sign.text, items, self._span(start))
        return shape

    def _relation(self) -> Expr:
        start = self._at
        if self._next.kind == "relation":  # as in the subscript of `X_{<i}`
            return call(self._advance().text, self._sum(), span=self._span(start))
        left = self._sum()
        links: list[Expr] = []
        while self._signs[self._at].kind == "relation":
            operator, right = self._advance().text, self._sum()
            links.append(call(operator, left, right, span=self._span(start)))
            left = right
        return joined("and", links, self._span(start)) if links else left

    def _sum(self) -> Expr:
        start = self._at
        terms = [self._signed()]
        while self._next.is_("+", "-"):
            terms.append(self._signed())
        total = joined("+", terms, self._span(start))
        if self._next.is_("xor", "over", "choose"):
            operator = {"over": "/", "choose": "binomial"}.get(self._advance().text, "xor")
            return call(operator, total, self._nested(self._sum), span=self._span(start))
        return total

    def _signed(self) -> Expr:
        start = self._at
        if self._next.is_("-", "not"):
            operator = "neg" if self._advance().text == "-" else "not"
            return call(operator, self._nested(self._signed), span=self._span(start))
        return self._nested(self._signed) if self._take("+") else self._row()

    def _row(self) -> Expr:
        start = self._at
        factors: list[Expr] = []
        while True:
            sign = self._next
            wanted = not factors or _is_prefix(factors[-1])
            if sign.is_("*", "/", "tensor"):
                self._at += 1
                if not factors:  # a placeholder, as in `p(\cdot | x)`
                    return Name("·", span=sign.span)
                factors.append(SLASH if sign.text == "/" else TIMES)
            elif sign.is_("-") and factors and wanted and head(factors[-1]).name not in ("min", "max"):
                factors.append(self._signed())
            elif sign.kind in ("name", "word", "digit") or sign.is_(*_STARTS) or self._opens_bar(wanted):
                factors.append(self._factor())
            elif factors and factors[-1] not in (TIMES, SLASH):
                return joined("row", factors, self._span(start))
            else:
                raise self._unexpected()

    def _opens_bar(self, wanted: bool) -> bool:
        """Whether the next sign opens an absolute value or a norm, rather than closes one or separates."""
        sign = self._next
        if not sign.is_("|", "|(", "||"):
            return False
        kinds = ("||",) if sign.text == "||" else ("|", "|(")
        depth = count = 0
        for later in self._signs[self._at : self._at + MAX_BETWEEN_BARS]:
            depth += later.is_(*OPENERS) - later.is_(*CLOSERS)
            if depth < 0 or (depth == 0 and (later.kind == "relation" or later.is_(",", ";", ":"))):
                break
            count += depth == 0 and later.is_(*kinds)
        if (
            count == 2
            and not wanted
            and not self._bar
            and sign.is_("|")
            and self._signs[self._at + 1].is_("|")
        ):
            self._signs[self._at : self._at + 2] = [sign._replace(text="||")]
            return False
        if sign.text == "|(" and count == 1:
            self._signs[self._at] = sign._replace(text="|")
        return wanted or self._next.text == "|(" or (not self._bar and count % 2 == 0)

    def _nested(self, read: Callable[[], Expr], bar: str | None = None) -> Expr:
        outer, self._bar = self._bar, self._bar if bar is None else bar
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        shape = read()
        self._bar = outer
        self._depth -= 1
        return shape

    def _factor(self) -> Expr:
        start = self._at
        shape = self._scripts(self._atom(), start)
        name, sub, _ = head(shape)
        if name and name != "..." and not (name in BIG and (sub or name in ("sum", "prod"))):
            for _ in range(2):  # as in `law(X)(x)`
                if self._next.is_("(", "[", "\\{") or (self._next.is_("{") and self._holds_arguments(name)):
                    group = self._atom()
                    inner = group.args[0] if isinstance(group, Call) and group.operator in BRACKETS else group
                    shape = self._scripts(call("apply", shape, inner, span=self._span(start)), start)
                if not (name in LAWS and is_call(shape, "apply")):
                    break
        return shape

    def _holds_arguments(self, name: str) -> bool:
        """Whether braces after a name are its brackets, as in `H{(X)}` and in `\\Pr{A}`."""
        return name in ("Pr", "Var", "Cov", "bbE", "ind") or self._signs[self._at + 1].is_("(", "[")

    def _scripts(self, base: Expr, start: int) -> Expr:
        sub = sup = None
        if isinstance(base, Call) and base.operator == "_":
            base, sub = base.args
        while self._next.is_("_", "^", "'", "!"):
            sign = self._advance().text
            mark = "'" if sign == "'" else self._mark() if sign == "^" else ""
            if mark and isinstance(base, Name):
                base = replace(
                    base, name=_marked(base.name, mark), span=base.span if sub else self._span(start)
                )
            elif mark:
                raise Unreadable("it has a derivative" if mark == "'" else "a star in it is not understood")
            elif sign == "!":
                base = call("factorial", self._scripted(base, sub, sup, start), span=self._span(start))
                sub = sup = None
            elif sign == "_" and sub is None:
                sub = self._argument()
            elif sign == "_" and sub and isinstance(base, Name) and self._signs[self._at - 2].is_("}"):
                is_label = isinstance(sub, Name) and len(sub.name) > 1 and sub.name not in GREEK.values()
                base = replace(base, name=f"{base.name}_{spelling(sub)}") if is_label else base  # `{K_r}_s`
                sub = self._argument() if is_label else call(",", sub, self._argument())
            elif sign == "^" and sup is None:
                sup = self._argument()
            else:
                raise Unreadable("it has a double script")
        return self._scripted(base, sub, sup, start)

    def _scripted(self, base: Expr, sub: Expr | None, sup: Expr | None, start: int) -> Expr:
        if base == ONE and sub:
            base = Name("ind", span=base.span)
        base = call("_", base, sub, span=self._span(start)) if sub else base
        return call("^", base, sup, span=self._span(start)) if sup else base

    def _mark(self) -> str:
        """Take a superscript that is only a star or primes."""
        texts = [sign.text for sign in self._signs[self._at : self._at + 4]]
        for marks, length in (("*", 1), ("'", 1), ("{*}", 3), ("{'}", 3), ("{''}", 4)):
            if texts[:length] == list(marks):
                self._at += length
                return marks.strip("{}").replace("*", "star")
        return ""

    def _argument(self) -> Expr:
        """A script, or an argument of `\\frac`: a group, or one sign."""
        braced = self._next.is_("{")
        lone = self._signs[self._at + braced]
        if lone.is_("+", "-") and (not braced or self._signs[self._at + 2].is_("}")):
            self._at += 1 + 2 * braced
            return Name(lone.text, span=lone.span)
        if braced:
            self._at += 1
            return self._closed("}")
        if lone.kind == "digit":
            return Number(Fraction(self._advance().text), span=lone.span)
        return self._nested(self._atom)

    def _closed(self, closer: str) -> Expr:
        shape = self._nested(self._list, bar="")
        if not self._take(closer):
            raise self._unexpected()
        return shape

    def _atom(self) -> Expr:
        start = self._at
        sign = self._advance()
        if sign.kind in ("name", "word"):
            return Name(sign.text, span=sign.span)
        if sign.kind == "digit":
            return self._number(start)
        if sign.is_("frac", "binom"):
            top, bottom = self._argument(), self._argument()
            if all(names(each)[:1] == ["d"] for each in (top, bottom)) and is_call(bottom, "row"):
                raise Unreadable("it has a derivative")
            return call("/" if sign.text == "frac" else "binomial", top, bottom, span=self._span(start))
        if sign.is_("sqrt"):
            degree = self._closed("]") if self._take("[") else TWO
            radicand = self._argument()
            if degree == TWO:
                return call("sqrt", radicand, span=self._span(start))
            return call("^", call("()", radicand), call("/", ONE, degree), span=self._span(start))
        if sign.is_("{"):
            inner = self._closed("}")
            return call("()", inner, span=inner.span) if is_call(inner, "+", "neg", "row", "^") else inner
        if sign.is_("|", "|(", "||"):
            return self._between_bars(start, "||" if sign.text == "||" else "|")
        if sign.is_(*OPENERS) and not sign.is_("cases("):
            inner = self._nested(self._list, bar="")
            if group := _GROUPS.get(sign.text + self._next.text):
                self._at += 1
                return call(group, inner, span=self._span(start))
        else:
            self._at = start
        raise self._unexpected()

    def _between_bars(self, start: int, bar: str) -> Expr:
        inner = self._nested(self._list, bar=bar)
        if bar == "|" and self._next.is_("||"):  # as in `|a||b|`
            self._signs[self._at : self._at + 1] = [self._next._replace(text="|")] * 2
        if not self._take(bar):
            raise self._unexpected()
        return call("abs" if bar == "|" else "norm", inner, span=self._span(start))

    def _number(self, start: int) -> Expr:
        digits = self._signs[start].text
        while self._next.kind == "digit" or (
            self._next.is_(".") and "." not in digits and self._signs[self._at + 1].kind == "digit"
        ):
            digits += self._advance().text
        if len(digits) > MAX_DIGITS:
            raise Unreadable(f"a number in it is past the limit of {MAX_DIGITS} digits")
        if digits == "1" and self._next.is_("\\{"):
            return Name("ind", span=self._span(start))
        return Number(Fraction(digits), span=self._span(start))

    def _cases(self, signs: list[Sign]) -> Expr:
        """A definition by cases, as the sum of each value times the indicator of its case."""
        rows: list[list[list[Sign]]] = [[[]]]
        for sign in signs:
            if sign.is_("row"):
                rows.append([[]])
            elif sign.is_("&"):
                rows[-1].append([])
            elif not (sign.kind == "prose" and sign.text.strip(" ,.") in ("if", "for", "when", "")):
                rows[-1][-1].append(sign)
        terms, cases = list[Expr](), list[Expr]()
        for row in filter(any, rows):
            cells = [cell[:-1] if cell[-1].is_(",", ".", ";") else cell for cell in row if cell]
            if len(cells) != 2 or not all(cells) or self._depth:
                raise Unreadable("its cases are not understood")
            if cells[1][0].text.strip(" .") in ("otherwise", "else") and cases:
                case: Expr = call("not", joined("or", cases))
            else:
                cases.append(case := _Parser(cells[1], 1).whole())
            value = _Parser(cells[0], 1).whole()
            if value != Number(Fraction(0)):
                indicator = call("apply", Name("ind"), case)
                terms.append(indicator if value == ONE else call("row", indicator, call("()", value)))
        return joined("+", terms or [Number(Fraction(0))])


def _connective(sign: Sign) -> Sign:
    word = sign.text.strip()
    return (
        Sign("operation", word, sign.span) if sign.kind == "prose" and word in ("and", "or", "not") else sign
    )


def _marked(name: str, mark: str) -> str:
    stem = name.rstrip("'")
    return name + mark if mark != "star" else stem + mark + name[len(stem) :]
