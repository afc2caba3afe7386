"""What is to be decided: a statement, for every model of a context."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from proofcheck.core.analysis.terms import INFINITY, ONE, SCALAR, ZERO, Shape, Term, substitute, subterms

Key = tuple[str, tuple[int, ...]]  # a name and its indices
Relation = Literal["=", "!=", "<=", ">=", "<", ">", "<=_psd", "subgaussian"]


class Counter(NamedTuple):
    """A variable, and the least and the greatest integer that it takes."""

    var: Term
    low: Term
    high: Term


class Statement(NamedTuple):
    """It holds for every choice of `over` at which `condition` is 1. Matrices are only equal or ordered."""

    relation: Relation
    lhs: Term
    rhs: Term
    over: tuple[Counter, ...] = ()
    condition: Term = ONE

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.lhs, self.rhs, self.condition, *(end for each in self.over for end in each[1:]))


class Piece(NamedTuple):
    """Some members of a recursion or a family of draws. An index is fixed, or a counter plus a number."""

    indices: tuple[Term, ...]
    over: tuple[Counter, ...]
    body: Term  # their value, or their law

    def solved(self, indices: Sequence[Term]) -> dict[Term, Term]:
        """The counters at which its moving indices are these."""
        return {
            var: given - substitute(index, {var: ZERO})
            for var, _, _ in self.over
            for index, given in zip(self.indices, indices, strict=True)
            if var.value in index.free
        }


@dataclass
class Declaration:
    """A name, or a family with a member for each choice of `over`.

    integer, real   any such number between `low` and `high`; a real may be a matrix with some `traits`
    masses          reals that add up to 1 over the last index
    smooth          a function on `shape`, whose `traits` may say that it is convex or concave
    let, draw       each member is as the first of its `pieces` that holds it says
    """

    name: str
    kind: Literal["integer", "real", "masses", "smooth", "let", "draw"]
    over: tuple[Counter, ...] = ()
    shape: Shape = SCALAR
    traits: frozenset[str] = frozenset()
    low: Term = field(default_factory=lambda: -INFINITY)
    high: Term = INFINITY
    brackets: str = "()"
    pieces: list[Piece] = field(default_factory=list)

    @property
    def member(self) -> Term:
        return Term("name", tuple(each.var for each in self.over), self.name, self.shape)

    @property
    def is_symmetric(self) -> bool:
        return not self.traits.isdisjoint(("symmetric", "diagonal", "definite", "semidefinite"))

    def bounds(self) -> Iterator[Statement]:
        if self.low is not -INFINITY:
            yield Statement("<=" if self.brackets[0] == "[" else "<", self.low, self.member, self.over)
        if self.high is not INFINITY:
            yield Statement("<=" if self.brackets[1] == "]" else "<", self.member, self.high, self.over)


@dataclass(eq=False)
class Context:
    declarations: dict[str, Declaration] = field(default_factory=dict)  # in the order written
    assumptions: list[Statement] = field(default_factory=list)
    # What a model meets in place of each `subgaussian`, which it implies. No proof may use these.
    sufficient: list[Statement] = field(default_factory=list)

    @property
    def conditions(self) -> list[Statement]:
        """All that a model must meet, besides the traits of its matrices and the totals of its masses."""
        bounds = [each for declaration in self.declarations.values() for each in declaration.bounds()]
        return [
            each for each in bounds + self.assumptions + self.sufficient if each.relation != "subgaussian"
        ]

    def reach(self, terms: Iterable[Term]) -> list[Term]:
        """All subterms, and those of the pieces of the names in them."""
        found, names = list(subterms(*terms)), set[str]()
        for term in found:
            if term.op in ("name", "draw") and term.value not in names:
                names.add(term.value)
                found += subterms(*(piece.body for piece in self.declarations[term.value].pieces))
        return found


@dataclass(frozen=True, eq=False)
class Goal:
    context: Context
    statement: Statement


class Model(NamedTuple):
    """The entries of each member, row by row. A smooth function has the coefficients of its stand-in."""

    values: dict[Key, tuple[Fraction, ...]]
