"""Small random models of the total logic, in floating point. No time is spent on a goal that one refutes.

The evaluator of `models/` cannot serve: subgoals name outcomes and their masses, and x/0 is 0 in them.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from zlib import crc32

import numpy as np

from proofcheck.core.terms import INFINITY, ONE, Term, add, bound, instantiate, make, neg, num
from proofcheck.kernel.derivation.formulas import OUTCOMES, length, marks, variables
from proofcheck.kernel.derivation.polynomials import as_term
from proofcheck.kernel.derivation.scope import Scope, World
from proofcheck.provers.derivation import floats
from proofcheck.provers.derivation.floats import Values
from proofcheck.provers.derivation.shapes import random_names

BATCH = 256  # enough that some are left after a few case splits
SIZE = 3  # of each set and of the sample space; integers take this many values and one more
MAX_RANGE = 12  # sums are unrolled
OPERATIONS_PER_STEP = 6  # numpy calls that take as long as one step of normalising
MAX_OPERATIONS = 3000  # for one formula
MAX_NORMALISED = 80  # operators in a term that is brought to normal form only to be evaluated
MAX_VALUE = 1e6  # past this, rounding could pass for a failure
MARGIN = 1e-6  # by which a goal must fail, relative to its sides

Env = tuple[Values, ...]  # the bound variables, innermost first


class _Unknown(Exception):
    """A term that these models give no value."""


def is_hopeless(scope: Scope, goal: Term) -> bool:
    """Whether the samples refute a goal, and not merely because they know nothing of independence."""
    world = scope.world
    if independent := random_names(world, *world.independences):
        near = [
            each for each in scope.hypotheses if not world.without_sets(marks(goal)).isdisjoint(marks(each))
        ]
        if not independent.isdisjoint(random_names(world, goal, *near)):
            # In an inequality at a single outcome, normal forms make all the use of it that there is.
            is_pointwise = any(x.args[0] is OUTCOMES for x in variables(goal))
            if not (is_pointwise and scope.knows_laws and goal.op in ("le", "lt")):
                return False
            goal = make(goal.op, *[as_term(scope.normal(side)) for side in goal.args])
    return refutes(scope, goal)


def refutes(scope: Scope, formula: Term) -> bool:
    """Whether a relation fails in a model of all the hypotheses. False says nothing."""
    if formula.op not in ("le", "lt", "eq"):
        return False
    samples = scope.theory.bare.once(_samples, scope.world)
    with np.errstate(all="ignore"):
        left, right = [_value(scope, side) for side in formula.args]
        if left is None or right is None:
            return False
        excess = np.abs(left - right) if formula.op == "eq" else left - right
        failing = excess > MARGIN * (1 + np.abs(left) + np.abs(right))
        members = [make("in", x, *x.args) for x in variables(make("tuple", formula, *scope.variables))]
        for hypothesis in (*scope.hypotheses, *scope.noted, *members):
            if not np.any(failing):
                return False
            # What is only noted and cannot be evaluated is most often a theorem, which every model meets.
            is_noted = hypothesis not in scope.hypotheses
            truth = samples.of(hypothesis) if is_noted else _value(scope.world.scope, make("and", hypothesis))
            if truth is not None:
                failing = failing & (np.abs(truth) > 0)
            elif not is_noted and not scope.world.without_sets(marks(formula)).isdisjoint(marks(hypothesis)):
                return False
        return bool(np.any(failing & samples.admitted))


def is_judged(scope: Scope, relation: Term) -> bool:
    """Whether the samples can tell a relation from its opposite, so that they may guide a search."""
    return refutes(scope, make("le", add(relation.args[1], ONE), relation.args[0]))


def _value(scope: Scope, term: Term) -> Values | None:
    """The sample space is too small to hold fresh draws, but a normal form may have averaged them out."""
    samples = scope.theory.bare.once(_samples, scope.world)
    value = samples.of(term)
    if value is None and scope.knows_laws and length(term) <= MAX_NORMALISED:
        return samples.of(as_term(scope.normal(term)))
    return value


def _samples(_: object, world: World) -> "_Samples":
    return _Samples(world)


class _Samples:
    def __init__(self, world: World) -> None:
        self.world = world
        self.admitted = np.ones(BATCH, dtype=bool)  # where no declared interval is empty and no value is huge
        self._known: dict[tuple[object, ...], Values] = {}  # by a term and the values of its bound variables
        self._members: dict[tuple[object, ...], Values] = {}
        self._operations = 0
        masses = self._random("mass").random((SIZE, BATCH)) ** 2
        self._masses = masses / masses.sum(0)
        self._definitions = dict(filter(None, map(_definition, world.assumptions.values())))

    def of(self, term: Term) -> Values | None:
        if (term,) not in self._known:
            self._operations = 0
            try:
                self._known[term,] = self._value(term, ())
            except (_Unknown, RecursionError):
                self._known[term,] = None
            self.world.work.spend(self._operations // OPERATIONS_PER_STEP)
        return self._known[term,]

    def _value(self, term: Term, env: Env) -> Values:
        if term.op == "bound":
            return env[term.value]
        used = [x for i, x in enumerate(env) if term.loose >> i & 1]
        if not all(isinstance(x, float) for x in used):
            return self._compute(term, env)
        key = (term, *used)
        if key not in self._known:
            self._known[key] = self._compute(term, env)
        if self._known[key] is None:
            raise _Unknown
        return self._known[key]

    def _compute(self, term: Term, env: Env) -> Values:
        self._operations += 1
        if self._operations > MAX_OPERATIONS:
            raise _Unknown
        match term:
            case Term("num", _, value) if abs(value) < 1e300:
                return np.float64(value)
            case Term("free", (domain,), serial):
                return self._member_of(domain, serial, domain)
            case Term("name", args, symbol):
                return self._indexed(symbol.name, (), [self._value(arg, env) for arg in args])
            case Term("mass", (outcome,)):
                return self._masses[np.asarray(self._value(outcome, env), int) % SIZE, np.arange(BATCH)]
            case Term("in", (value, domain)):
                return self._contains(domain, self._value(value, env), env) * 1.0
            case Term("sum" | "prod" | "argmin" | "argmax" | "each" as op, (domain, body)):
                return floats.over_entries(
                    op, [(x, there, self._value(body, (x, *env))) for x, there in self._elements(domain, env)]
                )
            case Term("mean" | "uncertainty" as op, (Term("each", (event, body)),)):
                outcomes = list(self._elements(event, env))
                masses = np.array([self._masses[int(w) % SIZE] * there for w, there in outcomes])
                values = np.array([self._value(body, (w, *env)) + np.zeros(BATCH) for w, _ in outcomes])
                masses = floats.divided(masses, masses.sum(0))
                if op == "uncertainty":
                    values = -floats.log((floats.equal(values[:, None], values) * masses).sum(1))
                return (masses * values).sum(0)
        if term.op not in floats.FUNCTIONS:
            raise _Unknown
        value = floats.FUNCTIONS[term.op](*[self._value(arg, env) for arg in term.args]) * 1.0
        if term.op in ("mul", "div", "pow", "exp", "add"):
            self.admitted = self.admitted & (np.abs(value) < MAX_VALUE)
        return value

    def _elements(self, domain: Term, env: Env) -> Iterator[tuple[Values, Values]]:
        """Each candidate member of a finite domain, and where it is one."""
        match domain:
            case Term("name" | "outcomes"):
                yield from ((np.float64(i), True) for i in range(SIZE))
            case Term("set", members):
                yield from ((self._value(member, env), True) for member in members)
            case Term("range", ends):
                first, last = (self._value(end, env) for end in ends)
                if not np.max(last) - np.min(first) < MAX_RANGE:
                    raise _Unknown
                for i in np.arange(np.min(first), np.max(last) + 1):
                    yield i, (first <= i) & (i <= last)
            case Term("filter", (wider, condition)):
                for x, there in self._elements(wider, env):
                    yield x, there & (self._value(condition, (x, *env)) != 0)
            case Term("image", (Term("each", (event, body)),)):
                earlier: list[tuple[Values, Values]] = []
                for outcome, there in self._elements(event, env):
                    x = self._value(body, (outcome, *env))
                    earlier.append(
                        (
                            x,
                            reduce(
                                np.logical_and, [~(floats.equal(x, y) & had) for y, had in earlier], there
                            ),
                        )
                    )
                yield from earlier
            case _:
                raise _Unknown

    def _contains(self, domain: Term, x: Values, env: Env) -> Values:
        if domain.op != "interval":
            return reduce(
                np.logical_or, [floats.equal(x, y) & there for y, there in self._elements(domain, env)], False
            )
        (low, high), (left, right) = self._ends(domain, env), domain.value
        return (x >= low if left == "[" else x > low) & (x <= high if right == "]" else x < high)

    def _ends(self, interval: Term, env: Env) -> list[Values]:
        infinite = {INFINITY: np.inf, neg(INFINITY): -np.inf}
        return [infinite.get(end) or self._value(end, env) for end in interval.args]

    def _indexed(self, name: str, settled: tuple[float, ...], indices: list[Values]) -> Values:
        """A family's member, at indices that may differ from model to model."""
        if not indices:
            if (name, *settled) not in self._members:
                self._members[name, *settled] = self._declared(name, settled)
            return self._members[name, *settled]
        index, *rest = indices
        if not np.ndim(index) and np.isfinite(index):
            return self._indexed(name, (*settled, float(index)), rest)
        levels = np.unique(index)
        self._operations += 3 * len(levels)
        if len(levels) > MAX_RANGE or not np.isfinite(levels).all():
            raise _Unknown
        members = [self._indexed(name, (*settled, float(level)), rest) for level in levels]
        return sum(x * (index == level) for x, level in zip(members, levels, strict=True))

    def _declared(self, name: str, indices: tuple[float, ...]) -> Values:
        family = self.world.families.get(name)
        if family is None or len(indices) != len(family.indices):
            raise _Unknown
        if name in self._definitions:
            value = self._value(self._definitions[name], tuple(map(np.float64, indices[::-1])))
            if family.domain and not family.domain.loose:
                self.admitted = self.admitted & self._contains(family.domain, value, ())
            return value
        if family.kind == "distribution" and self.world.context.declarations[name].outcomes == 1:
            outcomes = self._elements(family.indices[-1], indices[-2::-1])
            total = sum(self._weight(name, *indices[:-1], float(np.max(x))) * there for x, there in outcomes)
            return self._weight(name, *indices) / total
        if family.kind not in ("integer", "value", "random") or not family.domain:
            raise _Unknown
        domain = instantiate(family.domain, *[num(Fraction(index)) for index in indices])
        value = self._member_of(domain, name, indices, is_whole=family.kind == "integer")
        self.admitted = self.admitted & self._contains(domain, value, ())
        return value

    def _weight(self, *key: object) -> Values:
        weight = self._random(*key).random(BATCH)
        return (weight > 0.15) * weight**3

    def _member_of(self, domain: Term, *key: object, is_whole: bool = False) -> Values:
        """Often an end, zero or one, since that is where goals fail and where cases are split."""
        self._operations += 30
        random = self._random(*key)
        if domain.op != "interval":
            elements = self._elements(domain, ())
            return floats.over_entries("argmax", [(x, there, random.random(BATCH)) for x, there in elements])
        low, high = self._ends(domain, ())
        anchor = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high, 0))
        way = np.where(np.isfinite(low), 1, np.where(np.isfinite(high), -1, random.choice([-1, 1], BATCH)))
        if is_whole:
            return np.minimum(
                np.ceil(anchor) + way * (random.integers(0, SIZE + 1, BATCH) + (domain.value[0] == "(")), high
            )
        spread = anchor + way * np.exp(random.normal(0, 1.2, BATCH))
        value = np.where(
            np.isfinite(high - low), low + (high - low) * (0.01 + 0.98 * random.beta(0.6, 0.6, BATCH)), spread
        )
        special = np.choose(random.integers(0, 16, BATCH), [low, low, high, 0, 1, value], mode="clip")
        return np.where(np.isfinite(special) & self._contains(domain, special, ()), special, value)

    def _random(self, *key: object) -> np.random.Generator:
        self._operations += 10
        return np.random.default_rng(crc32(repr(key).encode()))


def _definition(assumption: Term, depth: int = 0) -> tuple[str, Term] | None:
    """A name and its value, from an equation for all its members, which no sample would meet by chance."""
    match assumption:
        case Term("prod", (_, body)):
            return _definition(body, depth + 1)
        case Term("and", (*_, last)):
            return _definition(last, depth)
        case Term("eq", (Term("name", indices, symbol), value)) if symbol.name not in marks(value):
            return (symbol.name, value) if indices == tuple(map(bound, reversed(range(depth)))) else None
    return None
