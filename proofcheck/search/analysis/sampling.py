"""Batches of models, simplest first. Every declared trait is met by construction."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from proofcheck.core.analysis.goals import Context, Declaration, Goal, Key, Model
from proofcheck.core.analysis.terms import Term, num, substitute, subterms
from proofcheck.core.analysis.unrolling import RIDGES, Unrollable, Unroller, ridge_entries
from proofcheck.models.analysis import Evaluator
from proofcheck.models.model import Array
from proofcheck.search.spaces.genome import MOST_GENES
from proofcheck.source import LimitError

Sizes = dict[Key, int]
Values = dict[Key, Array]
MAX_DIMENSION = 6


def unroller_at(context: Context, sizes: Sizes) -> Unroller:
    return Unroller(context, lambda key: [num(sizes[key])] if key in sizes else None)


def _at(declaration: Declaration, key: Key, term: Term) -> Term:
    return substitute(
        term, {each.var: num(index) for each, index in zip(declaration.over, key[1], strict=True)}
    )


def lengths_of(goal: Goal) -> set[str]:
    """The integers that the work of a model grows with, since they count members or products of matrices."""
    parts = goal.context.reach(goal.statement.terms)
    has_draws = any(part.op == "draw" for part in parts)
    written_out = [each for each in goal.context.declarations.values() if each.kind != "draw" or has_draws]
    overs = [over for each in written_out for over in (each.over, *(piece.over for piece in each.pieces))]
    ends = [end for over in overs for counter in over for end in counter[1:]]
    ends += [part.args[-1] for part in parts if part.op in ("sum", "power") and part.shape != (1, 1)]
    return {part.value for part in subterms(*ends) if part.op == "name"}


def draw_sizes(
    context: Context, rng: np.random.Generator, turn: int, is_costly: bool, lengths: set[str]
) -> Sizes:
    """The least in the first turn, and then further and further from them."""
    sizes: Sizes = {}
    declarations = context.declarations.values()
    dimensions = {size for each in declarations for size in each.shape}
    for declaration in (each for each in declarations if each.kind == "integer"):
        reach = min(1 + turn // 3, 2 if is_costly else MAX_DIMENSION - 1)
        if (
            declaration.name not in dimensions
            and turn % 4 == 3
            and not (is_costly and declaration.name in lengths)
        ):
            reach = turn if declaration.name in lengths else turn**2
        for key in unroller_at(context, sizes).members(declaration):
            evaluate = Evaluator(
                unroller_at(context, sizes), {k: np.full((1, 1, 1), float(v)) for k, v in sizes.items()}
            )
            low, high = (
                float(evaluate(_at(declaration, key, end)).flat[0])
                for end in (declaration.low, declaration.high)
            )
            if declaration.name in dimensions and not low >= 1:
                low = 0.5  # a size is at least 1, whatever else bounds it
            step = min(turn, reach) if turn < 3 else int(rng.integers(reach // 3, reach + 1))
            if np.isfinite(low):
                first = int(np.floor(low) + 1 if declaration.brackets[0] == "(" else np.ceil(low))
                sizes[key] = first + (
                    step if not first + step > high else int(rng.integers(max(1, int(high) - first + 1)))
                )
            else:
                sizes[key] = (
                    int(np.floor(high)) - step if np.isfinite(high) else step * int(rng.choice([1, 1, -1]))
                )
    return sizes


class Sampler:
    """Each row has a level: 0 and 1 are small integers, 2 is decimals, and 3 spans many scales."""

    def __init__(self, context: Context, sizes: Sizes, rng: np.random.Generator) -> None:
        self.context, self.sizes, self.rng, self.unroller = context, sizes, rng, unroller_at(context, sizes)
        declarations = [
            each for each in context.declarations.values() if each.kind in ("real", "masses", "smooth")
        ]
        self.members = [(each, key) for each in declarations for key in self.unroller.members(each)]
        if sum(self.unroller.count(each.shape) for each, _ in self.members) > MOST_GENES:
            raise LimitError(f"a model would have more than {MOST_GENES:,} free numbers")

    def _fixed(self) -> Values:
        return {key: np.full((1, 1, 1), float(size)) for key, size in self.sizes.items()}

    def _raw(self, levels: Array, *shape: int) -> Array:
        rng, size, level = self.rng, (len(levels), *shape), levels[:, None, None]
        small = rng.integers(-1, 3, size) * (rng.random(size) < rng.uniform(0.5, 1.4, (len(levels), 1, 1)))
        decimals = np.round(rng.normal(size=size) * rng.choice([0.3, 1, 1, 3], (len(levels), 1, 1)), 2)
        wide = rng.integers(-9, 10, size) * 10.0 ** rng.integers(
            *((-4, 5) if shape == (1, 1) else (-3, 2)), (len(levels), 1, 1)
        )
        halves = rng.integers(-6, 7, size) / 2
        return np.asarray(np.select([level == 0, level == 1, level == 2], [small, halves, decimals], wide))

    def _reflection(self, levels: Array, rows: int, columns: int = 0) -> Array:
        """A square one, or its corner of this shape."""
        columns = columns or rows
        v = self._raw(np.minimum(levels, 1), max(rows, columns), 1)
        outer = v[:, :rows] * v[:, :columns].swapaxes(1, 2)
        return np.asarray(np.eye(rows, columns) - 2 * outer / np.maximum((v * v).sum(1, keepdims=True), 1e-9))

    def _gram(self, levels: Array, size: int) -> Array:
        """Of every rank."""
        factor = self._raw(levels, size, size) * (
            np.arange(size) < self.rng.integers(1, 2 * size, (len(levels), 1, 1))
        )
        return np.asarray(factor @ factor.swapaxes(1, 2))

    def _member(self, declaration: Declaration, levels: Array) -> Array:
        rows, columns = map(self.unroller.size, declaration.shape)
        traits, count = declaration.traits, len(levels)
        if declaration.kind == "smooth":
            ridges = self._raw(np.minimum(levels, 2), len(RIDGES), ridge_entries(rows) // len(RIDGES))
            ridges[:, :, 0] *= self.rng.random((count, len(RIDGES))) < 0.5
            if side := ("convex" in traits) - ("concave" in traits):
                ridges[:, 1:, 0] = side * np.abs(ridges[:, 1:, 0])
                ridges[:, -1, 0] = 0
            return np.asarray(ridges.reshape(count, -1, 1))
        a = self._raw(levels, rows, columns)
        if "orthogonal" in traits:
            a = self._reflection(levels, rows)
            a = (
                a
                if declaration.is_symmetric
                else a @ self._reflection(levels, rows) @ self._reflection(levels, rows)
            )
        elif traits & {"definite", "semidefinite"}:
            a = self._gram(levels, rows)
        elif "symmetric" in traits:
            a = np.triu(a) + np.triu(a, 1).swapaxes(1, 2)
        if rows * columns > 1 and not traits & {"orthogonal", "definite", "diagonal"}:
            # Some are unit vectors, orthonormal columns or projections, which assumptions often ask for.
            special = self._reflection(levels, rows, columns)
            if declaration.is_symmetric:
                special = (np.eye(rows) + special * self.rng.choice([-1, 1], (count, 1, 1))) / 2
            a = np.where(self.rng.random((count, 1, 1)) < (0.2 if columns == 1 else 0.1), special, a)
        a = a * np.eye(rows) if "diagonal" in traits else a
        if traits & {"definite", "invertible"}:
            shift = np.where(levels < 2, 1.0, self.rng.choice([0.001, 0.01, 0.1, 1], count))[:, None, None]
            is_singular = np.linalg.matrix_rank(a, rtol=1e-7) < rows
            a = a + np.eye(rows) * is_singular[:, None, None] * shift * np.maximum(
                1, np.ceil(np.abs(a).max((1, 2), keepdims=True) / 100)
            )
        return a

    def _placed(self, declaration: Declaration, key: Key, raw: Array, values: Values, fresh: bool) -> Array:
        """Between its bounds, and sometimes on one that is closed."""
        evaluate = Evaluator(self.unroller, dict(values))
        low, high = (evaluate(_at(declaration, key, end)) for end in (declaration.low, declaration.high))
        if not fresh or (np.isinf(low).all() and np.isinf(high).all()):
            return np.asarray(np.clip(raw, low, high))
        size = np.abs(raw)
        size = np.where((size == 0) & (declaration.brackets == "()"), 0.5, size)
        if np.isinf(low).any() or np.isinf(high).any():
            return np.where(np.isinf(high), low + size, high - size)
        share = np.where(size < 1, size, 1 / (1 + size))
        return np.asarray(low + (high - low) * np.where(self.rng.random(raw.shape) < 0.5, share, 1 - share))

    def draw(self, count: int) -> Values:
        levels = np.sort(self.rng.choice(4, count, p=[0.3, 0.2, 0.3, 0.2]))
        values = self._fixed()
        for declaration, key in self.members:
            own = np.where((levels == 3) & (self.rng.random(count) < 0.4), 1, levels)
            values[key] = self._placed(declaration, key, self._member(declaration, own), values, True)
        return self._mended(values, levels)

    def nudged(self, best: Values, count: int) -> Values:
        """Around one model. A matrix is moved by a congruence, which keeps its definiteness."""
        values, rng = self._fixed(), self.rng
        step = 10 ** rng.uniform(-3, 0.3, (count, 1, 1))
        for declaration, key in self.members:
            a, traits = best[key], declaration.traits
            noise = rng.normal(size=(count, *a.shape[1:])) * step * (rng.random((count, 1, 1)) < 0.7)
            if "orthogonal" in traits:
                a = a + 0 * noise
            elif declaration.is_symmetric:
                move = (
                    np.eye(a.shape[1]) + (noise * np.eye(a.shape[1]) if "diagonal" in traits else noise) / 2
                )
                a = move @ a @ move.swapaxes(1, 2)
                a = (a + a.swapaxes(1, 2)) / 2
            else:
                is_relative = (rng.random((count, 1, 1)) < 0.5) | (declaration.kind == "smooth")
                a = np.where(is_relative, a * np.exp(noise), a + noise)
            values[key] = self._placed(declaration, key, a, values, False)
        return self._mended(values, None)

    def _mended(self, values: Values, levels: Array | None) -> Values:
        """Masses are scaled to add up to 1, and an assumption is solved for a name where that is plain."""
        for keys in self._laws():
            values |= {key: values[key] / sum(values[other] for other in keys) for key in keys}
        for statement in self.context.assumptions:
            if statement.relation == "=" or (statement.relation == "<=_psd" and levels is not None):
                with suppress(Unrollable):
                    for at in self.unroller.choices(statement.over):
                        lhs, rhs = substitute(statement.lhs, at), substitute(statement.rhs, at)
                        self._solve(values, lhs, rhs, levels if statement.relation != "=" else None)
        return values

    def _solve(self, values: Values, lhs: Term, rhs: Term, levels: Array | None) -> None:
        def evaluate(term: Term) -> Array:
            return Evaluator(self.unroller, dict(values))(term)

        for name, other, side in ((rhs, lhs, 1), (lhs, rhs, -1)):
            key = (name.value, tuple(map(self.unroller.integer, name.args))) if name.op == "name" else None
            if (
                key in values
                and key not in self.sizes
                and name not in subterms(other)
                and not np.isnan(evaluate(other)).all()
            ):
                gap = 0 if levels is None else side * self._gram(levels, values[key].shape[1])
                keep = np.arange(len(values[key]))[:, None, None] % 2 * (levels is not None)
                values[key] = np.where(keep, values[key], evaluate(other) + gap)
                return
        free = [
            key for d, key in self.members if d.kind == "real" and not d.traits and key[0] in (lhs - rhs).free
        ]
        if free and levels is None:
            key = free[self.rng.integers(len(free))]
            size = values[key][0].size
            steps = np.eye(size).reshape(size, *values[key].shape[1:])
            self._project(
                values, key, lhs - rhs, steps if lhs.shape != (1, 1) else self.rng.permutation(steps)[:1]
            )

    def _project(self, values: Values, key: Key, gap: Term, steps: Array) -> None:
        """Moves a name along some directions until `gap` is 0, which works if it is linear in them."""

        def at(value: Array) -> Array:
            found = Evaluator(self.unroller, {**values, key: value})(gap)
            return np.nan_to_num(found.reshape(len(found), -1, 1), posinf=0, neginf=0)

        before = values[key]
        start = at(before)
        slopes = np.concatenate([at(before + step) - start for step in steps], 2)
        moves = (np.linalg.pinv(slopes, 1e-9) @ start)[:, :, 0] * (np.abs(start).max(1) > 1e-12)
        values[key] = before - np.tensordot(moves, steps, 1)

    def _laws(self) -> Iterator[list[Key]]:
        groups: dict[Key, list[Key]] = {}
        for declaration, key in self.members:
            if declaration.kind == "masses":
                groups.setdefault((key[0], key[1][:-1]), []).append(key)
        return iter(groups.values())

    def row(self, values: Values, index: int) -> Values:
        return {key: values[key][index % len(values[key])][None] for _, key in self.members}

    def exact(self, row: Values, digits: int) -> Model:
        """An entry that is a plain fraction stays that fraction, and any other is rounded."""

        def rational(x: float) -> Fraction:
            near = Fraction(x).limit_denominator(10 ** min(digits + 1, 7))
            return near if abs(near - x) <= 1e-13 * max(abs(x), 1e-2) else Fraction(f"{x:.{digits}g}")

        values = {key: tuple(map(rational, array.ravel().tolist())) for key, array in row.items()}
        for keys in self._laws():
            last = max(keys, key=values.__getitem__)
            values[last] = (1 - sum((values[key][0] for key in keys if key != last), Fraction(0)),)
        return Model({**{key: (Fraction(size),) for key, size in self.sizes.items()}, **values})
