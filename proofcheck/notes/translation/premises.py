"""Writes the declarations of a claim from the symbol table, once all of a reading is in it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from fractions import Fraction
from typing import Any, TypeVar, cast

from proofcheck.notation import walk
from proofcheck.notation.tree import (
    Assume,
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
from proofcheck.notes.formulas.linear import Linear, constant_of, is_fixed, written
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.formulas.shapes import ONE, Unreadable, call, joined
from proofcheck.notes.translation.symbols import PLACEHOLDER, Alphabet, Bound, Symbol, SymbolTable, interval

N = TypeVar("N", bound=Node)
Line = Declare | Define | Draw

# A draw is independent of what comes before it, so draws go before variables with any joint law.
_ORDER = ("integer", "real", "distribution", "function", "convex", "concave", "draw", "random", "let")
_FIRST: Linear = {"": Fraction(1)}


class Premises:
    def __init__(self, table: SymbolTable) -> None:
        self._table = table
        self._domains: dict[Alphabet, Expr] = {}
        self._sets: dict[str, Line] = {}

    def resolved(self, node: N) -> N:
        """The tree with each set in the place of its placeholder."""

        def visit(value: Any) -> Any:
            if isinstance(value, Name):
                is_set = value.name.startswith(PLACEHOLDER)
                return self._domain(self._table.set(value.name[1:])) if is_set else value
            if isinstance(value, tuple):
                return tuple(map(visit, value))
            if not isinstance(value, Node):
                return value
            changes: dict[str, Any] = {
                f.name: visit(getattr(value, f.name)) for f in fields(value) if f.compare
            }
            return replace(value, **changes)

        return cast(N, visit(node))

    def all(self) -> list[Premise]:
        """The declarations, each after those that it needs, and then the assumptions."""
        table, lines, assumptions = self._table, dict[str, Line](), list[Assume]()
        # Settling a set may bring in a letter for its size, or an assumption on its ends.
        while len(lines) < len(table.symbols) or len(assumptions) < len(table.assumptions):
            for symbol in sorted(table.symbols.values(), key=_rank):
                if symbol.name not in lines:
                    lines[symbol.name] = self.resolved(self._line(symbol))
            assumptions += [self.resolved(each) for each in table.assumptions[len(assumptions) :]]
        free_sets = {name: line for name, line in self._sets.items() if isinstance(line, Declare)}
        return [*_merged(_in_order(free_sets | lines | self._sets)), *assumptions]

    def _domain(self, alphabet: Alphabet) -> Expr:
        if alphabet in self._domains:
            return self._domains[alphabet]
        self._domains[alphabet] = name = Name(self._name(alphabet))
        if fixed := alphabet.fixed or alphabet.fallback:
            self._domains[alphabet] = self.resolved(fixed)
        elif alphabet.ranges or (alphabet.numeric and not alphabet.variables):
            self._domains[alphabet] = self._hull(alphabet)
        elif alphabet.numeric:
            variable = alphabet.variables[0]
            if (symbol := self._table.symbol_of(variable)) and symbol.arity:
                variable = Index(variable, (ONE,) * symbol.arity)
            self._sets[name.name] = Define("set", name, call("support", variable))
        else:
            self._sets[name.name] = Declare("set", (name,))
        return self._domains[alphabet]

    def _name(self, alphabet: Alphabet) -> str:
        key = min(alphabet.keys, key=lambda key: ("#" in key, not key.startswith("cal"), len(key)))
        taken = {*self._table.symbols, *(self._table.sets.keys() - alphabet.keys), *self._sets}
        name = "S" if "#" in key else key
        while name in taken:
            name += "'"
        return name

    def _hull(self, alphabet: Alphabet) -> Expr:
        """The least range that covers every use, assuming of its ends what that takes."""
        ranges = alphabet.ranges or [(_FIRST, {})]
        low = min([*(first for first, _ in ranges if is_fixed(first)), _FIRST], key=constant_of)
        tops: dict[frozenset[tuple[str, Fraction]], Linear] = {}  # the greatest end with each set of letters
        for _, last in ranges:
            letters = frozenset(item for item in last.items() if item[0])
            tops[letters] = max(last, tops.get(letters, last), key=constant_of)
        number = tops.pop(frozenset(), None)
        if number is not None and not tops and not alphabet.numeric:
            return call("..", written(low), written(number))
        sizes = [top for top in tops.values() if COUNTERS.isdisjoint(top)] or list(tops.values())
        sizes = sizes or [{self._new_size(): Fraction(1)}]
        high = joined("max", [written(size) for size in sizes])
        for end in filter(None, [*tops.values(), number]):
            if end not in sizes and end != low:
                self._table.assume(call("<=", written(end), high))
        return call("..", written(low), high)

    def _new_size(self) -> str:
        n = self._table.symbols.get("n")
        return self._table.note("n_max" if n and n.kind != "integer" else "n", "integer").name

    def _line(self, symbol: Symbol) -> Line:
        table, bounds = self._table, _interval(symbol)
        target, over = table.any_member(symbol)
        if symbol.body and symbol.kind == "random":
            if bounds and not any(each.like is symbol for each in table.symbols.values()):
                table.assume(call("in", target, bounds), over)
            return Draw((target,), symbol.body, over)
        if symbol.body:
            return Define("let", target, symbol.body, over)
        if symbol.kind == "distribution":
            sets = [table.domain(symbol.index(symbol.arity + k)) for k in range(symbol.outcomes)]
            return Declare("distribution", (target,), joined("tuple", sets), over)
        values, bounds = table.set(symbol.values), bounds or _interval(symbol.like or symbol)
        if symbol.kind == "function" and not (values.numeric or values.fixed or bounds):
            source = joined("tuple", [each.domain for each in over])
            signature = call("functions", source, table.domain(symbol.values))
            return Declare("function", (Name(symbol.name),), signature)
        if symbol.kind in ("convex", "concave"):
            return Declare(symbol.kind, (target,), bounds or interval(None, None))
        if values.fixed or (symbol.kind == "random" and _is_shared(values)):
            if bounds and not table.numbering(symbol.values):
                table.assume(call("in", target, bounds), over)
            bounds = table.domain(symbol.values)
        kind = symbol.kind if symbol.kind in ("integer", "random") else "real"
        return Declare(cast(Any, kind), (target,), bounds, over)


def _is_shared(values: Alphabet) -> bool:
    """Whether a variable takes its values from this set. One of numbers is rather made of its values."""
    return bool(values.ranges) or (not values.numeric and (values.named or len(values.keys) > 1))


def _rank(symbol: Symbol) -> int:
    return _ORDER.index("draw" if symbol.kind == "random" and symbol.body else symbol.kind)


def _interval(symbol: Symbol) -> Expr | None:
    low = symbol.low or (Bound(ONE) if symbol.kind == "integer" else None)
    return interval(low, symbol.high) if low or symbol.high else None


def _in_order(lines: Mapping[str, Line]) -> Iterator[Line]:
    started, done = set[str](), set[str]()

    def visit(name: str) -> Iterator[Line]:
        if name in done:
            return
        if name in started:
            raise Unreadable(f"{name} is defined in terms of itself")
        started.add(name)
        own = {name, *(node.name for node in walk(lines[name]) if isinstance(node, Generator))}
        for node in walk(lines[name]):
            if isinstance(node, Name) and node.name in lines and node.name not in own:
                yield from visit(node.name)
        done.add(name)
        yield lines[name]

    for name in lines:
        yield from visit(name)


def _merged(lines: Iterable[Line]) -> list[Line]:
    """`random X` and then `random Y` as `random X, Y`."""
    merged: list[Line] = []
    for line in lines:
        match merged[-1:], line:
            case [Declare() as last], Declare(_, targets) if replace(last, targets=targets) == line:
                merged[-1] = replace(last, targets=last.targets + targets)
            case _:
                merged.append(line)
    return merged
