"""Which independence, Markov chain or functional dependence would make a linear goal follow.

Small linear models sort the candidates: each variable is constant, one of two fair bits, or their sum.
A candidate must rule out every such model that violates the goal, and is weaker the more models it keeps.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from proofcheck.core.goals import Goal
from proofcheck.core.terms import TRUE, instantiate
from proofcheck.kernel.shannon import cases
from proofcheck.kernel.shannon.facts import Fact
from proofcheck.kernel.shannon.forms import Form, dependence, union
from proofcheck.kernel.shannon.problem import Problem
from proofcheck.provers.shannon.columns import Columns, without_constants
from proofcheck.provers.shannon.cube import Cube
from proofcheck.provers.shannon.masks import bits, subsets, variables
from proofcheck.provers.shannon.offers import Effort
from proofcheck.provers.shannon.program import Column
from proofcheck.provers.shannon.solver import Solver
from proofcheck.provers.shannon.writing import Writer

MAX_ATOMS = 6  # there are then 4096 models and about 2,500 candidates
MAX_TRIES = 12  # candidates that are put to the prover


class Condition(NamedTuple):
    """Of groups of atoms: `independent` given a set, the first a `function` of it, or a `chain`."""

    kind: str
    groups: tuple[int, ...]
    given: int = 0

    def vanishing(self) -> list[tuple[tuple[int, ...], int]]:
        """The dependences that it sets to zero."""
        if self.kind == "chain":
            links = range(1, len(self.groups) - 1)
            return [((union(self.groups[:k]), union(self.groups[k + 1 :])), self.groups[k]) for k in links]
        return [(self.groups * 2 if self.kind == "function" else self.groups, self.given)]


def weakest_conditions(goal: Goal, problem: Problem, count: int) -> tuple[str, ...]:
    offered = Columns(problem, problem.facts, problem.target)
    target = without_constants(problem.target)
    if offered.hopeless or not target or variables(target) & ~union(problem.reader.bits[TRUE].values()):
        return ()
    for chosen in reversed(offered.levels()):
        columns = offered.within(chosen)
        forms = [target, *(column.form for column in columns)]
        atoms = Cube({row for form in forms for row in form if isinstance(row, int)}).atoms
        if len(atoms) <= MAX_ATOMS:
            search = _Search(goal, problem, sorted(atoms), columns)
            return tuple(map(search.text, search.weakest(count)))
    return ()


class _Search:
    def __init__(self, goal: Goal, problem: Problem, atoms: Sequence[int], columns: Sequence[Column]) -> None:
        self.goal, self.problem, self.atoms = goal, problem, atoms
        # Entropies can be scaled down, so a fact with a positive constant rules nothing out.
        self.admitted = (1 << 4 ** len(atoms)) - 1
        for column in columns:
            if column.constant <= 0 and all(isinstance(row, int) for row in column.form):
                values = self._values(column.form)
                self.admitted &= _packed(values > 0 if column.strict or column.constant else values >= 0)

    def weakest(self, count: int) -> Iterator[Condition]:
        problem, violating = self.problem, 0
        if all(isinstance(row, int) for row in problem.target):
            values = self._values(problem.target)
            violating = self.admitted & _packed(values != 0 if problem.sign == "=" else values < 0)
        alive = self._alive()
        kept = (
            (each, models & self.admitted)
            for each, models in _candidates(len(self.atoms))
            if not models & violating
        )
        candidates = [(each, models) for each, models in kept if all(models & some for some in alive)]
        candidates.sort(key=lambda pair: -pair[1].bit_count())
        accepted: list[int] = []
        rejected: list[int] = []
        for condition, models in candidates:
            if len(accepted) == count or len(accepted) + len(rejected) == MAX_TRIES:
                return
            if models not in rejected and all(models & ~weaker for weaker in accepted):
                if self._is_enough(condition):
                    accepted.append(models)
                    yield condition
                else:
                    rejected.append(models)

    def text(self, condition: Condition) -> str:
        writer = Writer(self.goal, self.problem)

        def listed(group: int) -> str:
            return ", ".join(each.text for each in writer.variables(self._mask(group)))

        def bracketed(group: int) -> str:
            return f"({listed(group)})" if len(writer.variables(self._mask(group))) > 1 else listed(group)

        kind, groups, given = condition
        if kind == "function":
            text = f"H({listed(groups[0])} | {listed(given)}) = 0"
        elif kind == "chain" or (given and len(groups) == 2):
            text = " -> ".join(map(bracketed, groups if kind == "chain" else (groups[0], given, groups[1])))
        else:
            text = f"independent({', '.join(map(bracketed, groups))}{f' | {listed(given)}' if given else ''})"
        reader = self.problem.reader
        spans = (
            f"{writer.term(i).text} in {writer.term(reader.scope.domains[i]).text}" for i in reader.indices
        )
        return f"{text} for {', '.join(spans)}" if reader.indices else text

    def _alive(self) -> list[int]:
        """For each variable and each side, the models in which it is not zero: some of each must be kept."""
        reader, statement = self.problem.reader, self.goal.statement
        sides = [reader.form(instantiate(side, *reader.indices)) for side in (statement.lhs, statement.rhs)]
        forms: list[Form] = [{atom: 1} for atom in self.atoms]
        if all(sides):
            forms += sides
        nonzero = (self.admitted & _packed(self._values(form) != 0) for form in forms)
        return [self.admitted, *filter(None, nonzero)]

    def _is_enough(self, condition: Condition) -> bool:
        forms = (
            dependence(list(map(self._mask, groups)), self._mask(given))
            for groups, given in condition.vanishing()
        )
        assumed = tuple(Fact(form, "=", "assumption") for form in forms)
        solvers = (
            Solver(self.problem, target, assumed + facts, Effort())
            for target, facts in cases(self.problem, ())
        )
        return all(solver.greedy() is not None or solver.programmed() is not None for solver in solvers)

    def _mask(self, group: int) -> int:
        return union(atom for k, atom in enumerate(self.atoms) if group >> k & 1)

    def _values(self, form: Form) -> "np.ndarray":
        """In each model, of the form's entropies."""
        weights = np.zeros(1 << len(self.atoms))
        size = max(map(abs, form.values()), default=1)
        for row, weight in form.items():
            if mask := variables({row: 1}):
                weights[sum([1 << k for k, atom in enumerate(self.atoms) if atom & mask])] += weight / size
        return np.round(weights @ _ranks(len(self.atoms)), 12)


def _packed(flags: "np.ndarray") -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


@cache
def _ranks(count: int) -> "np.ndarray":
    """Each set's entropy in each model, in bits."""
    seen = np.zeros((1, 4**count), np.intp)  # which of the three non-constant variables a set holds
    for k in range(count):
        seen = np.concatenate([seen, seen | (1 << (np.arange(4**count) >> 2 * k & 3)) >> 1])
    return np.minimum(np.bitwise_count(seen), 2).astype(float)


@cache
def _candidates(count: int) -> list[tuple[Condition, int]]:
    """The simplest first, each with the models in which it holds."""
    ranks, found = _ranks(count), []
    for condition in sorted(_conditions(count), key=lambda c: union([*c.groups, c.given]).bit_count()):
        forms = (dependence(*each).items() for each in condition.vanishing())
        found.append((condition, _packed(sum(w * ranks[row] for form in forms for row, w in form) == 0)))
    return found


def _conditions(count: int) -> Iterator[Condition]:
    everything = (1 << count) - 1
    for given in subsets(everything):
        rest = everything ^ given
        for a in subsets(rest):
            yield from (
                Condition("independent", (a, b), given) for b in subsets(rest ^ a) if 0 < a & -a < b & -b
            )
            if a.bit_count() > 2:
                yield Condition("independent", tuple(bits(a)), given)
            if a and given:
                yield Condition("function", (a,), given)
    for length in range(4, count + 1):
        yield from (
            Condition("chain", links)
            for links in permutations(bits(everything), length)
            if links[0] < links[-1]
        )
