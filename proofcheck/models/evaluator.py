"""The value of a core term in a batch of models. Binders are unrolled; the batch and the outcomes are not."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from proofcheck.core.goals import Context, Declaration, Statement
from proofcheck.core.terms import AVERAGES, BINDERS, Term
from proofcheck.models.chance import Chance
from proofcheck.models.domains import Domains
from proofcheck.models.extrema import extremum
from proofcheck.models.model import Array, Env, Key, Model
from proofcheck.models.names import Names
from proofcheck.models.numbers import Numbers
from proofcheck.models.tables import (
    MAX_TABLE,
    MAX_WORK,
    Algebra,
    Scalar,
    Table,
    Value,
    axes_of,
    entry,
    scalars,
)

MAX_REMEMBERED = 4 * MAX_TABLE  # entries kept for reuse; past this, they are computed again
STEP_COST = 1000  # of visiting one term, in the unit of `Algebra.work`
_REMEMBERED = BINDERS | AVERAGES | {"name", "eq", "rank", "min", "max"}


class Case(NamedTuple):
    """A statement's sides at one choice of its bound variables. All three tables have the same axes."""

    env: Env
    lhs: Table
    rhs: Table
    live: Table  # where the choice and the outcome are possible


class Sides(NamedTuple):
    """Arrays of shape (cases, batch): a row for each choice of bound variables and each outcome."""

    lhs: Array
    rhs: Array
    live: Array


def quietly() -> np.errstate:
    """Infinities and undefined values are values here, not accidents."""
    return np.errstate(all="ignore")


class Evaluator:
    """Raises LimitError before its work would pass `limit`. Exact numbers may raise Undecided."""

    def __init__(self, context: Context, model: Model, numbers: Numbers, limit: float = MAX_WORK) -> None:
        self.context, self.model, self.numbers = context, model, numbers
        self.algebra = Algebra(numbers, limit)
        self.chance = Chance(self.algebra)
        self.domains = Domains(self.algebra, self.chance, self._value)
        self.names = Names(context, model, self.domains)
        self._memory: dict[Any, Value] = {}
        self._remembered = 0

    @property
    def work(self) -> int:
        return self.algebra.work

    def value(self, term: Term, env: Env = ()) -> Any:
        """`env[k]` is the value of bound variable k: for a key, its indices reversed."""
        with quietly():
            return self._value(term, env)

    def array(self, term: Term, env: Env = ()) -> Array:
        """A number that is not random, in each model of the batch."""
        with quietly():
            return self.algebra.cast(self._value(term, env)).data

    def elements(self, domain: Term, env: Env = ()) -> list[Any]:
        """The members of a finite set that is the same in every model of the batch."""
        with quietly():
            return self.domains.fixed(domain, env)

    def members(self, declaration: Declaration) -> list[Key]:
        with quietly():
            return self.names.members(declaration)

    def lawful(self) -> Array:
        """In which models the law of each draw is almost surely a distribution."""
        with quietly():
            return self.algebra.certain(self.names.lawful()).data

    def outcomes(self, keys: Sequence[Key]) -> list[tuple[Any, Any]]:
        """In a single model, the values of some random variables at each possible outcome, and its mass."""
        with quietly():
            variables = tuple(map(self.names.member, keys))
            axes = axes_of(variables)
            masses = self.chance.weights(axes).data
            cells = np.argwhere(self.numbers.positive(masses)).tolist()
        return [(entry(variables, dict(zip(axes, cell, strict=False))), masses[*cell]) for cell in cells]

    def cases(self, statement: Statement) -> list[Case]:
        """An independence has a case for each equation that it comes to."""
        found = []
        with quietly():
            for env, present in self.domains.bindings(statement.over):
                rhs = self._value(statement.rhs, env)
                if statement.relation == "independent":
                    pairs = self.chance.factorisations(self._members(statement.lhs, env), rhs)
                else:
                    pairs = [(self._value(statement.lhs, env), rhs)]
                found += [self._case(env, *pair, present) for pair in pairs]
        return found

    def _case(self, env: Env, lhs: Scalar, rhs: Scalar, present: Scalar) -> Case:
        algebra, axes = self.algebra, axes_of(lhs, rhs, present)
        # Where it is undefined whether this is a case, it is one with an undefined side.
        live = algebra.negate(algebra.certain(algebra.negate(present)))
        if axes:
            live = algebra.both([live, Table(axes, self.numbers.positive(self.chance.weights(axes).data))])
        tables = algebra.cast(algebra.strict(lhs, present)), algebra.cast(rhs), algebra.certain(live)
        return Case(env, *(algebra.unflat(axes, algebra.flat(table, axes)) for table in tables))

    def sides(self, statement: Statement) -> Sides:
        rows = [
            [table.data.reshape(-1, table.data.shape[-1]) for table in case[1:]]
            for case in self.cases(statement)
        ]
        if not rows:
            zero = self.numbers.constant(0)[None]
            return Sides(zero, zero, np.zeros((1, 1), dtype=bool))
        batch = max(array.shape[1] for row in rows for array in row)
        self.algebra.spend(batch * sum(len(row[0]) for row in rows))
        columns = zip(*rows, strict=True)
        return Sides(
            *(np.concatenate([np.broadcast_to(a, (len(a), batch)) for a in arrays]) for arrays in columns)
        )

    def holds(self, statement: Statement) -> Array:
        """In which models a statement is defined and true."""
        met = np.ones(1, dtype=bool)
        for case in self.cases(statement):
            failed = case.live.data & ~self.truth(statement.relation, case)[0]
            met = met & ~failed.reshape(-1, failed.shape[-1]).any(0)
        return met

    def truth(self, relation: str, case: Case) -> tuple[Array, Array]:
        """Where a case's sides are defined and in the relation, and where they are defined and not."""
        algebra, axes = self.algebra, case.live.axes
        with quietly():
            event = self.relate(relation, case.lhs, case.rhs)
            return algebra.certain(event).over(axes), algebra.certain(algebra.negate(event)).over(axes)

    def relate(self, relation: str, lhs: Scalar, rhs: Scalar) -> Scalar:
        """The event `lhs relation rhs`."""
        if relation[0] == ">":
            lhs, rhs = rhs, lhs
        if relation in ("=", "!=", "independent"):
            equal = self.algebra.equal(lhs, rhs)
            return self.algebra.negate(equal) if relation == "!=" else equal
        return self.algebra.at_most(lhs, rhs) if "=" in relation else self.algebra.less(lhs, rhs)

    def _members(self, term: Term, env: Env) -> list[Value]:
        if term.op == "tuple":
            return [self._value(arg, env) for arg in term.args]
        return [self._value(inner, at) for inner, at in self._leaves(term, env)]

    def _leaves(self, term: Term, env: Env) -> Iterator[tuple[Term, Env]]:
        if term.op != "each":
            yield term, env
            return
        for element in self.domains.fixed(term.args[0], env):
            yield from self._leaves(term.args[1], (element, *env))

    def _value(self, term: Term, env: Env) -> Any:
        op = term.op
        if op == "bound":
            return env[term.value]
        if op == "num":
            return term.value.numerator if term.value.denominator == 1 else term.value
        self.algebra.work += STEP_COST
        if op not in _REMEMBERED:
            return self._compute(term, env)
        key = term.within(env)
        value = self._memory.get(key)
        if value is None:
            value = self._compute(term, env)
            self._remembered += sum([part.data.size for part in scalars(value) if isinstance(part, Table)])
            if self._remembered < MAX_REMEMBERED:
                self._memory[key] = value
        return value

    def _compute(self, term: Term, env: Env) -> Value:
        algebra, op = self.algebra, term.op
        if op in BINDERS:
            return self._binder(op, term.args[0], term.args[1], env)
        match op:
            case "if":
                event = self._value(term.args[0], env)
                if not isinstance(event, Table):
                    return self._value(term.args[1 if event else 2], env)  # type: ignore[no-any-return]
                then, otherwise = (self._value(arg, env) for arg in term.args[1:])
                return algebra.select([(event, then), (1, otherwise)])
            case "in":
                return self.domains.contains(term.args[1], env, self._value(term.args[0], env))
            case "min" | "max":
                entries = self._collection(term.args[0], env, 1)
                return self._best([(value, value, present) for value, present in entries], op == "min")
            case "expect":
                given, event = (self._value(arg, env) for arg in term.args[1:])
                # Term by term, a long sum of random variables never needs their joint law.
                terms = self._summands(term.args[0], env)
                return algebra.add([self.chance.expect(body, given, event) for body in terms or [0]])
        args = [self._value(arg, env) for arg in term.args]
        match op:
            case "name":
                return self.names.value(term.value.name, args)
            case "add":
                return algebra.add(args)
            case "mul":
                return algebra.mul(args)
            case "div" | "pow" | "log" | "exp" | "abs" | "floor":
                return algebra.apply(op, *args)
            case "tuple":
                return tuple(args)
            case "entropy":
                return self.chance.entropy(*args)
            case "eq" | "le" | "lt":
                return self.relate({"eq": "=", "le": "<=", "lt": "<"}[op], *args)
            case "not":
                return algebra.negate(*args)
            case "and":
                return algebra.both(args)
            case "or":
                return algebra.either(args)
            case "call":
                function, *indices = args
                return algebra.select([(algebra.equal(tuple(indices), at), value) for at, value in function])
            case "rank":
                return self._rank(*args)
            case "pi" | "infinity":
                return algebra.constant(op)
        raise ValueError(f"{term} has no value")

    def _binder(self, op: str, domain: Term, body: Term, env: Env) -> Value:
        algebra = self.algebra
        if op in ("sup", "inf"):
            return extremum(self.domains, op == "inf", domain, body, env)
        if op == "at":
            index = self._value(domain, env)
            flaws = algebra.flaws(index)
            levels = [(algebra.add([event, flaws]), value) for value, event in self.chance.levels(index)]
            return algebra.select([(event, self._value(body, (value, *env))) for event, value in levels])
        if op == "each":
            return tuple(self._value(body, (element, *env)) for element in self.domains.fixed(domain, env))
        entries = [
            (x, self._value(body, (x, *env)), present) for x, present in self.domains.elements(domain, env)
        ]
        if op == "sum":
            return algebra.add([algebra.choose(present, value, 0) for _, value, present in entries])
        if op == "prod":
            return algebra.mul([algebra.choose(present, value, 1) for _, value, present in entries])
        return self._best(entries, op == "argmin")

    def _summands(self, term: Term, env: Env) -> list[Scalar]:
        if term.op == "add" and term.random:
            return [part for arg in term.args for part in self._summands(arg, env)]
        if term.op == "sum" and term.random:
            elements = self.domains.elements(term.args[0], env)
            if all(present == 1 for _, present in elements):
                return [part for x, _ in elements for part in self._summands(term.args[1], (x, *env))]
        return [self._value(term, env)]

    def _collection(self, term: Term, env: Env, present: Scalar) -> Iterator[tuple[Scalar, Scalar]]:
        """The numbers in nested tuples, each beside the event that it is there."""
        if term.op == "each":
            for element, here in self.domains.elements(term.args[0], env):
                yield from self._collection(
                    term.args[1], (element, *env), self.algebra.choose(present, here, 0)
                )
        elif term.op == "tuple":
            for arg in term.args:
                yield from self._collection(arg, env, present)
        else:
            yield from ((part, present) for part in scalars(self._value(term, env)))

    def _best(self, entries: Sequence[tuple[Value, Scalar, Scalar]], least: bool) -> Value:
        """The first of the present entries (label, score, present) whose score is least, or greatest."""
        algebra = self.algebra
        branches: list[tuple[Scalar, Value]] = []
        best: Scalar = 0
        found: Scalar = 0
        algebra.work += STEP_COST * len(entries)
        flaws = algebra.flaws(*(algebra.choose(present, score, 0) for _, score, present in entries))
        for label, score, present in entries:
            beats = 1 if found == 0 else self.relate("<" if least else ">", score, best)
            better = algebra.choose(algebra.certain(present), algebra.choose(found, beats, 1), 0)
            better = algebra.certain(better) if isinstance(better, Table) else better
            best, found = algebra.choose(better, score, best), algebra.choose(better, 1, found)
            branches.append((better, label))
        return algebra.select([(flaws, 0), *reversed(branches)])

    def _rank(self, rows: tuple[tuple[Scalar, ...], ...]) -> Scalar:
        entries = list(scalars(rows))
        if not entries:
            return 0
        flaws = self.algebra.flaws(rows)
        axes, stacked = self.algebra.stack([self.algebra.patched(self.algebra.cast(x)) for x in entries])
        self.algebra.spend(stacked.size, 20 * len(rows))
        matrices = stacked.reshape(len(rows), -1, *stacked.shape[1:])
        return self.algebra.add([Table(axes, self.numbers.rank(matrices)), flaws])
