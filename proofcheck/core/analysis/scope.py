"""Types an expression, given what the names in scope stand for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from proofcheck.core.analysis.derivatives import NoDerivative
from proofcheck.core.analysis.functions import exp
from proofcheck.core.analysis.goals import Context, Counter, Statement
from proofcheck.core.analysis.terms import (
    INFINITY,
    ONE,
    PI,
    SCALAR,
    ShapeError,
    Size,
    Term,
    add,
    describe,
    dimension,
    equal,
    guard,
    num,
    unit,
    variable,
)
from proofcheck.notation import to_text
from proofcheck.notation.tree import Call, Expr, Generator, Index, Name, Number
from proofcheck.source import InputError

CONSTANTS = {"e": exp(ONE), "pi": PI, "inf": INFINITY}


class Unsupported(InputError):
    """It has a meaning, but not one that is checked together with the rest of its claim."""


class Undeclared(InputError):
    def __init__(self, name: Name, kind: str) -> None:
        super().__init__(f"{name.name} is not declared", name.span)
        self.name, self.kind = name, kind


class Member(NamedTuple):
    """Of a declared set, whose members are numbered from 1 but are no numbers."""

    term: Term
    of: str


class Range(NamedTuple):
    low: Term
    high: Term
    of: str = ""  # the declared set that it numbers
    listed: tuple[Fraction, ...] = ()  # or the numbers that it numbers

    def at(self, index: Term) -> "Term | Member":
        if self.listed:
            return add(*[equal(index, num(k)) * num(value) for k, value in enumerate(self.listed, 1)])
        return Member(index, self.of) if self.of else index


class Family(NamedTuple):
    """Also a function, whose arguments have no range."""

    ranges: tuple[Range | None, ...]
    member: Callable[[list[Term]], "Value"]
    is_law: bool = False  # over its last index


Value = Term | Member | Range | Family


@dataclass(frozen=True)
class Scope:
    context: Context
    names: Mapping[str, Value]
    apply: "Callable[[Scope, Call], Value]"
    base: Term | None = None  # of logarithms, if not e
    inferred: Mapping[str, str] = field(default_factory=dict)  # the kind of each name that was not declared
    chance: bool = False  # whether an undeclared name is here a random variable

    def value(self, expr: Expr) -> Value:
        try:
            match expr:
                case Number(value):
                    return num(value)
                case Name():
                    return self._named(expr, "random" if self.chance else "real")
                case Call():
                    return self.apply(self, expr)
                case Index(Name(name), _) if name not in self.names:
                    raise InputError(f"{name} is not declared, and is no built-in function or law", expr.span)
                case Index(base, indices):
                    return self._indexed(expr, self.value(base), list(indices))
        except ShapeError as error:
            raise InputError(f"in {to_text(expr)}: {error}", expr.span) from None
        except NoDerivative as error:
            raise Unsupported(f"a derivative does not pass through {error}", expr.span) from None
        raise self.unsupported(expr)

    @staticmethod
    def unsupported(expr: Expr) -> Unsupported:
        message = f"{to_text(expr)} cannot be checked in a claim with matrices, calculus or named laws"
        return Unsupported(message, expr.span)

    def _named(self, name: Name, kind: str) -> Value:
        if name.name not in self.names:
            if name.name in CONSTANTS:
                return CONSTANTS[name.name]
            raise Undeclared(name, kind)
        if {self.inferred.get(name.name), kind} == {"real", "random"}:
            message = f"{name.name} is used both as a real and as a random variable: declare it"
            raise InputError(f"{message}, as in `real {name.name}`", name.span)
        return self.names[name.name]

    def term(self, expr: Expr) -> Term:
        value = self.value(expr)
        if isinstance(value, Family):
            raise Unsupported(f"{to_text(expr)} is a family or a function: give it its indices", expr.span)
        if not isinstance(value, Term) or value.op in ("law", "masses"):
            raise InputError(
                f"expected a number, a vector or a matrix, but {to_text(expr)} is none", expr.span
            )
        return value

    def quantity(self, expr: Expr) -> Term:
        """A term, or the place of a member in its set."""
        value = self.value(expr)
        return value.term if isinstance(value, Member) else self.term(expr)

    def number(self, expr: Expr) -> Term:
        if (term := self.term(expr)).shape != SCALAR:
            raise InputError(f"expected a number, but {to_text(expr)} is {describe(term.shape)}", expr.span)
        return term

    def size(self, expr: Expr) -> Size:
        match self._named(expr, "integer") if isinstance(expr, Name) else self.value(expr):
            case Term("num", _, value) if value.denominator == 1 and value >= 1:
                return int(value)
            case Term("name", (), name) if self.context.declarations[name].kind == "integer":
                if (least := Statement("<=", ONE, dimension(name))) not in self.context.assumptions:
                    self.context.assumptions.append(least)
                return str(name)
        raise InputError("expected a size: a whole number from 1, or the name of an integer", expr.span)

    def range(self, expr: Expr) -> Range:
        value = self._named(expr, "set") if isinstance(expr, Name) else self.value(expr)
        if not isinstance(value, Range):
            raise InputError(f"expected a set or a range such as 1..n, but found {to_text(expr)}", expr.span)
        return value

    def having(self, names: Mapping[str, Value]) -> "Scope":
        inferred = {name: kind for name, kind in self.inferred.items() if name not in names}
        return replace(self, names={**self.names, **names}, inferred=inferred)

    def enter(
        self, over: tuple[Generator, ...], endless: bool = False
    ) -> tuple["Scope", list[Counter], Term]:
        """The scope inside some generators, their counters, and the event that their conditions make."""
        scope, counters, condition = self, [], ONE
        for generator in over:
            domain, var = scope.range(generator.domain), variable()
            if domain.low is -INFINITY or (domain.high is INFINITY and not endless):
                raise InputError("only a `sum` may run to `inf`, and only upwards", generator.domain.span)
            if domain.low.random or domain.high.random:
                raise self.unsupported(generator.domain)
            scope = scope.having({generator.name: domain.at(var)})
            counters.append(Counter(var, domain.low, domain.high))
            if generator.condition:
                condition = guard("only", condition, scope.event(generator.condition))
        return scope, counters, condition

    def event(self, expr: Expr) -> Term:
        if not (isinstance(expr, Call) and expr.operator in EVENTS):
            raise Unsupported(f"expected an event such as X >= t, but found {to_text(expr)}", expr.span)
        return self.number(expr)

    def _indexed(self, whole: Index, value: Value, indices: list[Expr]) -> Value:
        if not indices:
            return value
        if isinstance(value, Term) and value.shape != SCALAR:
            if len(indices) != 1 + (value.shape[1] != 1):
                raise InputError(
                    f"{to_text(whole.base)} is {describe(value.shape)}: check its indices", whole.span
                )
            row, *column = (unit(self.number(i), size) for i, size in zip(indices, value.shape, strict=False))
            return row.T * value * column[0] if column else row.T * value
        if not isinstance(value, Family):
            name = to_text(whole.base)
            raise InputError(f"{name} takes no more indices; for a product, write {name} * (...)", whole.span)
        family = value
        given = [self._index(*pair) for pair in zip(indices, family.ranges, strict=False)]
        if len(given) < len(family.ranges):
            return Family(
                family.ranges[len(given) :], lambda rest: family.member(given + rest), family.is_law
            )
        return self._indexed(whole, family.member(given), indices[len(given) :])

    def _index(self, expr: Expr, domain: Range | None) -> Term:
        if domain is None:
            return self.term(expr)
        if not domain.of:
            return self.number(expr)
        value = self.value(expr)
        if not (isinstance(value, Member) and value.of == domain.of):
            raise InputError(f"expected a member of {domain.of}, but found {to_text(expr)}", expr.span)
        return value.term


EVENTS = frozenset({"=", "!=", "<=", ">=", "<", ">", "in", "and", "or", "not"})


def entries(size: Size) -> Counter:
    return Counter(variable(), ONE, dimension(size))
