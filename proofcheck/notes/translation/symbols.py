"""What a reading has found out about its letters, and about the sets that they range over.

A set is known by its keys: `calX` for the values of `X`, `f#0` for the first index of `f`, and any other
text that ends in `#` for one that is written out. Keys that turn out to mean one set are unified.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from proofcheck.notation.tree import Assume, Call, Expr, Generator, Index, Name
from proofcheck.notes.formulas.linear import Linear
from proofcheck.notes.formulas.shapes import INFINITY, ONE, ZERO, Unreadable, call

Kind = Literal["integer", "real", "distribution", "function", "convex", "concave", "random", "let"]

BIT = call("set", ZERO, ONE)
PLACEHOLDER = "?"  # starts the name that stands for a set in a tree, until all is known of the set
_COUNTERS = (Name("i"), Name("j"), Name("k"), Name("l"))


class Binding(NamedTuple):
    """A variable that ranges over the set `key`, or between two `ends`."""

    key: str
    ends: tuple[Linear, Linear] | None = None


class Bound(NamedTuple):
    value: Expr
    strict: bool = False


def interval(low: Bound | None, high: Bound | None) -> Call:
    low, high = low or Bound(call("neg", INFINITY), True), high or Bound(INFINITY, True)
    return call(("(" if low.strict else "[") + (")" if high.strict else "]"), low.value, high.value)


@dataclass(eq=False)
class Alphabet:
    """A finite set that some letters range over. It is any set, unless its uses say more."""

    keys: list[str]
    fixed: Expr | None = None
    fallback: Expr | None = None  # if nothing else fixes it
    ranges: list[tuple[Linear, Linear]] = field(default_factory=list)  # that it must cover
    numeric: bool = False
    named: bool = False  # whether a tree mentions it
    variables: list[Expr] = field(default_factory=list)  # that take their values in it

    @property
    def needs_numbering(self) -> bool:
        """Whether this is a set of numbers that cannot simply be the support of one variable.

        It is then read again as a set of anything, with a family that gives each member's number.
        """
        if not self.numeric or self.fixed or self.ranges or self.fallback:
            return False
        holds_values = any(key.startswith("cal") for key in self.keys)
        holds_indices = any(key.partition("#")[2].isdigit() for key in self.keys)
        return holds_values and (holds_indices or (self.named and len(self.variables) > 1))


@dataclass
class Symbol:
    name: str
    kind: Kind
    arity: int = 0
    outcomes: int = 0  # of a distribution
    low: Bound | None = None
    high: Bound | None = None
    body: Expr | None = None  # of a definition, or the law of a draw
    like: "Symbol | None" = None  # the family of draws whose law this variable has

    def index(self, position: int) -> str:
        return f"{self.name}#{position}"

    @property
    def values(self) -> str:
        return f"cal{self.name}"


class SymbolTable:
    def __init__(self, numbered: frozenset[str] = frozenset()) -> None:
        self._numbered = numbered
        self.symbols: dict[str, Symbol] = {}
        self.sets: dict[str, Alphabet] = {}
        self.assumptions: list[Assume] = []

    def note(self, name: str, kind: Kind, arity: int = 0, outcomes: int = 0) -> Symbol:
        symbol = self.symbols.setdefault(name, Symbol(name, kind, arity, outcomes))
        if (symbol.kind, symbol.arity, symbol.outcomes) != (kind, arity, outcomes):
            raise Unreadable(f"{name} is used in two ways")
        if arity > len(_COUNTERS):
            raise Unreadable(f"{name} has more than {len(_COUNTERS)} indices")
        return symbol

    def symbol_of(self, tree: Expr) -> Symbol | None:
        """The letter that a tree is, or is a member of."""
        base = tree.base if isinstance(tree, Index) else tree
        return self.symbols.get(base.name) if isinstance(base, Name) else None

    def any_member(self, symbol: Symbol) -> tuple[Name | Index, tuple[Generator, ...]]:
        indices = _COUNTERS[: symbol.arity]
        over = tuple(Generator(each.name, self.domain(symbol.index(k))) for k, each in enumerate(indices))
        return Index(Name(symbol.name), indices) if indices else Name(symbol.name), over

    def assume(self, condition: Expr, over: tuple[Generator, ...] = ()) -> None:
        assumption = Assume(condition, over, span=condition.span)
        if assumption not in self.assumptions:
            self.assumptions.append(assumption)

    def set(self, key: str) -> Alphabet:
        return self.sets.setdefault(key, Alphabet([key]))

    def domain(self, key: str) -> Name:
        self.set(key).named = True
        return Name(PLACEHOLDER + key)

    def key_of(self, domain: Expr) -> str:
        """The key of a set that is written out as a tree."""
        key = domain.name if isinstance(domain, Name) else f"set {domain}#"
        self.set(key).fixed = domain
        return key

    def unify(self, first: str | None, second: str | None) -> None:
        if not (first and second):
            return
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
        self.sets.update(dict.fromkeys(other.keys, one))

    def needs_numbering(self) -> frozenset[str]:
        return frozenset(key for key, alphabet in self.sets.items() if alphabet.needs_numbering)

    def numbering(self, key: str) -> Symbol | None:
        """The family that gives a distinct number to each member of a set, if the set needs one."""
        if key not in self._numbered:
            return None
        known = [
            each for name, each in self.symbols.items() if name.startswith("value") and each.kind == "real"
        ]
        for symbol in known:
            if self.set(symbol.index(0)) is self.set(key):
                return symbol
        symbol = self.note("value" + "'" * len(known), "real", 1)
        self.unify(key, symbol.index(0))
        i, j = _COUNTERS[:2]
        over = Generator(i.name, self.domain(key)), Generator(j.name, self.domain(key), call("!=", i, j))
        self.assume(call("!=", Index(Name(symbol.name), (i,)), Index(Name(symbol.name), (j,))), over)
        return symbol

    def number(self, tree: Expr, key: str) -> Expr:
        """A member of the set `key`, as a number."""
        if numbering := self.numbering(key):
            return Index(Name(numbering.name), (tree,), span=tree.span)
        self.set(key).numeric = True
        return tree
