"""A theory is a list of hypotheses, with the normal forms and signs that have been worked out under them.

What it says of a term is true at all values of the variables in that term and in the hypotheses, if they lie
in their domains and meet the hypotheses.

It never consults its hypotheses itself: under `x >= 1` it leaves `abs(x)` as it is, until it has learnt from
a side condition that x is positive. Normal forms and signs need each other, and meet in this class.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self, TypeVar

from proofcheck.core.terms import BINDERS, Term, make
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    age,
    conjuncts,
    has_equation,
    marks,
    opened,
    over,
    variable,
)
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    Factored,
    Monomial,
    Poly,
    as_term,
    combination,
    multiplied,
    single,
)
from proofcheck.kernel.derivation.signature import Signature

T = TypeVar("T")
Given = frozenset[Term]  # atoms that may be taken not to be zero, as the other factors of a product are
Move = tuple[Term, ...] | None  # from one theory to the next: more hypotheses, or else the laws of chance
_UNSET: Any = object()


class Theory(ABC):
    def __init__(self, signature: Signature, parent: Self | None = None, *formulas: Term) -> None:
        self.signature, self.work, self.parent = signature, signature.work, parent or self
        self.bare: Self = parent.bare if parent else self  # with no hypotheses
        self.path: tuple[Move, ...] = (*parent.path, formulas) if parent else ()  # from there
        # If normal forms use the laws: a theory with no more hypotheses than this one, in which they do not.
        self.lawless: Self | None = parent.lawless if parent else None
        inherited = parent.hypotheses if parent else {}
        self.own = [part for formula in formulas for part in conjuncts(formula) if part not in inherited]
        # Each with the theory before it, in which it is read, since there it is not yet a triviality.
        self.hypotheses: dict[Term, Self] = inherited | dict.fromkeys(self.own, self.parent)
        self.youngest = max(map(age, self.hypotheses), default=0)
        self.rewrites: dict[Term, Poly] = {}  # an atom's value, by an equation
        self.indices: dict[tuple[Term, Term], Term] = {}  # of a random variable, in a family
        self._children: dict[Move, Self] = {}
        self._expanded: dict[Term, Poly] = {}
        self._known: dict[tuple[Any, ...], Any] = {}

    def assuming(self, *formulas: Term) -> Self:
        if all(part in self.hypotheses for formula in formulas for part in conjuncts(formula)):
            return self
        if formulas not in self._children:
            self._children[formulas] = type(self)(self.signature, self, *formulas)
        return self._children[formulas]

    def lawful(self) -> Self:
        """The same, but normal forms also average out draws and split independent variables."""
        if self.lawless:
            return self
        if None not in self._children:
            parent = self if self in (self.bare, self.declared) else self.declared.lawful()
            child = self._children[None] = type(self)(self.signature, parent, *self.hypotheses)
            child.lawless, child.path = self, (*self.path, None)
        return self._children[None]

    @cached_property
    def declared(self) -> Self:
        """With no hypotheses but the declarations'."""
        return self.bare.assuming(*self.signature.totals)

    @cached_property
    def about(self) -> frozenset[Term | str]:
        """A term that mentions none of these keeps the parent's normal form. Any such set would be sound."""
        named = [self.signature.without_sets(marks(part)) for part in self.own]
        topics = frozenset().union(
            *[{mark for mark in own if isinstance(mark, Term)} or own for own in named]
        )
        # Averaging out a draw brings in the names of its law.
        if self.lawless and (not self.parent.lawless or any(isinstance(topic, str) for topic in topics)):
            return topics | self.signature.with_laws
        return topics

    @cached_property
    def equated(self) -> frozenset[Term | str]:
        """What the equations among the hypotheses mention."""
        return marks(make("and", *filter(has_equation, self.hypotheses)))

    def fresh(self, domain: Term, *terms: Term) -> Term:
        """A variable that no hypothesis mentions, nor any of these terms."""
        return variable(domain, 1 + max(self.youngest, age(domain), *map(age, terms)))

    def once(self, function: Callable[..., T], *args: Any, meanwhile: T = _UNSET) -> T:
        """Remember `function(self, *args)`. If it needs itself, it gets `meanwhile`, which is true too."""
        key = (function, *args)
        found: T = self._known.get(key, _UNSET)
        if found is _UNSET:
            self.work.spend(1)
            self._known[key] = meanwhile
            try:
                found = function(self, *args)
            finally:
                self._known[key] = found
        return found

    def remember(self, function: Callable[..., T], *args: Any, value: T) -> None:
        self._known[function, *args] = value

    # Each of these is where a side condition would help. A prover's theory looks for one here.

    def wants_sign(self, atom: Term, given: Given) -> None:  # noqa: B027
        """The atom's form leaves it more than one sign."""

    def value_of(self, atom: Term) -> Poly | None:
        return self.rewrites.get(atom)

    def index_in(self, family: Term, read: Term) -> Term | None:
        return self.indices.get((family, read))

    # Normal forms

    @abstractmethod
    def normal(self, term: Term) -> Poly:
        """A polynomial that is equal to the term under the hypotheses."""

    @abstractmethod
    def _expand(self, term: Term) -> Poly: ...

    @abstractmethod
    def tidy(self, monomial: Monomial) -> Poly: ...

    @abstractmethod
    def factored(self, poly: Poly) -> Factored: ...

    @abstractmethod
    def is_inhabited(self, domain: Term) -> bool: ...

    def expand(self, term: Term) -> Poly:
        """As `normal`, without its last touches."""
        found = self._expanded.get(term)
        if found is None:
            if self.parent is not self and self.about.isdisjoint(marks(term)):
                found = self.parent.expand(term)
            else:
                self.work.spend(1)
                found = self._expand(term)
            self._expanded[term] = found
        return found

    def truth(self, formula: Term) -> Poly:
        """The indicator that a formula holds."""
        return self.expand(formula if formula.op in EVENTS else make("nonzero", formula))

    def atom(self, term: Term) -> Poly:
        """An atom whose arguments are in normal form, or what an equation makes of it."""
        if self.equated and (found := self.value_of(term)) is not None:
            return found
        return self._expanded.setdefault(term, single(term)) if term.op == "sum" else single(term)

    def rebuilt(self, term: Term) -> Term:
        """The same operator, on arguments in normal form."""
        if term.op not in BINDERS:
            return Term(term.op, tuple([as_term(self.expand(arg)) for arg in term.args]), term.value)
        index = self.fresh(self.domain(term.args[0]), term)
        return over(term.op, index, as_term(self.expand(opened(term.args[1], index))))

    def domain(self, domain: Term) -> Term:
        return self.once(Theory.rebuilt, domain) if domain.args else domain

    def times(self, *polys: Poly) -> Poly:
        total: Poly = {UNIT: 1}
        for i, poly in enumerate(polys):
            self.work.spend(len(total) * len(poly))
            total = multiplied(total, poly) if i else poly
            if len(total) > 1 or i == len(polys) - 1:
                total = combination([(weight, self.tidy(monomial)) for monomial, weight in total.items()])
        return total
