"""The grammar of names, calls, brackets, events and generators."""

import re
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import TypeVar

from proofcheck.notation.arithmetic import Arithmetic, Bar
from proofcheck.notation.cursor import MAX_NESTING
from proofcheck.notation.spelling import (
    ARITY,
    BINDERS,
    CONDITIONAL,
    LOGARITHMS,
    OPERATORS,
    ORDERS,
    RELATIONS,
    is_name,
)
from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name, Number
from proofcheck.source import InputError, Span

T = TypeVar("T")
E = TypeVar("E", Name, Call)

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ENDS_ARGUMENT = frozenset(",;)]}")
_BARS = {
    **dict.fromkeys(("H", "h", "I", "KL", "law", "independent"), Bar.CLOSES),
    **dict.fromkeys(("E", "Var", "Cov", "Pr"), Bar.CONDITIONS),
}
_SPACED = re.compile(r"[^\W\d][\w\s']*")  # names with only spaces between them
_LAWS = frozenset({"law", "bernoulli", "uniform"})
_EVENTS = RELATIONS | {"in", "and", "or", "not"}


class Expressions(Arithmetic):
    def expression(self) -> Expr:
        return self.joined("or", self.conjunction)

    def conjunction(self) -> Expr:
        return self.joined("and", self.comparison)

    def joined(self, word: str, part: Callable[[], Expr]) -> Expr:
        first = self.at
        parts = [part()]
        while self.accept(word):
            parts.append(part())
        return parts[0] if len(parts) == 1 else self.call(word, first, *parts)

    def comparison(self) -> Expr:
        first = self.at
        if self.accept("not"):
            self.descend()
            denied = self.comparison()
            self.depth -= 1
            return self.call("not", first, denied)
        left = self.side()
        if self.accept("in"):
            return self.call("in", first, left, self.domain())
        if self.accept("∉") or self.accept_all("not", "in"):
            return self.call("not", first, self.call("in", first, left, self.domain()))
        links, start = [], first
        while self.peek() in ORDERS:
            # In a bracket or a filter, as in `Pr(X!=Y)`, nobody means a factorial.
            if not self.depth and "for" not in self.tokens[: self.at]:
                self.refuse_factorial(left)
            relation, following = self.take(), self.at
            right = self.side()
            links.append(self.call(relation, start, left, right))
            left, start = right, following
        if not links:
            return left
        return links[0] if len(links) == 1 else self.call("and", first, *links)

    def side(self) -> Expr:
        first = self.at
        low = self.sum()
        return self.call("..", first, low, self.sum()) if self.accept("..") else low

    def markov_chain(self, first: int, head: Expr) -> Call:
        links = [head]
        while self.accept("->"):
            links.append(self.sum())
        return checked_chain(self.call("->", first, *links))

    def domain(self) -> Expr:
        """A set. Here `(a, b)` is an interval, `S × T` holds pairs, and `[n]` is `1..n`."""
        first = self.at
        if self.peek() in ("R", "ℝ") and self.peek(1).startswith("^") and self.peek(2) != "*":
            self.at += 1
            power = self.raised(first, Name("R"))
            size = power.args[-1] if isinstance(power, Call) else power
            sizes = size.args if isinstance(size, Call) and size.operator == "*" else (size,)
            return self.call("space", first, *sizes)
        if self.peek() in ("ℝ", "real", "reals"):
            self.at += 1
            return interval("()", None, None, self.since(first))
        domain = self.side()
        span = self.since(first)
        match domain:
            case Call("tuple", (_, _) as ends):
                return Call("()", ends, span=span)
            case Call("*", sets):
                return Call("tuple", sets, span=span)
            case Name() | Number() | Call("+") if self.tokens[first] + self.peek(-1) == "[]":
                return Call("..", (Number(Fraction(1), span=span), domain), span=span)
        return domain

    def signature(self) -> Call:
        """`S -> T`, `S × T -> U` or `S, T -> U`."""
        first = self.at
        sets = self.listed(self.domain)
        source = sets[0] if len(sets) == 1 else self.call("tuple", first, *sets)
        match source:
            case Call("()", (Name(), Name()) as pair):
                source = Call("tuple", pair, span=source.span)
        self.expect("->")
        return self.call("functions", first, source, self.domain())

    def generators(self) -> tuple[Generator, ...]:
        generators: list[Generator] = []
        while self.accept("for") or (generators and self._generator_follows() and self.accept(",")):
            if is_name(self.peek(1)) and self.peek() in ("all", "each", "every"):
                self.at += 1
            first = self.at
            names = self.listed(self.name)
            if self.accept(":"):
                domain: Expr = self.signature()
            elif self.accept("~"):
                domain = self.call("~", self.at, self.sum())
            else:
                self.expect("in")
                domain = self.domain()
            condition = self.expression() if self.accept("if") else None
            span = self.since(first)
            generators += [Generator(name.name, domain, span=span) for name in names[:-1]]
            generators.append(Generator(names[-1].name, domain, condition, span=span))
            if len(generators) > MAX_NESTING:
                raise InputError(f"this is past the limit of {MAX_NESTING} indices", span)
        return tuple(generators)

    def _generator_follows(self) -> bool:
        ahead = 0
        while self.peek(ahead) == "," and is_name(self.peek(ahead + 1)):
            ahead += 2
        return ahead > 0 and self.peek(ahead) in ("in", ":", "~")

    def listed(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def arguments(self) -> list[Expr]:
        arguments: list[Expr] = []
        while True:
            arguments += self._plain_names() or [self.argument()]
            if self.tokens[self.at] != "," or self.tokens[self.at + 1] == ")":
                return arguments
            self.at += 1

    def _plain_names(self) -> list[Expr]:
        """Most of a long entropy claim is such arguments, and they need no descent through the grammar."""
        tokens, at = self.tokens, self.at
        names: list[Expr] = []
        while tokens[at + 1] in _ENDS_ARGUMENT and is_name(tokens[at]):
            self.at = at + 1
            names.append(Name(tokens[at], span=self.since(at)))
            if tokens[at + 1] != ",":
                break
            at += 2
        return names

    def argument(self) -> Expr:
        first = self.at
        body = self.expression()
        over = self.generators()
        return Comprehension(body, over, span=self.since(first)) if over else body

    def name(self) -> Name:
        first = self.at
        name = self.expect_name()
        if self.starred():
            name = name.replace("'", "") + "star" + "'" * name.count("'")
        return Name(name, span=self.since(first))

    def operand(self) -> Expr:
        first = self.at
        token = self.tokens[first]
        operator = OPERATORS.get(token)
        is_call = self.tokens[first + 1] in _CLOSERS
        if is_call and (operator := operator or self._operator_in_disguise()):
            call = self.operation(operator)
            return self.indexed(first, call) if operator in _LAWS else call
        if is_call and token in ("limit", "lim") and "as" in self.level(first + 2):
            return self._limit()
        if token in _CLOSERS:
            return self.bracket()
        if not is_name(token):
            if token == "..":
                raise self.error("write a run of terms as `X[1..n]` or `sum(x[i] for i in 1..n)`")
            raise self.expected("an expression")
        if operator in LOGARITHMS or operator in ("exp", "sqrt"):  # which need no bracket
            self.at += 1
            return self.call(operator, first, self.bare_argument())
        return self.indexed(first, self.name())

    def _limit(self) -> Call:
        """`as` is a name anywhere else, so here it is made a sign, which ends a product."""
        first, depth = self.at, 0
        for index in range(first + 1, len(self.tokens)):
            depth += (self.tokens[index] in _CLOSERS) - (self.tokens[index] in _CLOSERS.values())
            if depth == 1 and self.tokens[index] == "as":
                self.tokens[index] = "↦"
                break
        self.at += 1
        opening, outer = self.open(Bar.OPENS)
        body = self.sum()
        self.expect("↦", "`as`")
        start, name = self.at, self.expect_name()
        self.expect("->")
        over = Generator(name, self.call("to", self.at, self.sum()), span=self.since(start))
        self.close(opening, outer)
        return self.call("limit", first, Comprehension(body, (over,), span=self.since(first)))

    def _operator_in_disguise(self) -> str | None:
        """`P(X = x)` and `D(P || Q)`, whose insides could not be indices."""
        if self.peek() == "h" and list(self.level(self.at + 2)).count("|") == 1:
            return "h"
        if self.peek() == "P" and not _EVENTS.isdisjoint(self.level(self.at + 2)):
            return None if "for" in self.level(self.at + 2) else "Pr"
        if self.peek() == "D":
            inside = "".join(self.level(self.at + 2))
            return "KL" if inside.count("‖") + inside.count("||") == 1 else None
        return None

    def indexed(self, first: int, base: E) -> E | Index:
        depth = self.depth
        value: E | Index = base
        while self.peek() in ("(", "[") and (self.touches() or (value is base and self._holds_indices())):
            if value is not base and self.peek(-1) + self.peek() == ")(":  # f(x)(1 - p) is a product
                break
            self.descend()
            opening, outer = self.open(Bar.OPENS)
            indices = self.arguments()
            self.close(opening, outer)
            value = Index(value, tuple(indices), span=self.since(first))
        self.depth = depth
        return value

    def _holds_indices(self) -> bool:
        """A PDF spaces `f (x)` and `f (x, y)`, which nobody would write for a product."""
        return self.peek(2) == "," or self.peek() + self.peek(2) in ("()", "[]")

    def open(self, bar: Bar) -> tuple[int, Bar]:
        outer, self.bar = self.bar, bar
        self.at += 1
        return self.at - 1, outer

    def close(self, opening: int, outer: Bar) -> None:
        bracket = self.tokens[opening]
        if not self.accept(_CLOSERS[bracket]):
            line, column = self.source.position(self.starts[opening])
            raise self.expected(f"`{_CLOSERS[bracket]}` to close the `{bracket}` at {line}:{column}")
        self.bar = outer

    def bracket(self) -> Expr:
        bracket = self.peek()
        first, outer = self.open(Bar.OPENS)
        if bracket == "{":
            return self._set(first, outer)
        items = [] if bracket + self.peek() == "()" else self.arguments()
        lone = len(items) == 1 and not self.accept(",")
        if len(items) == 2 and (kind := bracket + self.peek()) in ("[]", "[)", "(]"):
            self.at, self.bar = self.at + 1, outer
            return self.call(kind, first, *items)
        self.close(first, outer)
        return items[0] if lone else self.call("tuple", first, *items)

    def braced(self) -> Expr:
        opening, outer = self.open(Bar.OPENS)
        inside = self.expression()
        self.close(opening, outer)
        return inside

    def _set(self, first: int, outer: Bar) -> Expr:
        items = [self.side()]
        while self.accept(","):
            if _counts_up(items) and self.accept(".."):
                self.expect(",")
                items = [self.call("..", first, items[0], self.sum())]
                break
            items.append(self.side())
        self.close(first, outer)
        match items:
            case [Call("..", ends)]:
                return self.call("..", first, *ends)
        return self.call("set", first, *items)

    def operation(self, operator: str) -> Call:
        first = self.at
        self.at += 1
        opening, outer = self.open(_BARS.get(operator, Bar.OPENS))
        if operator == "I":
            args = self._groups()
        else:
            args = self._variables() if operator == "H" else self.arguments()
        if operator == "KL" and len(args) == 1:
            if not (self.accept("‖") or self.accept_all("|", "|")):
                raise self.expected("`||` and a second distribution")
            args += self.arguments()
        given: tuple[Expr, ...] = ()
        if operator in CONDITIONAL and self.accept("|"):
            self.bar = Bar.OPENS
            given = tuple(self._variables())
        self.close(opening, outer)
        call = self.call(operator, first, *args, given=given)
        _check_arguments(call)
        return call

    def _variables(self) -> list[Expr]:
        variables = self.arguments()
        for variable in variables:
            if (
                isinstance(variable, Call)
                and variable.operator == "*"
                and _SPACED.fullmatch(variable.span.text)
            ):
                message = "this is ambiguous: write `X,Y` for a pair, or `X*Y` for a product"
                raise InputError(message, variable.span)
        return variables

    def _groups(self) -> list[Expr]:
        groups: list[Expr] = []
        while not groups or self.accept(";") or self.accept(":"):
            first = self.at
            group = self._variables()
            groups.append(group[0] if len(group) == 1 else self.call("tuple", first, *group))
        if len(groups) == 1:
            raise self.expected("`;` and a second variable, as in `I(X;Y)`")
        return groups


def _counts_up(items: list[Expr]) -> bool:
    """Whether they start a range, as in `{k, ..., n}` and `{1, 2, ..., n}`."""
    return all(isinstance(low, Number) and high == Number(low.value + 1) for low, high in pairwise(items))


def interval(kind: str, low: Expr | None, high: Expr | None, span: Span) -> Call:
    """An end that is not given is infinite."""
    infinity = Name("inf", span=span)
    return Call(kind, (low or Call("neg", (infinity,), span=span), high or infinity), span=span)


def checked_chain(chain: Call) -> Call:
    if len(chain.args) < 3:
        message = "expected three or more links in a Markov chain, as in `X -> (Y, W) -> Z`"
        raise InputError(message, chain.span)
    return chain


def _check_arguments(call: Call) -> None:
    operator, count = call.operator, len(call.args)
    if count != ARITY.get(operator, count) and (operator, count) != ("Cov", 1):
        wanted = "one argument" if ARITY[operator] == 1 else "two arguments"
        raise InputError(f"expected {wanted} for `{operator}`, found {count}", call.span)
    if operator in BINDERS:
        binds = count == 1 and isinstance(call.args[0], Comprehension)
        compares = count > 1 and operator in ("min", "max")
        if not (binds or compares):
            raise InputError(f"expected a `for`, as in `{operator}(f[x] for x in S)`", call.span)
