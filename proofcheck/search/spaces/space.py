"""All the models of one shape, and the way from genes to them, over floats or exact numbers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from math import isfinite
from random import Random

import numpy as np
from flint import fmpq

from proofcheck.core.goals import Declaration
from proofcheck.core.terms import REALS, ZERO, interval
from proofcheck.models.evaluator import Evaluator, quietly
from proofcheck.models.exact import EXACT
from proofcheck.models.floats import FLOATS
from proofcheck.models.model import Array, Key, Model
from proofcheck.models.numbers import Numbers
from proofcheck.models.reals import Exact
from proofcheck.models.tables import MAX_WORK
from proofcheck.search.rationals import rational
from proofcheck.search.spaces.fields import Choice, Interval, extent, field, fields
from proofcheck.search.spaces.genome import Genome
from proofcheck.search.spaces.joints import Joint
from proofcheck.search.spaces.plan import Plan, Reader, UnmetError
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.spaces.shapes import Shape
from proofcheck.source import LimitError

LARGEST_SIZE = 10**12  # that is reported as tried: the digits of a larger one tell a reader nothing
HINGES = 3  # of a convex function: enough to bend it between any four points
_ANY = Interval(REALS, (), -np.inf, np.inf, whole=False, moving=False)
_NONNEGATIVE = replace(_ANY, domain=interval(ZERO, REALS.args[1], "[)"), low=0.0)


class Space:
    """Raises UnmetError if the sizes break an assumption, and LimitError if the models are too large."""

    def __init__(self, problem: Problem, shape: Shape, frame: Evaluator) -> None:
        """`frame` is for a model with nothing in it yet. It counts the work, even if this fails."""
        self.problem, self.shape = problem, shape
        self.fixed = frame.model  # the sizes, with any `value` that sizes something, as a plain number
        self._plan = Plan()
        self._integers: list[tuple[str, slice]] = []  # those that vary within a batch, and their genes
        self._frame = frame
        for name, size in zip(problem.sized, shape.sizes, strict=True):
            self._fix(problem.declarations[name], size)
        if not all(frame.holds(assumption).all() for assumption in problem.on_sizes):
            raise UnmetError
        free = [each for each in problem.declarations.values() if each.name not in problem.sized]
        late = [each for each in free if each.domain and problem.is_chancy(each.domain)]
        for declaration in free:
            if declaration not in late:
                self._add(declaration)
        Joint(problem, shape, frame, self._plan).add()
        for declaration in late:
            self._add(declaration)
        self.genome = Genome(self._plan.tables, problem.constants)
        # What Newton's method is to solve. Structure meets most independences, but no grid does.
        independences = [each for each in problem.constraints if each.relation == "independent"]
        overlapping = shape.form == "grid" and len({id(each.origin) for each in independences}) > 1
        self.equations = problem.equations + independences * bool(problem.equations or overlapping)
        self.exact_cost = 0.0  # a guess at the work of checking one model exactly, made from a batch's

    def evaluator(self, genes: Array, numbers: Numbers = FLOATS, limit: float = MAX_WORK) -> Evaluator:
        """For the problem's context, in the batch of models that these genes stand for."""
        return self.filled(self.blank(numbers, limit), genes)

    def blank(self, numbers: Numbers = FLOATS, limit: float = MAX_WORK) -> Evaluator:
        """One that knows only the sizes."""
        values = {key: numbers.constant(rational(x.item())) for key, x in self.fixed.values.items()}
        return Evaluator(self.problem.context, Model(dict(self.fixed.sizes), values), numbers, limit)

    def filled(self, evaluator: Evaluator, genes: Array) -> Evaluator:
        with quietly():
            for step in self._plan.steps:
                step(genes, evaluator)
        return evaluator

    def exact_evaluator(self, genes: Sequence[Exact]) -> Evaluator:
        column = np.empty((len(genes), 1), dtype=object)
        labels = self.genome.label.tolist()
        column[:, 0] = [int(x) if label else x for x, label in zip(genes, labels, strict=True)]  # type: ignore[arg-type]
        return self.evaluator(column, EXACT)

    def exact(self, genes: Sequence[Exact]) -> Model:
        """One exact model of the goal's own context."""
        evaluator = self.exact_evaluator(genes)
        declarations, sizes = self.problem.goal.context.declarations, dict(evaluator.model.sizes)
        values = {key: value for key, value in evaluator.model.values.items() if key[0] in declarations}
        for name, declaration in declarations.items():
            if name in self.problem.defined:
                for key in evaluator.members(declaration):
                    values[key] = evaluator.array(declaration.member, key[:0:-1])
                    if not isinstance(values[key][0], Exact):
                        raise UnmetError
            if declaration.kind == "integer" and name not in self.problem.sized:
                sizes.update({key: int(values.pop(key)[0]) for key in evaluator.members(declaration)})
        return Model(sizes, values, evaluator.model.blocks)

    def sizes(self, genes: Array, among: Array) -> dict[str, tuple[int, int]]:
        """The least and greatest of each size, among some of a batch."""
        found: dict[str, tuple[int, int]] = {}
        for key, size in self.fixed.sizes.items():
            name = f"|{key[0]}|" if key[0] in self.problem.sets else key[0]
            least, most = found.get(name, (size, size))
            found[name] = min(least, size), max(most, size)
        for name, rows in self._integers:
            least, most = int(genes[rows][:, among].min()), int(genes[rows][:, among].max())
            found[name] = max(least, min(-LARGEST_SIZE, most)), min(most, max(LARGEST_SIZE, least))
        return found

    def _fix(self, declaration: Declaration, size: int) -> None:
        keys, rng = self._frame.members(declaration), Random(self.shape.wiring)
        for key in keys:
            steps = size - 1 if key == keys[0] or self.shape.wiring % 2 == 0 else rng.randrange(size)
            if declaration.kind == "set":
                self.fixed.sizes[key] = max(self.problem.least[declaration.name], steps + 1)
                continue
            options = field(self.problem, self._frame, declaration, key[:0:-1])
            if isinstance(options, Choice):
                low, high = 0, len(options.elements) - 1
            else:
                low, high = replace(options, whole=True).table(()).bounds  # type: ignore[assignment]
                low = low if isfinite(options.low) else min(high - size, -1)
            if low > high:
                raise UnmetError
            position = int(low + steps % (high - low + 1))
            if declaration.kind == "integer":
                self.fixed.sizes[key] = position
            else:
                number = options.elements[position] if isinstance(options, Choice) else position
                self.fixed.values[key] = FLOATS.constant(number)

    def _add(self, declaration: Declaration) -> None:
        if declaration.kind == "value":
            for keys, options in fields(self.problem, self._frame, declaration):
                start = self._plan.size
                self._store(keys, self._plan.values(options, extent(keys)))
                if isinstance(options, Interval) and options.whole and not options.moving:
                    self._integers.append((declaration.name, slice(start, self._plan.size)))
        elif declaration.kind == "distribution":
            self._add_distributions(declaration)
        elif declaration.kind in ("convex", "concave"):
            for key in self._frame.members(declaration):
                self._add_function(declaration, key)

    def _add_distributions(self, declaration: Declaration) -> None:
        if not all(map(self.problem.is_fixed, declaration.indices)):
            raise LimitError(f"{declaration.name} is a law on a set that varies with the model")
        members = self._frame.members(declaration)
        laws = [list(law) for _, law in groupby(members, lambda key: key[: -declaration.outcomes])]
        for length, run in groupby(laws, len):
            keys = [key for law in run for key in law]
            self._store(keys, self._plan.laws(extent(keys), length))

    def _store(self, keys: list[Key], read: Reader) -> None:
        def fill(genes: Array, evaluator: Evaluator) -> None:
            rows = read(genes, evaluator).reshape(len(keys), -1)
            evaluator.model.values.update(zip(keys, rows, strict=True))

        self._plan.steps.append(fill)

    def _add_function(self, declaration: Declaration, key: Key) -> None:
        """A line, whose slope then rises by some amounts at some knots."""
        domain = field(self.problem, self._frame, declaration, key[:0:-1])
        line, rises = self._plan.values(_ANY, (2,)), self._plan.values(_NONNEGATIVE, (HINGES,))
        knots = self._plan.values(domain, (HINGES,))
        sign = 1 if declaration.kind == "convex" else -1

        def fill(genes: Array, evaluator: Evaluator) -> None:
            rise = sign * rises(genes, evaluator)
            changes = np.stack([rise, -rise * knots(genes, evaluator)], axis=1)
            evaluator.model.values[key] = np.concatenate([line(genes, evaluator)[None], changes]).cumsum(
                axis=0
            )

        self._plan.steps.append(fill)


def exactly(genes: Array) -> list[Exact]:
    """One model's genes as the fractions that they stand for."""
    return [fmpq(*rational(gene).as_integer_ratio()) for gene in genes.tolist()]
