"""The parser's place among the signs of a formula, and how it looks ahead."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from proofcheck.notation.tree import Call, Expr
from proofcheck.notes.formulas.shapes import Unreadable, spanning
from proofcheck.notes.formulas.signs import MAX_NESTING, TOO_DEEP, Sign, operation
from proofcheck.source import NOWHERE, Span

MAX_BETWEEN_BARS = 400  # signs that are searched for the partner of a bar

OPENERS = frozenset({"(", "[", "{", "\\{", "floor(", "ceil(", "cases(", "angle(", "matrix("})
CLOSERS = frozenset({")", "]", "}", "\\}", "floor)", "ceil)", "cases)", "angle)", "matrix)"})
DIFFERENTIALS = ("d", "partial", "\\d", "\\dd", "\\diff")
END = operation("", NOWHERE)


class Cursor:
    def __init__(self, signs: list[Sign]) -> None:
        self._signs = [*_marked_up(signs), END]
        self._at, self._next = 0, self._signs[0]
        self._depth = 0
        self._bar = ""  # the bar that is open inside the innermost bracket

    def _advance(self, count: int = 1) -> Sign:
        sign = self._next
        if sign is END:
            raise self._unexpected()
        self._at += count
        self._next = self._signs[self._at]
        return sign

    def _peek(self, ahead: int) -> Sign:
        return self._signs[min(self._at + ahead, len(self._signs) - 1)]

    def _take(self, wanted: str) -> bool:
        return self._next.operation == wanted and bool(self._advance())

    def _expect(self, wanted: str) -> None:
        if not self._take(wanted):
            raise self._unexpected()

    def _respell(self, count: int, *operations: str) -> None:
        """Put others in the place of the next `count` signs."""
        self._signs[self._at : self._at + count] = [operation(each, self._next.span) for each in operations]
        self._next = self._signs[self._at]

    def _unexpected(self) -> Unreadable:
        if self._next is END:
            return Unreadable("it is incomplete")
        is_prose = self._next.kind == "prose"
        return Unreadable("it has words inside it" if is_prose else f"{self._next.span.text} is out of place")

    def _span(self, start: int) -> Span:
        return spanning(self._signs[start].span, self._signs[self._at - 1].span)

    def _call(self, start: int, operator: str, *args: Expr) -> Call:
        return Call(operator, args, span=self._span(start))

    def _joined(self, start: int, operator: str, items: list[Expr]) -> Expr:
        return items[0] if len(items) == 1 else self._call(start, operator, *items)

    def _nested(self, read: Callable[[], Expr], bar: str | None = None) -> Expr:
        outer, self._bar = self._bar, self._bar if bar is None else bar
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        shape = read()
        self._bar = outer
        self._depth -= 1
        return shape

    def _opens_bar(self, wanted: bool) -> bool:
        """Whether the next sign opens an absolute value or a norm, rather than closes one or separates."""
        bar, count = self._next.operation, self._bars_ahead()
        is_between = not wanted and not self._bar
        if is_between and count == 2 and bar == self._peek(1).operation == "|":  # `p | | q`
            self._respell(2, "||")
            return False
        if bar == "|(" and count == 1:  # `\left|` that only conditions
            self._respell(1, "|")
        return wanted or self._next.operation == "|(" or (is_between and count % 2 == 0)

    def _bars_ahead(self) -> int:
        """How many bars like the next there are, up to the end of its bracket or its item."""
        alike = ("||",) if self._next.operation == "||" else ("|", "|(")
        depth = count = 0
        for later in self._signs[self._at : self._at + MAX_BETWEEN_BARS]:
            depth += (later.operation in OPENERS) - (later.operation in CLOSERS)
            if depth < 0 or (depth == 0 and (later.kind == "relation" or later.operation in (",", ";", ":"))):
                break
            count += depth == 0 and later.operation in alike
        return count

    def _skipped(self) -> list[Sign]:
        start, depth = self._at, 0
        while depth or self._next.operation not in CLOSERS:
            sign = self._advance().operation
            depth += (sign in OPENERS) - (sign in CLOSERS)
        return self._signs[start : self._at]


def _marked_up(signs: list[Sign]) -> Iterator[Sign]:
    """Without alignment, except that of matrices, and with the `d` that ends each integral told apart."""
    brackets, integrals = [""], [0]  # those that are open, and the integrals that are open in each
    for sign, following in pairwise([*signs, END]):
        if sign.operation in OPENERS:
            brackets.append(sign.operation)
            integrals.append(0)
        elif sign.operation in CLOSERS and brackets[-1]:
            del brackets[-1], integrals[-1]
        elif sign.kind == "name" and sign.text == "int":
            integrals[-1] += 1
        elif integrals[-1] and sign.text in DIFFERENTIALS and _may_be_variable(following):
            integrals[-1] -= 1
            sign = operation("differential", sign.span)
        if sign.operation != "gap" and (sign.operation not in ("&", "row") or brackets[-1] == "matrix("):
            yield _connective(sign) if sign.kind == "prose" else sign


def _may_be_variable(sign: Sign) -> bool:
    return sign is not END and sign.operation in ("", "(", "[", "{", "^")


def _connective(prose: Sign) -> Sign:
    word = prose.text.strip()
    return operation(word, prose.span) if word in ("and", "or", "not") else prose
