"""The grammar of sums, products, powers and bars. What stands between them is `operand`'s to read."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property, lru_cache

from proofcheck.notation.cursor import CLOSING, END, OPENING, Cursor
from proofcheck.notation.layout import tokenize
from proofcheck.notation.spelling import KEYWORDS, OPERATORS, ORDERS, PROSE, is_name, spell
from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.source import LimitError

# Exact arithmetic pays for every digit. Both limits are far past what a float can hold.
MAX_DIGITS = 1_000
MAX_EXPONENT = 1_000

_ENDS_PRODUCT = ORDERS | {"+", "-", ",", ")", "]", END}  # most often
_FENCES = {"|": ("|", "abs"), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil")}
_ARITHMETIC = frozenset({"+", "neg", "*", "/", "^"})
# What may give a whole number. Nobody takes the factorial of an entropy, a mean or a logarithm.
_COUNTING = _ARITHMETIC | {
    "abs",
    "size",
    "floor",
    "ceil",
    "binomial",
    "factorial",
    "rank",
    "sum",
    "prod",
    "min",
    "max",
}
_OPENS_FACTOR = frozenset("([√⌊⌈⟨")


def _may_count(expr: Expr) -> bool:
    if isinstance(expr, Call):
        return expr.operator in _COUNTING
    return not isinstance(expr, Number) or expr.value.denominator == 1


class Bar(Enum):
    """What a bar means after an operand."""

    OPENS = auto()  # 2 |x|
    CLOSES = auto()  # |x|, or KL(P || Q)
    CONDITIONS = auto()  # E[X | Y], unless it has a partner, as in E[2 |X|]


class Arithmetic(Cursor, ABC):
    bar = Bar.OPENS

    @abstractmethod
    def operand(self) -> Expr:
        """A name, a call or a bracket."""

    @abstractmethod
    def braced(self) -> Expr:
        """What stands in the braces of `e^{-x}` or `1{X = x}`."""

    def sum(self) -> Expr:
        first = self.at
        terms = [self.term()]
        while self.tokens[self.at] in ("+", "-"):
            terms.append(self.term())
        return terms[0] if len(terms) == 1 else self.call("+", first, *terms)

    def term(self) -> Expr:
        first = self.at
        sign = self.tokens[first]
        if sign not in ("+", "-"):
            return self.product()
        self.at += 1
        term = self.product()
        return term if sign == "+" else self.call("neg", first, term)

    def product(self) -> Expr:
        first, depth = self.at, self.depth
        factors = [self.factor()]
        while (token := self.tokens[self.at]) not in _ENDS_PRODUCT:
            if token == "*":
                self.at += 1
                factors.append(self.factor())
            elif token == "/":
                above = factors[0] if len(factors) == 1 else self.call("*", first, *factors)
                self.descend()
                self.at += 1
                factors = [self.call("/", first, above, self.divisor(above))]
            elif self.factor_follows():
                if not (token in OPERATORS and isinstance(factors[-1], Number)):  # as in `2 H(X)`
                    self.refuse_prose()
                factors.append(self.factor())
            else:
                break
        self.depth = depth
        return factors[0] if len(factors) == 1 else self.call("*", first, *factors)

    def refuse_prose(self) -> None:
        """Refuses what only looks like a product: `E X`, `0 where x`, `y  (chain rule)`."""
        before, token = self.peek(-1), self.peek()
        if (operator := before.partition("_")[0]) in OPERATORS and operator not in ("H", "I"):
            raise self.error(f"expected a bracket after the operator `{operator}`, or a `*` after the name")
        if word := next((each for each in (before, token) if each in PROSE), None):
            raise self.error(f"`{word}` is not read: write `assume` for a hypothesis, and `by` for a reason")
        gap = self.starts[self.at] - self.ends[self.at - 1]
        if token in ("(", "[") and gap:
            inside = list(self.level(self.at + 1))
            is_remark = len(inside) == 1 or all(map(_is_word, inside))
        else:
            is_remark = gap > 1 and _is_word(token) and token not in OPERATORS
        if is_remark:
            raise self.error("this looks like a remark: write `by` or `#` before it, or `*` to multiply")

    def divisor(self, above: Expr) -> Expr:
        below = self.factor()
        is_coefficient = isinstance(above, Number) and isinstance(below, Number) and self.peek() in OPERATORS
        if self.factor_follows() and self.touches() and not is_coefficient:
            raise self.error("this factor could be above or below the `/`: write `a/(2*b)` or `a/2 * b`")
        return below

    def factor_follows(self, ahead: int = 0) -> bool:
        """Whether a factor comes next with no `*`. A number never does: `x 2` is a lost superscript."""
        token = self.tokens[self.at + ahead]
        if token[:1].isalpha():
            return token not in KEYWORDS
        if token in ("|", "‖"):
            if self.bar is Bar.CONDITIONS and token == "|":
                return self.at + ahead in self._paired_bars
            return self.bar is not Bar.CLOSES
        return token in _OPENS_FACTOR

    @cached_property
    def _paired_bars(self) -> set[int]:
        """Those that an odd number of bars follow, before their bracket's end or a spaced ` | `."""
        paired, odd = set(), [False]  # for each bracket around the token, going from right to left
        for index, token in reversed(list(enumerate(self.tokens))):
            if token in CLOSING:
                odd.append(False)
            elif token in OPENING and len(odd) > 1:
                odd.pop()
            elif token == "|" and not (self.touches(index - self.at) or self.touches(index + 1 - self.at)):
                odd[-1] = False
            elif token == "|":
                if odd[-1]:
                    paired.add(index)
                odd[-1] = not odd[-1]
        return paired

    def factor(self) -> Expr:
        first = self.at
        token = self.tokens[first]
        self.descend()
        if token in ("+", "-"):
            self.at += 1
            factor = self.factor() if token == "+" else self.call("neg", first, self.factor())
        else:
            factor = self.operand() if token[:1].isalpha() else self.atom()
            if self.tokens[self.at][:1] in ("!", "^"):
                factor = self.raised(first, factor)
        self.depth -= 1
        return factor

    def raised(self, first: int, base: Expr) -> Expr:
        if self.accept("!"):
            base = self.call("factorial", first, base)
        if self.accept_all("^", "⊤") or self.accept_all("^", "{", "⊤", "}"):
            return self.call("transpose", first, base)
        if self.accept("^"):
            return self.call("^", first, base, self.braced() if self.peek() == "{" else self.exponent(base))
        if self.peek().startswith("^"):
            return self.call("^", first, base, self.superscript())
        return base

    def exponent(self, base: Expr) -> Expr:
        """`x^2y` is a monomial, but `e^2x` is more likely one power."""
        exponent = self.factor()
        is_constant = isinstance(base, Number) or base == Name("e")
        if is_constant and starts_number(self.peek(-1)) and self.factor_follows() and self.touches():
            raise self.error("this factor could be inside or outside the exponent: add brackets")
        return exponent

    def atom(self) -> Expr:
        first = self.at
        token = self.tokens[first]
        if token == "1" and self.peek(1) == "{":
            self.at += 1
            return self.call("ind", first, self.braced())
        if starts_number(token):
            return self.number(token)
        if token in _FENCES:
            closing, operator = _FENCES[token]
            match self.fenced(closing):
                case Call("abs", (inside,)) if token + self.tokens[first + 1] == "||" and self._subscripted():
                    return self.norm(first, inside)
                case inside:
                    return self.call(operator, first, inside)
        if token == "‖":
            return self.norm(first, self.fenced("‖"))
        if self.accept("⟨"):
            outer, self.bar = self.bar, Bar.OPENS
            left = self.sum()
            self.expect(",")
            right, self.bar = self.sum(), outer
            self.expect("⟩", "the end of the inner product")
            return self.call("dot", first, left, right)
        if self.accept("√"):
            return self.call("sqrt", first, self.bare_argument())
        return self.operand()

    def number(self, text: str) -> Number:
        try:
            value = _value(text)
        except LimitError as error:
            raise self.error(str(error)) from None
        self.at += 1
        return Number(value, span=self.since(self.at - 1))

    def superscript(self) -> Expr:
        inside = type(self)(tokenize(self.here(), lowered=True))
        inside.depth = self.depth
        exponent = inside.sum()
        inside.expect(END, "the end of the exponent")
        self.at += 1
        return exponent

    def bare_argument(self) -> Expr:
        """What follows `log` or `√` without a bracket."""
        if self.peek() in ("(", "["):
            return self.operand()
        is_root = self.peek(-1) == "√"
        argument = self.factor()
        if self.peek() == "/" and self.touches() and not is_root and self.peek(1) not in OPERATORS:
            raise self.error("this divisor could be inside or outside the function: add brackets")
        if self.factor_follows() and self.peek() not in (*OPERATORS, "√"):
            raise self.error("this factor could be inside or outside the function: add brackets")
        return argument

    def fenced(self, closing: str) -> Expr:
        opening, outer = self.take(), self.bar
        self.bar = Bar.CLOSES
        inside = self.sum()
        self.bar = outer
        self.expect(closing, f"`{closing}` to close the `{opening}`")
        return inside

    def _subscripted(self) -> bool:
        """Whether a norm's subscript comes next, perhaps after a square, where print and PDFs have it."""
        square = int(self.peek() == "^")
        square += self.peek(square) in ("2", "^²")
        return self.peek(square).startswith("_") or (self.peek(square) == "F" and self.peek(-1) == "‖")

    def norm(self, first: int, inside: Expr) -> Expr:
        if not self._subscripted():
            return self.call("norm", first, inside)
        self.accept("^")
        square = self.number("2") if self.peek() in ("2", "^²") else None
        if self.accept("_F") or self.accept("F"):
            norm = self.call("frobenius", first, inside)
        else:
            if not self.accept("_"):
                self.tokens[self.at] = spell(self.peek()[1:])
                self.starts[self.at] += 1
            norm = self.call(
                "norm", first, inside, self.braced() if self.peek() == "{" else self._subscript()
            )
        return self.call("^", first, norm, square) if square else norm

    def _subscript(self) -> Expr:
        if is_name(self.peek()) and not (self.peek(1) == "[" and self.touches(1)):
            return Name(self.take(), span=self.since(self.at - 1))
        return self.atom()

    def refuse_factorial(self, left: Expr) -> None:
        """Refuses the sign of `n!=1`, if it comes next. No factorial is 0, so `x!=0` has one reading."""
        if self.here().text != "!=" or not self.touches():
            return
        while (
            isinstance(left, Call)
            and left.operator in _ARITHMETIC
            and left.args[-1].span.end == self.ends[self.at - 1]
        ):
            left = left.args[-1]
        is_zero = self.peek(1) == "0" and self.peek(2) not in ("+", "-")
        if _may_count(left) and not is_zero:
            raise self.error("this is ambiguous: write `a != b` if they differ, or `a! = b` for a factorial")

    def starred(self) -> bool:
        """Takes the `*` or `^*` after a name, unless it multiplies."""
        if self.accept_all("^", "*"):
            return True
        if self.peek() != "*" or not self.touches() or self.here().text not in "*∗⋆":
            return False
        following = self.peek(1)
        if following == "-" and self.touches(2):
            name = self.peek(-1)
            raise self.error(
                f"this is ambiguous: write `{name}* - x` to subtract, or `{name} * (-x)` to multiply"
            )
        if starts_number(following) or is_name(following) or self.factor_follows(1):
            return False
        self.at += 1
        return True


def _is_word(token: str) -> bool:
    return len(token) > 1 and token.isalpha()


def starts_number(token: str) -> bool:
    return "0" <= token[:1] <= "9" or (token[:1] == "." and token[1:2].isdigit())


@lru_cache(maxsize=256)
def _value(text: str) -> Fraction:
    if len(text) > MAX_DIGITS:
        raise LimitError(f"this number is past the limit of {MAX_DIGITS:,} digits")
    if abs(int(text.lower().partition("e")[2] or 0)) > MAX_EXPONENT:
        raise LimitError(f"this number's exponent is past the limit of {MAX_EXPONENT:,}")
    return Fraction(text)
