"""Parses one side of a relation. What a bar is is settled here, but not how far a sum reaches."""

from fractions import Fraction
from zlib import crc32

from proofcheck.notation.spelling import GREEK
from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.cursor import CLOSERS, DIFFERENTIALS, END, OPENERS, Cursor
from proofcheck.notes.formulas.shapes import (
    BIG,
    BRACKETS,
    HOLE,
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
    integer,
    is_call,
    is_macro,
    joined,
    parts,
    spanning,
    spelling,
)
from proofcheck.notes.formulas.signs import TOO_DEEP, Sign
from proofcheck.source import NOWHERE, Span

MAX_DIGITS = 100  # of one number

_GROUPS = {"()": "()", "[]": "[]", "[)": "[)", "(]": "(]", "\\{\\}": "{}"}
_GROUPS |= {"floor(floor)": "floor", "ceil(ceil)": "ceil", "angle(angle)": "angle"}
# Loosest first. Relations bind more tightly than all of these.
_SEPARATORS = ("|", "||", ";", ":", ",", "or", "and", "cup", "cap", "minus")
_LEVELS = {separator: level for level, separator in enumerate(_SEPARATORS)}
_BELOW_SUMS = {"xor": "xor", "over": "/", "choose": "binomial"}
_STARTS = OPENERS | {"frac", "binom", "sqrt"}
_OPERANDS = ("name", "word", "digit")
_BARS = ("|", "|(", "||")
_SCRIPTS = ("_", "^", "'", "!")
_MARKS = {"*": "star", "'": "'", "{*}": "star", "{'}": "'", "{''}": "''"}


def parse(signs: list[Sign]) -> Expr:
    """Raises Unreadable."""
    return _Parser(signs).whole()


def unread(signs: list[Sign], error: Unreadable) -> Expr:
    """The same signs give the same shape, so that a part which is not understood can still cancel."""
    why = next((sign.text for sign in signs if sign.kind == "unknown"), str(error))
    found = [Name(sign.text) for sign in signs if sign.kind in ("name", "word")]
    checksum = crc32(
        ascii([sign.span.text if sign.kind == "unknown" else sign.text for sign in signs]).encode()
    )
    span = spanning(signs[0].span, signs[-1].span) if signs else NOWHERE
    return call("unread", Name(why), integer(checksum), *found, span=span)


class _Parser(Cursor):
    def whole(self) -> Expr:
        shape = self._list()
        if self._next is not END:
            raise self._unexpected()
        return shape

    def _list(self, loosest: int = 0) -> Expr:
        start = self._at
        shape = self._relation()
        while (level := _LEVELS.get(separator := self._next.operation, -1)) >= loosest:
            if self._bar and separator in _BARS:
                break
            items = [shape]
            while self._take(separator):
                items.append(self._list(level + 1))
            shape = self._call(start, separator, *items)
        return shape

    def _relation(self) -> Expr:
        start = self._at
        if self._next.kind == "relation":  # as in the subscript of `X_{<i}`
            return self._call(start, self._advance().text, self._sum())
        left = self._sum()
        links: list[Expr] = []
        while self._signs[self._at].kind == "relation":
            operator, right = self._advance().text, self._sum()
            links.append(self._call(start, operator, left, right))
            left = right
        return self._joined(start, "and", links) if links else left

    def _sum(self) -> Expr:
        start = self._at
        terms = [self._signed()]
        while self._next.operation in ("+", "-"):
            terms.append(self._signed())
        total = self._joined(start, "+", terms)
        if self._next.operation in _BELOW_SUMS:
            return self._call(start, _BELOW_SUMS[self._advance().text], total, self._nested(self._sum))
        return total

    def _signed(self) -> Expr:
        start, sign = self._at, self._next.operation
        if sign not in ("+", "-", "not"):
            return self._row()
        self._advance()
        operand = self._nested(self._signed)
        return operand if sign == "+" else self._call(start, "neg" if sign == "-" else "not", operand)

    def _row(self) -> Expr:
        start = self._at
        factors: list[Expr] = []
        while True:
            sign = self._next
            if sign.kind in _OPERANDS or sign.operation in _STARTS:
                factors.append(self._factor())
            elif sign.operation in ("*", "/", "tensor"):
                self._advance()
                if not factors:
                    return Name(HOLE.name, span=sign.span)
                factors.append(SLASH if sign.text == "/" else TIMES)
            elif (
                sign.operation in ("|", "|(") and factors and not self._bar and self._peek(1).operation == "_"
            ):
                body = self._joined(start, "row", factors)  # as in `F(x) |_a^b`
                self._advance()
                factors = [self._scripts(self._call(start, "[]", body), start)]
            elif sign.operation in _BARS and self._opens_bar(wanted=not factors or _is_prefix(factors[-1])):
                factors.append(self._factor())
            elif sign.operation == "-" and factors and _takes_minus(factors[-1]):
                factors.append(self._signed())
            elif factors and factors[-1] is not TIMES and factors[-1] is not SLASH:
                return self._joined(start, "row", factors)
            else:
                raise self._unexpected()

    def _factor(self) -> Expr:
        start = self._at
        shape = self._scripts(self._atom(), start)
        name, sub, _ = head(shape)
        if name == "int":
            return self._nested(lambda: self._integral(shape, start))
        if self._next.operation not in OPENERS:
            return shape
        if name in ("", "...", "sum", "prod", "derivative") or (name in BIG and sub):
            return shape
        if is_macro(name) and self._next.operation == "{":
            arguments = []
            while self._take("{"):
                arguments.append(self._closed("}"))
            return self._scripts(self._call(start, "apply", shape, joined(",", arguments)), start)
        shape = self._applied(shape, name, start)
        if name in LAWS and is_call(shape, "apply"):  # as in `law(X)(x)`
            return self._applied(shape, name, start)
        return shape

    def _integral(self, sign: Expr, start: int) -> Expr:
        """The differential may come first, or be left out."""
        body = None if self._next.operation == "differential" else self._sum()
        variable: Expr = HOLE
        if self._take("differential"):
            if self._take("^"):
                self._argument()
            variable = self._factor()
            while self._next.kind == self._peek(1).kind == "name" and self._next.text in DIFFERENTIALS:
                self._advance()
                variable = call(",", *parts(variable, ","), self._factor())
        if body is None:
            body = self._row() if self._next.kind in _OPERANDS or self._next.operation in _STARTS else ONE
        return self._call(start, "integral", sign, body, variable)

    def _matrix(self, start: int) -> Expr:
        rows = []
        while not self._take("matrix)"):
            cells = [self._nested(self._list, bar="")]
            while self._take("&"):
                cells.append(self._nested(self._list, bar=""))
            rows.append(call("cells", *cells))
            if self._next.operation != "matrix)":
                self._expect("row")
        return self._call(start, "matrix", *rows)

    def _applied(self, target: Expr, name: str, start: int) -> Expr:
        # Braces after a name are its brackets in `H{(X)}` and in `\Pr{A}`.
        takes_braces = name in ("Pr", "Var", "Cov", "bbE", "ind") or self._peek(1).operation in ("(", "[")
        if self._next.operation not in ("(", "[", "\\{") and not (
            self._next.operation == "{" and takes_braces
        ):
            return target
        group = self._atom()
        inside = group.args[0] if isinstance(group, Call) and group.operator in BRACKETS else group
        return self._scripts(self._call(start, "apply", target, inside), start)

    def _scripts(self, base: Expr, start: int) -> Expr:
        if isinstance(base, Name) and self._next.operation not in _SCRIPTS:
            return base
        sub = sup = None
        if isinstance(base, Call) and base.operator == "_":
            base, sub = base.args
        while (sign := self._next.operation) in _SCRIPTS:
            follows_brace = self._peek(-1).operation == "}"
            self._advance()
            mark = self._mark() if sign in ("^", "_") else _MARKS.get(sign)
            if mark and not isinstance(base, Name):
                base = self._call(start, "^", self._scripted(base, sub, sup, start), Name(mark))
                sub = sup = None
            elif mark and isinstance(base, Name):
                base = _marked(base, mark, base.span if sub else self._span(start))
            elif sign == "!":
                base = self._call(start, "factorial", self._scripted(base, sub, sup, start))
                sub = sup = None
            elif sign == "^" and sup is None:
                sup = self._argument()
            elif sign == "_" and sub is None:
                sub = self._argument()
            elif sign == "_" and sub and isinstance(base, Name) and follows_brace:
                base, sub = _subscripted_again(base, sub, self._argument())
            else:
                raise Unreadable("it has a double script")
        return self._scripted(base, sub, sup, start)

    def _scripted(self, base: Expr, sub: Expr | None, sup: Expr | None, start: int) -> Expr:
        if sub:
            base = self._call(start, "_", Name("ind", span=base.span) if base == ONE else base, sub)
        return self._call(start, "^", base, sup) if sup else base

    def _mark(self) -> str:
        """Take a superscript that is only a star or primes."""
        texts = [sign.text for sign in self._signs[self._at : self._at + 4]]
        for written, mark in _MARKS.items():
            if texts[: len(written)] == list(written):
                self._advance(len(written))
                return mark
        return ""

    def _argument(self) -> Expr:
        """A script, or an argument of `\\frac`: a group, or one sign."""
        is_braced = self._next.operation == "{"
        lone = self._peek(is_braced)
        if lone.operation in ("+", "-") and (not is_braced or self._peek(2).operation == "}"):
            self._advance(3 if is_braced else 1)
            return Name(lone.text, span=lone.span)
        if self._take("{"):
            return self._closed("}")
        if lone.kind == "digit":
            return Number(Fraction(int(self._advance().text)), span=lone.span)
        return self._nested(self._atom)

    def _closed(self, closer: str) -> Expr:
        shape = self._inside()
        self._expect(closer)
        return shape

    def _inside(self) -> Expr:
        """All up to the end of the open bracket. What cannot be read there costs only that bracket."""
        start, depth, bar = self._at, self._depth, self._bar
        try:
            shape = self._nested(self._list, bar="")
            if self._next.operation in CLOSERS:
                return shape
            raise self._unexpected()
        except Unreadable as error:
            if str(error) == TOO_DEEP:
                raise
            self._at, self._next, self._depth, self._bar = start, self._signs[start], depth, bar
            return unread(self._skipped(), error)

    def _atom(self) -> Expr:
        start, sign = self._at, self._next
        if sign.kind in _OPERANDS:
            return self._number() if sign.kind == "digit" else Name(self._advance().text, span=sign.span)
        if not (sign.operation in _STARTS or sign.operation in _BARS):
            raise self._unexpected()
        match self._advance().operation:
            case "frac" | "binom":
                return self._fraction(start, "/" if sign.text == "frac" else "binomial")
            case "sqrt":
                return self._root(start)
            case "matrix(":
                return self._matrix(start)
            case "cases(":
                cases = unread(self._skipped(), Unreadable("its cases are not understood"))
                self._advance()
                return cases
            case "{":
                inner = self._closed("}")
                return call("()", inner, span=inner.span) if is_call(inner, "+", "neg", "row", "^") else inner
            case "|" | "|(" | "||":
                return self._between_bars(start, sign.text.rstrip("("))
        inner = self._inside()
        if not (group := _GROUPS.get(sign.text + self._next.operation)):
            raise self._unexpected()
        self._advance()
        return self._call(start, group, inner)

    def _fraction(self, start: int, operator: str) -> Expr:
        top, bottom = self._argument(), self._argument()
        variables, body = _differentiated(bottom), _differentiated(top)
        if operator != "/" or not variables or body is None or len(body) > 1:
            return self._call(start, operator, top, bottom)
        order = head(parts(parts(top, "row")[0], "apply")[0]).sup
        if order == TWO and len(variables) == 1:
            variables = [parts(variables[0], "^")[0]] * 2
        elif order and order != integer(len(variables)):
            raise Unreadable("it has a derivative of high order")
        sign = self._call(start, "_", Name("derivative"), joined(",", variables))
        return self._call(start, "apply", sign, *body) if body else sign

    def _root(self, start: int) -> Expr:
        degree = self._closed("]") if self._take("[") else TWO
        radicand = self._argument()
        if degree == TWO:
            return self._call(start, "sqrt", radicand)
        return self._call(start, "^", call("()", radicand), call("/", ONE, degree))

    def _between_bars(self, start: int, bar: str) -> Expr:
        inner = self._nested(self._list, bar=bar)
        if bar == "|" and self._next.operation == "||":  # as in `|a||b|`
            self._respell(1, "|", "|")
        self._expect(bar)
        return self._call(start, "abs" if bar == "|" else "norm", inner)

    def _number(self) -> Expr:
        start, digits = self._at, self._digits()
        if self._next.operation == "." and self._peek(1).kind == "digit":
            digits += self._advance().text + self._digits()
        if len(digits) > MAX_DIGITS:
            raise Unreadable(f"a number in it is past the limit of {MAX_DIGITS} digits")
        if digits == "1" and self._next.operation == "\\{":
            return Name("ind", span=self._span(start))
        return Number(Fraction(digits), span=self._span(start))

    def _digits(self) -> str:
        digits = ""
        while self._next.kind == "digit":
            digits += self._advance().text
        return digits


def _is_prefix(shape: Expr) -> bool:
    name = head(shape).name
    return shape is TIMES or shape is SLASH or name in BIG or name in PREFIXES


def _takes_minus(shape: Expr) -> bool:
    """As in `\\sum -p_i`. But `max - min` is a difference."""
    return _is_prefix(shape) and head(shape).name not in ("min", "max")


def _differentiated(shape: Expr) -> list[Expr] | None:
    """For `d^2 f`, `dx dy` or `d(u v)`: what follows each `d`."""
    found: list[list[Expr]] = []
    for factor in parts(shape, "row"):
        target, *inside = parts(factor, "apply")
        name, sub, _ = head(target)
        if name in DIFFERENTIALS and not sub:
            found.append([call("()", *inside, span=inside[0].span)] if inside else [])
        elif not found:
            return None
        else:
            found[-1].append(factor)
    return [joined("row", each, covering(each)) for each in found if each]


def _marked(base: Name, mark: str, span: Span) -> Name:
    stem = base.name.rstrip("'") if mark == "star" else base.name  # primes come last
    return Name(stem + mark + base.name[len(stem) :], span=span)


def _subscripted_again(base: Name, first: Expr, second: Expr) -> tuple[Name, Expr]:
    """`{K_r}_s` has two indices, but in `{x_{old}}_s` the first is part of the name."""
    if isinstance(first, Name) and len(first.name) > 1 and first.name not in GREEK.values():
        return Name(f"{base.name}_{spelling(first)}", span=base.span), second
    return base, call(",", first, second)
