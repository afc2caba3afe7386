"""A goal as a linear problem: a target, and numbered facts, over numbered variables.

A sum over a range is read in *rounds*: at one index, with variables of their own. There, a bit mask
stands for an entropy added up over all rounds, and such totals obey Shannon's inequalities too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from proofcheck.core.goals import Context, Goal, Statement
from proofcheck.core.quantities import size
from proofcheck.core.terms import NOTHING, ONE, REALS, TRUE, Term, abstract, add, instantiate, make, mul, num
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.shannon.facts import Fact, Facts, Sign, compared
from proofcheck.kernel.shannon.forms import Form, Reader, Row, factors, times, union
from proofcheck.kernel.shannon.indices import Finder, Indices, Orders
from proofcheck.kernel.shannon.linear import combined
from proofcheck.kernel.shannon.variables import Variables

Instance = tuple[int, tuple[Term, ...]]  # an assumption's number, and its indices


class Frame(NamedTuple):
    """How to read a goal. Its terms are indices, under the binders of the goal and then of a round."""

    cuts: tuple[Term, ...] = ()  # where slices and sums are cut
    instances: tuple[Instance, ...] = ()
    rounds: "tuple[tuple[Term, Frame], ...]" = ()  # a range, and how to read one round of it
    base: int = 0  # of the claim's logarithms, if not e
    factor: Term = ONE  # a positive integer by which both sides are multiplied
    rolled: bool = False  # whether ranges of known length are read like any other
    orders: Orders = ()  # why one index is at most another, wherever the reading needs that


class Carried(NamedTuple):
    """A term that depends on the round: in this one and the next, in the first and after the last."""

    now: int
    next: int
    first: int
    last: int


class Rounds(NamedTuple):
    reader: Reader
    carried: tuple[Carried, ...]

    def telescope(self, chosen: int) -> Form:
        """Zero: the change in the joint entropy of some carried terms, less its changes in each round."""
        picked = [each for k, each in enumerate(self.carried) if chosen >> k & 1]
        now, following, first, last = (union(each[k] for each in picked) for k in range(4))
        return combined((1, {last: 1}), (-1, {first: 1}), (-1, {following: 1}), (1, {now: 1}))


class LinearProblem(NamedTuple):
    target: Form
    sign: Sign
    facts: tuple[Fact, ...]
    alternatives: tuple[tuple[Fact, ...], ...]  # in each, one fact is true
    reader: Reader
    size: int  # how many variables there are
    rounds: tuple[Rounds, ...]
    inhabited: bool  # whether constant variables evidently meet every assumption and define both sides
    orders: Orders  # that the reading used

    @property
    def scope(self) -> Indices:
        return self.reader.scope


def read(goal: Goal, frame: Frame, find: Finder | None = None) -> LinearProblem:
    """Raises Unreadable if the goal is no relation between finite numbers.

    Orders are checked whether the frame or a prover gives them, so a prover's reading is not done twice.
    """
    if find or not (kept := _kept(goal, frame)):
        problem = _read(goal, frame, find)
        kept = _kept(goal, frame._replace(orders=problem.orders))
        kept[:] = [problem]
    return kept[0]


@lru_cache(maxsize=8)
def _kept(goal: Goal, frame: Frame) -> list[LinearProblem]:
    return []


def _read(goal: Goal, frame: Frame, find: Finder | None) -> LinearProblem:
    scope = Indices(goal.context, frame.rolled, frame.orders, find)
    indices: list[Term] = []
    for domain in goal.statement.over:
        indices.append(scope.enter(instantiate(domain, *indices)))
    reader = _reader(scope, indices, frame, [])
    target, sign = compared(reader, _scaled(reader, _instance(goal.statement, indices), frame.factor))
    reader.mask(NOTHING, TRUE)  # so that the sure event has facts, even if the goal names no entropy
    outer = Facts(reader, _assumptions(reader, frame))
    rows = [*target, *(row for fact in outer.found for row in fact.form)]
    rounds, inner = [], []
    for domain, within in frame.rounds:
        each, facts = _rounds(reader, _range(reader, domain), within, rows)
        rounds.append(each)
        inner += facts
    facts = [*outer.complete(), *inner]
    inhabited = not indices and _constants_will_do(reader, frame, facts)
    orders = tuple((claim, weights) for claim, weights in scope.orders.items() if weights is not None)
    return LinearProblem(
        target,
        sign,
        tuple(facts),
        tuple(outer.alternatives),
        reader,
        len(reader.table),
        tuple(rounds),
        inhabited,
        orders,
    )


def _reader(scope: Indices, indices: Sequence[Term], frame: Frame, table: list[Term]) -> Reader:
    cuts = [scope.integer(_opened(cut, indices)) for cut in frame.cuts]
    return Reader(Variables(scope, [cut for cut in cuts if cut]), indices, table, frame.base)


def _opened(term: Term, indices: Sequence[Term]) -> Term:
    if term.open or term.random or term.loose >> len(indices):
        raise Rejected(f"{term} is no index here")
    return instantiate(term, *indices)


def _instance(statement: Statement, indices: Sequence[Term]) -> Statement:
    if any(term.open for term in (statement.lhs, statement.rhs, *statement.over)):
        raise Rejected("a statement has an unbound variable")
    lhs, rhs = (instantiate(side, *indices) for side in (statement.lhs, statement.rhs))
    return replace(statement, lhs=lhs, rhs=rhs, over=())


def _scaled(reader: Reader, statement: Statement, written: Term) -> Statement:
    factor = _index(reader, written)
    if not reader.scope.ordered(ONE, factor):
        raise Rejected(f"{written} is not shown to be positive")
    return replace(statement, lhs=mul(factor, statement.lhs), rhs=mul(factor, statement.rhs))


def _assumptions(reader: Reader, frame: Frame) -> list[tuple[int, Statement]]:
    scope, found = reader.scope, []
    for number, written in frame.instances:
        if not 0 <= number < len(scope.context.assumptions):
            raise Rejected(f"there is no assumption {number}")
        statement = scope.context.assumptions[number]
        indices = [_index(reader, index) for index in written]
        if not scope.within_all(indices, statement.over):
            raise Rejected(f"assumption {number} is not shown to be made for the indices {indices}")
        found.append((number, _instance(statement, indices)))
    return found


def _index(reader: Reader, written: Term) -> Term:
    term = _opened(written, reader.indices)
    index = term if term in reader.indices else reader.scope.integer(term)
    if index is None:
        raise Rejected(f"{written} is no index here")
    return index


def _range(reader: Reader, written: Term) -> Term:
    ends = [_index(reader, end) for end in written.args]
    if written.op != "range" or not reader.scope.ordered(ends[0], ends[1], -1):
        raise Rejected(f"{written} is not shown to be a range whose length is last - first + 1")
    return make("range", *ends)


def _rounds(outer: Reader, domain: Term, frame: Frame, rows: Sequence[Row]) -> tuple[Rounds, list[Fact]]:
    """One round's facts, and those that tie the totals of its terms to the `rows` outside."""
    index = outer.scope.enter(domain)
    inner = _reader(outer.scope, [*outer.indices, index], frame, outer.table)

    def total(form: Form) -> Form:
        mark = [(make("tuple", index), 1)]
        return {row if isinstance(row, int) else times(row, mark): weight for row, weight in form.items()}

    sums = [
        Fact(combined((1, outer.form(whole)), (-1, total(inner.form(part)))), "=", "sum")
        for row in dict.fromkeys(rows)
        for whole, part in _as_sums(outer, row, domain, index)
    ]
    # An induction along a sequence of draws needs this round's, even where no sum names it.
    names = (term.value for term in outer.bits[TRUE] if term.op == "name" and len(term.args) == 1)
    drawn = (name for name in names if outer.scope.context.declarations[name.name].kind == "draw")
    inner.mask(make("tuple", *outer.bits[TRUE], *(Term("name", (index,), name) for name in drawn)), TRUE)
    facts = Facts(inner, _assumptions(inner, frame)).complete()
    # There may be no rounds, so no total is strictly positive.
    totals = [fact._replace(form=total(fact.form), sign="=" if fact.sign == "=" else ">=") for fact in facts]
    return Rounds(inner, tuple(dict.fromkeys(_carried(outer, inner, domain, index)))), sums + totals


def _as_sums(outer: Reader, row: Row, domain: Term, index: Term) -> Iterator[tuple[Term, Term]]:
    """Terms that hold `row`, each beside a term that adds up to it over `domain`."""
    counters = {atom for each in outer.count(domain) for atom in factors(each)}
    # Sorted, since a saved certificate names facts by their positions.
    for atom, power in sorted(factors(row).items(), key=repr):
        if isinstance(atom, Term) and power > 0:
            rest = outer.term(times(row, [(atom, -1)]))
            if atom in counters:
                yield mul(size(domain), rest), rest
            elif atom.op == "sum" and atom.args[0] is domain:
                yield mul(atom, rest), mul(instantiate(atom.args[1], index), rest)


def _carried(outer: Reader, inner: Reader, domain: Term, index: Term) -> Iterator[Carried]:
    """Each variable, or the same a round earlier, if this round has it and its successor."""
    bits, (low, high) = inner.bits[TRUE], domain.args

    @cache
    def at(body: Term, place: Term, shift: int) -> Term:
        return instantiate(body, inner.scope.integer(place, shift) or add(place, num(shift)))

    for variable in list(bits):
        body = abstract(variable, index)
        for lag in (0, -1):
            here = at(body, index, lag), at(body, index, lag + 1)
            if all(part in bits for term in here for part in inner.variables.of(term)):
                ends = at(body, low, lag), at(body, high, lag + 1)
                yield Carried(*[inner.mask(x, TRUE) for x in here], *[outer.mask(x, TRUE) for x in ends])


def _constants_will_do(reader: Reader, frame: Frame, facts: Sequence[Fact]) -> bool:
    """Whether nothing that was read can be undefined, and every assumption holds when entropies are 0."""
    scope, context = reader.scope, reader.scope.context
    atoms = (atom.args[0] if atom.op == "log" else atom for atom in reader.atoms)
    return (
        _has_constant_model(context, scope)
        and reader.bits.keys() == {TRUE}
        and reader.variables.are_names()
        and all(scope.ordered(ONE, atom) for atom in atoms)
        and {number for number, _ in frame.instances} == set(range(len(context.assumptions)))
        and all(_holds_at_zero(number, each, facts) for number, each in enumerate(context.assumptions))
    )


def _has_constant_model(context: Context, scope: Indices) -> bool:
    for each in context.declarations.values():
        domain = each.domain
        free = each.kind == "random" and domain and (domain is REALS or scope.is_declared_set(domain))
        if each.indices or not (free or each.kind == "set"):
            return False
    return True


def _holds_at_zero(number: int, assumption: Statement, facts: Sequence[Fact]) -> bool:
    if assumption.over:
        return False
    if assumption.relation == "independent":
        return True
    if assumption.lhs.random or assumption.rhs.random:
        return False
    own = [fact for fact in facts if fact.assumption == number]
    return len(own) == 1 and own[0].sign != ">" and all(isinstance(row, int) for row in own[0].form)
