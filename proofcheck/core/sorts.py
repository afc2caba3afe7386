"""What an expression can stand for: one value, a set, or a family such as a distribution."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from proofcheck.core.terms import ZERO, Term, abstract, fresh, instantiate, make


class Sort(NamedTuple):
    """A `member` belongs to a declared set and is no number. `any` is a loop's name not yet typed."""

    kind: Literal["number", "event", "member", "tuple", "any"]
    within: Term | None = None  # a finite set that it is known to lie in
    parts: "tuple[Sort, ...] | None" = None  # of a tuple that lists its members
    numeric: bool = False  # whether it is a slice or a family of numbers
    shape: Term | None = None  # of a slice: its `each`es and `tuple`s, with 0 for every entry

    def fits(self, other: "Sort") -> bool:
        """Whether values of the two sorts can be compared."""
        kinds = {self.kind, other.kind}
        if "any" in kinds or kinds <= {"number", "event"}:
            return True
        if self.parts is not None and other.parts is not None:
            return len(self.parts) == len(other.parts) and all(map(Sort.fits, self.parts, other.parts))
        return kinds == {"tuple"} or (kinds == {"member"} and self.within is other.within)

    def lines_up(self, other: "Sort") -> bool:
        """Whether tuples of the two sorts that list the same entries are sure to be equal part by part."""
        shapes = self._shapes(), other._shapes()
        is_nested = any(shape.args[1] is not ZERO for each in shapes for shape in each)
        return shapes[0] == shapes[1] or (max(map(len, shapes)) < 2 and not is_nested)

    def _shapes(self) -> list[Term]:
        return (
            [self.shape] if self.shape else [shape for part in self.parts or () for shape in part._shapes()]
        )

    def map(self, change: Callable[[Term], Term]) -> "Sort":
        if not (self.within or self.parts or self.shape):
            return self
        parts = self.parts and tuple(part.map(change) for part in self.parts)
        within, shape = (term and change(term) for term in (self.within, self.shape))
        return Sort(self.kind, within, parts, self.numeric, shape)

    def __str__(self) -> str:
        names = {"event": "an event", "member": f"a member of {self.within}", "tuple": "a tuple"}
        return names.get(self.kind, "a number")


NUMBER, EVENT, ANY = Sort("number"), Sort("event"), Sort("any")


class Scalar(NamedTuple):
    term: Term
    sort: Sort = NUMBER


def sliced(term: Term, numeric: bool = False) -> Scalar:
    """The tuple that an `each` lists."""

    def shape(part: Term) -> Term:
        if part.op == "each":
            return make("each", part.args[0], shape(part.args[1]))
        return make("tuple", *map(shape, part.args)) if part.op == "tuple" else ZERO

    return Scalar(term, Sort("tuple", numeric=numeric, shape=shape(term)))


class Domain(NamedTuple):
    term: Term
    sort: Sort  # of its members

    @property
    def finite(self) -> bool:
        return self.term.op not in ("interval", "functions")


class Family(NamedTuple):
    """Takes one index; a family of several gives another family. `member` never sees a random index."""

    domain: Domain
    member: "Callable[[Term], Value]"
    outcomes: int = 0  # if this is a distribution, how many indices name an outcome
    unchecked: bool = False  # whether `member` gives a value, wrongly, for an index outside the domain

    def at(self, index: Term) -> "Value":
        if not index.random:
            return self.member(index)
        variable = fresh()
        return _mapped(self.member(variable), lambda term: instantiate(abstract(term, variable), index))


Value = Scalar | Domain | Family


def _mapped(value: Value, change: Callable[[Term], Term]) -> Value:
    if isinstance(value, Family):
        domain = Domain(change(value.domain.term), value.domain.sort.map(change))
        return value._replace(domain=domain, member=lambda index: _mapped(value.member(index), change))
    return type(value)(change(value.term), value.sort.map(change))


def family(
    domains: list[tuple[Term, Domain]],
    member: Callable[[list[Term]], Value],
    outcomes: int = 0,
    unchecked: bool = False,
) -> Value:
    """`member`, taking one index at a time. Each domain may use the variables paired with earlier ones."""
    if not domains:
        return member([])
    variables = [variable for variable, _ in domains]

    def after(indices: list[Term]) -> Value:
        count = len(indices)
        if count == len(domains):
            return member(indices)

        def change(term: Term) -> Term:
            return instantiate(abstract(term, *variables[:count]), *indices) if term.open else term

        term, sort = domains[count][1]
        is_law = len(domains) - count == outcomes
        domain = Domain(change(term), sort.map(change))
        return Family(domain, lambda i: after([*indices, i]), outcomes * is_law, unchecked)

    return after([])


def describe(value: Value) -> str:
    if isinstance(value, Family):
        return "a distribution" if value.outcomes else "a family that needs an index"
    return "a set" if isinstance(value, Domain) else str(value.sort)
