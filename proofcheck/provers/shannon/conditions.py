"""Which independence, Markov chain or functional dependence would make a linear goal follow.

Small linear models sort the candidates: each variable is constant, one of two fair bits, or their sum.
A candidate must rule out every such model that violates the goal, and is weaker the more models it keeps.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, permutations
from typing import Literal, NamedTuple

import numpy as np

from proofcheck.core.goals import Goal
from proofcheck.core.terms import TRUE, instantiate
from proofcheck.kernel.shannon import cases
from proofcheck.kernel.shannon.facts import Fact
from proofcheck.kernel.shannon.forms import Form, dependence, union
from proofcheck.kernel.shannon.problem import LinearProblem
from proofcheck.models.model import Array
from proofcheck.provers.shannon.columns import Columns, without_constants
from proofcheck.provers.shannon.cube import packed
from proofcheck.provers.shannon.masks import (
    atoms_of,
    bits,
    entropies,
    is_linear,
    lowest,
    magnitude,
    over_atoms,
    subsets,
    variables,
)
from proofcheck.provers.shannon.offers import Effort
from proofcheck.provers.shannon.program import Column
from proofcheck.provers.shannon.solver import Solver
from proofcheck.provers.shannon.writing import Writer

MAX_ATOMS = 6  # there are then 4096 models and about 2,500 candidates
MAX_PAIRED_ATOMS = 5  # there are then about 100,000 pairs
MAX_TRIES = 12  # candidates that are put to the prover


class Condition(NamedTuple):
    """Of groups of atoms: `independent` given a set, the first a `function` of it, or a `chain`."""

    kind: Literal["independent", "function", "chain"]
    groups: tuple[int, ...]
    given: int = 0

    def vanishing(self) -> list[tuple[tuple[int, ...], int]]:
        """The dependences that it sets to zero."""
        if self.kind == "chain":
            links = range(1, len(self.groups) - 1)
            return [((union(self.groups[:k]), union(self.groups[k + 1 :])), self.groups[k]) for k in links]
        return [(self.groups * 2 if self.kind == "function" else self.groups, self.given)]


def weakest_conditions(goal: Goal, problem: LinearProblem, count: int) -> tuple[str, ...]:
    offered = Columns(problem, problem.facts, problem.target)
    target = without_constants(problem.target)
    if offered.hopeless or not target or variables(target) & ~union(problem.reader.bits[TRUE].values()):
        return ()
    for chosen in reversed(offered.levels()):
        columns = offered.within(chosen)
        atoms = atoms_of(entropies([target, *(column.form for column in columns)]))
        if len(atoms) <= MAX_ATOMS:
            search = _Search(goal, problem, sorted(atoms), columns)
            return tuple(map(search.text, search.weakest(count)))
    return ()


class _Search:
    def __init__(
        self, goal: Goal, problem: LinearProblem, atoms: Sequence[int], columns: Sequence[Column]
    ) -> None:
        self.goal, self.problem, self.atoms = goal, problem, atoms
        # Entropies can be scaled down, so a fact with a positive constant rules nothing out.
        self.admitted = (1 << 4 ** len(atoms)) - 1
        for column in columns:
            if column.constant <= 0 and is_linear(column.form):
                values = self._values(column.form)
                self.admitted &= packed(values > 0 if column.strict or column.constant else values >= 0)

    def weakest(self, count: int) -> list[tuple[Condition, ...]]:
        """Conditions that are enough alone; failing those, in pairs."""
        problem, violating = self.problem, 0
        if is_linear(problem.target):
            values = self._values(problem.target)
            violating = self.admitted & packed(values != 0 if problem.sign == "=" else values < 0)
        candidates = _candidates(len(self.atoms))
        found = self._enough(
            [((each,), models) for each, models in candidates if not models & violating], count
        )
        if not found and violating and len(self.atoms) <= MAX_PAIRED_ATOMS:
            simple = [(each, models & self.admitted) for each, models in candidates if each.kind != "chain"]
            pairs = combinations([pair for pair in simple if violating & ~pair[1]], 2)
            found = self._enough([((a, b), m & n) for (a, m), (b, n) in pairs if not m & n & violating], 1)
        return found

    def text(self, conditions: Sequence[Condition]) -> str:
        writer, reader = Writer(self.goal, self.problem), self.problem.reader

        def listed(group: int) -> str:
            return ", ".join(each.text for each in writer.variables(self._mask(group)))

        def bracketed(group: int) -> str:
            return f"({listed(group)})" if len(writer.variables(self._mask(group))) > 1 else listed(group)

        def one(kind: str, groups: tuple[int, ...], given: int) -> str:
            if kind == "function":
                return f"H({listed(groups[0])} | {listed(given)}) = 0"
            if kind == "chain":
                return " -> ".join(map(bracketed, groups))
            # Arrows stand only as a whole assumption.
            if given and len(groups) == 2 and len(conditions) == 1:
                return one("chain", (groups[0], given, groups[1]), 0)
            return f"independent({', '.join(map(bracketed, groups))}{f' | {listed(given)}' if given else ''})"

        text = " and ".join(one(*each) for each in conditions)
        spans = [
            f"{writer.term(i).text} in {writer.term(reader.scope.domains[i]).text}" for i in reader.indices
        ]
        return f"{text} for {', '.join(spans)}" if spans else text

    def _enough(
        self, candidates: list[tuple[tuple[Condition, ...], int]], count: int
    ) -> list[tuple[Condition, ...]]:
        """The weakest that the prover finds enough, none of which implies another."""
        alive = self._alive() if candidates else []
        kept = [
            (each, models & self.admitted)
            for each, models in candidates
            if all(models & some for some in alive)
        ]
        accepted: dict[int, tuple[Condition, ...]] = {}
        rejected: set[int] = set()
        for conditions, models in sorted(kept, key=lambda pair: -pair[1].bit_count()):
            if len(accepted) == count or len(accepted) + len(rejected) == MAX_TRIES:
                break
            if models not in rejected and all(models & ~weaker for weaker in accepted):
                if self._is_enough(conditions):
                    accepted[models] = conditions
                else:
                    rejected.add(models)
        return list(accepted.values())

    def _alive(self) -> list[int]:
        """For each variable and each side, the models in which it is not zero: some of each must be kept."""
        reader, statement = self.problem.reader, self.goal.statement
        sides = [reader.form(instantiate(side, *reader.indices)) for side in (statement.lhs, statement.rhs)]
        forms: list[Form] = [{atom: 1} for atom in self.atoms]
        if all(sides):
            forms += sides
        nonzero = (self.admitted & packed(self._values(form) != 0) for form in forms)
        return [self.admitted, *filter(None, nonzero)]

    def _is_enough(self, conditions: Sequence[Condition]) -> bool:
        vanishing = (each for condition in conditions for each in condition.vanishing())
        forms = (dependence(list(map(self._mask, groups)), self._mask(given)) for groups, given in vanishing)
        assumed = tuple(Fact(form, "=", "assumption") for form in forms)
        solvers = (
            Solver(self.problem, target, assumed + facts, Effort())
            for target, facts in cases(self.problem, ())
        )
        return all(solver.greedy() is not None or solver.programmed() is not None for solver in solvers)

    def _mask(self, group: int) -> int:
        return union(atom for k, atom in enumerate(self.atoms) if group >> k & 1)

    def _values(self, form: Form) -> Array:
        """In each model, of the form's entropies."""
        weights = np.zeros(1 << len(self.atoms))
        size = magnitude(form)
        for row, weight in form.items():
            if mask := variables({row: 1}):
                weights[over_atoms(mask, self.atoms)] += weight / size
        values: Array = np.einsum("s,sm->m", weights, _ranks(len(self.atoms)))
        return values.round(12)


@cache
def _ranks(count: int) -> Array:
    """Each set's entropy in each model, in bits."""
    seen = np.zeros((1, 4**count), np.intp)  # which of the three non-constant variables a set holds
    for k in range(count):
        choice = (np.arange(4**count) >> 2 * k) & 3  # variable k's, in each model; 0 is the constant
        seen = np.concatenate([seen, seen | ((1 << choice) >> 1)])
    return np.minimum(np.bitwise_count(seen), 2).astype(float)


@cache
def _candidates(count: int) -> list[tuple[Condition, int]]:
    """The simplest first, each with the models in which it holds."""
    ranks, found = _ranks(count), []
    for condition in sorted(_conditions(count), key=lambda c: union([*c.groups, c.given]).bit_count()):
        total = np.zeros(4**count)
        for groups, given in condition.vanishing():
            total += sum(ranks[group | given] - ranks[given] for group in groups)
            total -= ranks[union(groups) | given] - ranks[given]
        found.append((condition, packed(total == 0)))
    return found


def _conditions(count: int) -> Iterator[Condition]:
    everything = (1 << count) - 1
    for given in subsets(everything):
        rest = everything ^ given
        for a in subsets(rest):
            for b in subsets(rest ^ a):
                if 0 < lowest(a) < lowest(b):  # each pair once
                    yield Condition("independent", (a, b), given)
            if a.bit_count() > 2:
                yield Condition("independent", tuple(bits(a)), given)
            if a and given:
                yield Condition("function", (a,), given)
    for length in range(4, count + 1):
        for links in permutations(bits(everything), length):
            if links[0] < links[-1]:  # a chain is the same backwards
                yield Condition("chain", links)
