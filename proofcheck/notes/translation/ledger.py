"""What a reading has found out about its letters and sets, and the declarations that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeVar, cast

from proofcheck.notation import walk
from proofcheck.notation.tree import (
    Assume,
    Call,
    Declare,
    Define,
    Draw,
    Expr,
    Generator,
    Index,
    Name,
    Node,
    Premise,
)
from proofcheck.notes.formulas.linear import Linear, is_fixed, linear, written
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.formulas.shapes import ONE, ZERO, Unreadable, call, joined

N = TypeVar("N", bound=Node)
Kind = Literal["integer", "real", "distribution", "function", "convex", "concave", "random", "let"]

INFINITY = Name("inf")
BIT = call("set", ZERO, ONE)
_PLACEHOLDER = "?"
_ORDER = ("integer", "real", "distribution", "function", "convex", "concave", "draw", "random", "let")


class Binding(NamedTuple):
    """A variable that ranges over the set `key`, or between two `ends`."""

    key: str
    ends: tuple[Linear, Linear] | None = None


@dataclass
class Alphabet:
    """A finite set that some letters range over. It is any set, unless its uses say more."""

    keys: list[str]
    fixed: Expr | None = None
    fallback: Expr | None = None  # if nothing else fixes it
    ranges: list[tuple[Linear, Linear]] = field(default_factory=list)  # that it must cover
    numeric: bool = False
    named: bool = False  # whether a tree mentions it
    variables: list[Expr] = field(default_factory=list)  # that take their values in it


@dataclass
class Symbol:
    name: str
    kind: Kind
    arity: int = 0
    outcomes: int = 0  # of a distribution
    low: tuple[Expr, bool] | None = None  # a bound, and whether it is strict
    high: tuple[Expr, bool] | None = None
    body: Expr | None = None  # of a definition, or the law of a draw, in terms of `counters`
    like: "Symbol | None" = None  # the family of draws whose law this variable has
    counters: tuple[str, ...] = ("i", "j", "k", "l")

    def index(self, position: int) -> str:
        return f"{self.name}#{position}"

    @property
    def values(self) -> str:
        return f"cal{self.name}"


class Ledger:
    def __init__(self, numbered: frozenset[str] = frozenset()) -> None:
        self._numbered = numbered
        self.symbols: dict[str, Symbol] = {}
        self.assumptions: list[Assume] = []
        self._sets: dict[str, Alphabet] = {}
        self._domains: dict[int, Expr] = {}
        self._declared: list[Declare | Define] = []

    def note(self, name: str, kind: Kind, arity: int = 0, outcomes: int = 0) -> Symbol:
        symbol = self.symbols.setdefault(name, Symbol(name, kind, arity, outcomes))
        if (symbol.kind, symbol.arity, symbol.outcomes) != (kind, arity, outcomes) or arity > len(
            symbol.counters
        ):
            raise Unreadable(f"{name} is used in two ways")
        return symbol

    def set(self, key: str) -> Alphabet:
        return self._sets.setdefault(key, Alphabet([key]))

    def unify(self, first: str, second: str) -> None:
        one, other = self.set(first), self.set(second)
        if one is other or (one.fixed and other.fixed and one.fixed != other.fixed):
            return
        one.keys += other.keys
        one.ranges += other.ranges
        one.variables += other.variables
        one.fixed = one.fixed or other.fixed
        one.fallback = one.fallback or other.fallback
        one.numeric |= other.numeric
        one.named |= other.named
        self._sets.update(dict.fromkeys(other.keys, one))

    def needs_numbering(self) -> frozenset[str]:
        """The keys of the sets of numbers that cannot simply be the support of one variable.

        Those are read again as sets of anything, with a family that gives each member's number.
        """
        return frozenset(
            key
            for key, alphabet in self._sets.items()
            if alphabet.numeric and not (alphabet.fixed or alphabet.ranges or alphabet.fallback)
            if any(each.startswith("cal") for each in alphabet.keys)
            if any(each[-1].isdigit() and "#" in each for each in alphabet.keys)
            or (alphabet.named and alphabet.variables[1:])
        )

    def numbering(self, key: str) -> Symbol | None:
        if key not in self._numbered:
            return None
        known = [
            each for each in self.symbols.values() if each.name.startswith("value") and each.kind == "real"
        ]
        found = next((each for each in known if self.set(each.index(0)) is self.set(key)), None)
        symbol = found or self.note("value" + "'" * len(known), "real", 1)
        if not found:
            self.unify(key, symbol.index(0))
            i, j = Name("i"), Name("j")
            over = Generator("i", self.domain(key)), Generator("j", self.domain(key), call("!=", i, j))
            self.assume(call("!=", Index(Name(symbol.name), (i,)), Index(Name(symbol.name), (j,))), over)
        return symbol

    def number(self, tree: Expr, key: str) -> Expr:
        """A member of the set `key`, as a number."""
        if numbering := self.numbering(key):
            return Index(Name(numbering.name), (tree,), span=tree.span)
        self.set(key).numeric = True
        return tree

    def domain(self, key: str) -> Name:
        """Stands for a set until `resolved` knows what it is."""
        self.set(key).named = True
        return Name(_PLACEHOLDER + key)

    def resolved(self, node: N) -> N:
        def visit(value: Any) -> Any:
            if isinstance(value, Name):
                return self._domain(value.name[1:]) if value.name.startswith(_PLACEHOLDER) else value
            if isinstance(value, tuple):
                return tuple(map(visit, value))
            if not isinstance(value, Node):
                return value
            changes: dict[str, Any] = {
                f.name: visit(getattr(value, f.name)) for f in fields(value) if f.compare
            }
            return replace(value, **changes)

        return cast(N, visit(node))

    def _domain(self, key: str) -> Expr:
        alphabet = self.set(key)
        if id(alphabet) not in self._domains:
            self._domains[id(alphabet)] = name = Name(self._name(alphabet))
            if fixed := alphabet.fixed or alphabet.fallback:
                self._domains[id(alphabet)] = self.resolved(fixed)
            elif alphabet.ranges or (alphabet.numeric and not alphabet.variables):
                self._domains[id(alphabet)] = self._hull(alphabet)
            elif alphabet.numeric:
                support = call("support", self._first_member(alphabet.variables[0]))
                self._declared.append(Define("set", name, support))
            else:
                self._declared.append(Declare("set", (name,)))
        return self._domains[id(alphabet)]

    def _first_member(self, variable: Expr) -> Expr:
        symbol = self.symbols.get(variable.name) if isinstance(variable, Name) else None
        return Index(variable, (ONE,) * symbol.arity) if symbol and symbol.arity else variable

    def _name(self, alphabet: Alphabet) -> str:
        key = min(alphabet.keys, key=lambda key: ("#" in key, not key.startswith("cal"), len(key)))
        name = "S" if "#" in key else key
        while (
            name in self.symbols
            or name in self._sets.keys() - alphabet.keys
            or name in map(_target, self._declared)
        ):
            name += "'"
        return name

    def _hull(self, alphabet: Alphabet) -> Expr:
        """The least range that covers every use, assuming of its ends what that takes."""
        ranges = alphabet.ranges or [(linear(ONE) or {}, {})]
        lows = [low for low, _ in ranges if is_fixed(low)]
        low = min([*lows, linear(ONE) or {}], key=lambda form: form.get("", 0))
        tops: dict[tuple[Any, ...], Linear] = {}
        for _, high in ranges:
            letters = tuple(sorted(item for item in high.items() if item[0]))
            tops[letters] = max(high, tops.get(letters, high), key=lambda form: form.get("", 0))
        greatest_number = tops.pop((), None)
        if not tops and (alphabet.ranges and not alphabet.numeric) and greatest_number is not None:
            return call("..", written(low), written(greatest_number))
        sizes = [top for top in tops.values() if not top.keys() & COUNTERS] or list(tops.values())
        if not sizes:
            sizes = [{self.note("n" if self._is_free("n") else "n_max", "integer").name: Fraction(1)}]
        top = joined("max", [written(form) for form in sizes])
        for form in [*tops.values(), *filter(None, [greatest_number])]:
            if form not in sizes and form != low:
                self.assume(call("<=", written(form), top))
        return call("..", written(low), top)

    def _is_free(self, name: str) -> bool:
        return name not in self.symbols or self.symbols[name].kind == "integer"

    def assume(self, condition: Expr, over: tuple[Generator, ...] = ()) -> None:
        assumption = Assume(condition, over, span=condition.span)
        if assumption not in self.assumptions:
            self.assumptions.append(assumption)

    def premises(self) -> list[Premise]:
        """The declarations, each after those that it needs, and then the assumptions."""
        lines: dict[str, Declare | Define | Draw] = {}
        assumptions: list[Assume] = []
        while len(lines) < len(self.symbols) or len(assumptions) < len(self.assumptions):
            for symbol in sorted(self.symbols.values(), key=_rank):
                if symbol.name not in lines:
                    lines[symbol.name] = self.resolved(self._declaration(symbol))
            assumptions += [self.resolved(each) for each in self.assumptions[len(assumptions) :]]
        sets = {_target(line): line for line in self._declared}
        lines = {name: line for name, line in sets.items() if isinstance(line, Declare)} | lines | sets
        return [*_merged(list(_in_order(lines))), *assumptions]

    def _declaration(self, symbol: Symbol) -> Declare | Define | Draw:
        counters = [Name(name) for name in symbol.counters[: symbol.arity]]
        over = tuple(Generator(name.name, self.domain(symbol.index(k))) for k, name in enumerate(counters))
        target = Index(Name(symbol.name), tuple(counters)) if counters else Name(symbol.name)
        if symbol.body:
            if symbol.kind == "random":
                if (interval := _interval(symbol)) and not any(
                    each.like is symbol for each in self.symbols.values()
                ):
                    self.assume(call("in", target, interval), over)
                return Draw((target,), symbol.body, over)
            return Define("let", target, symbol.body, over)
        if symbol.kind == "distribution":
            sets = [self.domain(symbol.index(symbol.arity + k)) for k in range(symbol.outcomes)]
            return Declare("distribution", (target,), joined("tuple", sets), over)
        values, interval = (
            self.set(symbol.values),
            _interval(symbol) or _interval(symbol.like or symbol),
        )
        if symbol.kind == "function" and not values.numeric and not values.fixed and not interval:
            signature = call(
                "functions", joined("tuple", [each.domain for each in over]), self.domain(symbol.values)
            )
            return Declare("function", (Name(symbol.name),), signature)
        if symbol.kind in ("convex", "concave"):
            return Declare(symbol.kind, (target,), interval or call("()", call("neg", INFINITY), INFINITY))
        is_given = values.fixed or values.ranges
        is_own = values.numeric and not is_given  # then the set is made of its values, not they taken from it
        if values.fixed or (
            symbol.kind == "random" and not is_own and (is_given or values.named or values.keys[1:])
        ):
            if interval and not self.numbering(symbol.values):
                self.assume(call("in", target, interval), over)
            interval = self.domain(symbol.values)
        return Declare(
            cast(Any, {"function": "real"}.get(symbol.kind, symbol.kind)), (target,), interval, over
        )


def _rank(symbol: Symbol) -> int:
    """A draw is independent of what comes before it, so draws go before variables with any joint law."""
    return _ORDER.index("draw" if symbol.kind == "random" and symbol.body else symbol.kind)


def _interval(symbol: Symbol) -> Expr | None:
    low = symbol.low or ((ONE, False) if symbol.kind == "integer" else None)
    if not low and not symbol.high:
        return None
    (first, open_below), (last, open_above) = (
        low or (call("neg", INFINITY), True),
        symbol.high or (INFINITY, True),
    )
    return call("[("[open_below] + "])"[open_above], first, last)


def _target(line: Declare | Define | Draw) -> str:
    target = line.target if isinstance(line, Define) else line.targets[0]
    return next(node.name for node in walk(target) if isinstance(node, Name))


def _in_order(lines: dict[str, Any]) -> Iterator[Premise]:
    done: dict[str, bool] = {}

    def visit(name: str) -> Iterator[Premise]:
        if done.get(name) is False:
            raise Unreadable(f"{name} is defined in terms of itself")
        if name not in done:
            done[name] = False
            local = {node.name for node in walk(lines[name]) if isinstance(node, Generator)}
            for node in walk(lines[name]):
                if isinstance(node, Name) and node.name in lines and node.name not in (name, *local):
                    yield from visit(node.name)
            done[name] = True
            yield lines[name]

    for name in lines:
        yield from visit(name)


def _merged(lines: list[Premise]) -> list[Premise]:
    """`random X` and then `random Y` as `random X, Y`."""
    merged: list[Premise] = []
    for line in lines:
        last = merged[-1] if merged else None
        if (
            isinstance(line, Declare)
            and isinstance(last, Declare)
            and replace(last, targets=line.targets) == line
        ):
            merged[-1] = replace(last, targets=last.targets + line.targets)
        else:
            merged.append(line)
    return merged


def is_interval(shape: Expr) -> bool:
    return isinstance(shape, Call) and shape.operator in ("[]", "[)", "(]", "()")
