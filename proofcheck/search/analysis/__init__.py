"""Looks for a counterexample with matrices, calculus or named laws: small sizes and plain numbers first."""

from contextlib import suppress
from time import perf_counter

import numpy as np

from proofcheck.core.analysis.goals import Goal, Model
from proofcheck.core.analysis.unrolling import Unrollable
from proofcheck.kernel.analysis import Refutation, inspect, refute
from proofcheck.kernel.analysis.polynomials import Undefined, Unknown
from proofcheck.kernel.analysis.scope import Adviser
from proofcheck.kernel.analysis.signs import ALLOWED
from proofcheck.kernel.grounds import Rejected
from proofcheck.options import Options
from proofcheck.search.analysis.sampling import Sampler, Sizes, Values, draw_sizes, lengths_of
from proofcheck.search.analysis.scoring import ROUNDING, Scorer, needs_unrolling, with_closed_means
from proofcheck.source import LimitError

TURNS, GLANCE = 20, 3  # each draws some sizes, a batch, and climbs from the best of it
BATCH, ROUGH_BATCH = 500, 40  # the second where there are quadratures
CLIMBS = 6
EXACT_CHECKS = 40  # by the kernel
GLARING = 0.01  # a gap that no quadrature's error explains


class Search:
    def __init__(self, goal: Goal, options: Options, adviser: Adviser) -> None:
        self.goal, self.options, self.adviser = goal, options, adviser
        self.refutation: Refutation | None = None
        self.admitted: Model | None = None  # by the kernel
        self.models = 0
        self.sizes: dict[str, tuple[int, int]] = {}
        self.obstacle = ""  # what kept the kernel from judging a model
        self.is_doubtful = False  # whether that model seemed to be a counterexample
        self._rng, self._turn = np.random.default_rng(options.seed), 0
        self._scorers: dict[tuple[object, ...], Scorer] = {}
        self._checks, self._seen = EXACT_CHECKS * max(options.effort, 1), list[Model]()
        self._closed = with_closed_means(goal, adviser)
        self._is_costly = needs_unrolling(self._closed)
        self._lengths = lengths_of(self._closed)
        self._deadline = perf_counter() + options.budget if options.budget else None

    def glance(self) -> None:
        self._run(GLANCE)

    def finish(self) -> None:
        self._run(max(GLANCE, round(TURNS * self.options.effort)))
        while self._deadline and perf_counter() < self._deadline and not self.refutation:
            self._run(self._turn + 1)

    def _run(self, turns: int) -> None:
        while self._turn < turns and not self.refutation:
            if self._deadline and self._turn and perf_counter() > self._deadline:
                return
            try:
                with np.errstate(all="ignore"):
                    self._explore(
                        draw_sizes(
                            self.goal.context, self._rng, self._turn % TURNS, self._is_costly, self._lengths
                        )
                    )
            except (Unrollable, LimitError, RecursionError) as error:
                self.obstacle = self.obstacle or str(error)
            self._turn += 1

    def _explore(self, sizes: Sizes) -> None:
        if (key := tuple(sizes.items())) not in self._scorers:
            self._scorers[key] = Scorer(
                self._closed, Sampler(self.goal.context, sizes, self._rng), self.adviser
            )
        elif not self._scorers[key].sampler.members:
            return
        scorer = self._scorers[key]
        sampler, is_strict = scorer.sampler, self.goal.statement.relation in ("<", ">", "!=")
        count = 1 if not sampler.members else ROUGH_BATCH if scorer.is_rough else BATCH
        bar = -ROUNDING if is_strict else 1e-6 if scorer.is_rough else ROUNDING
        values, best, highest = sampler.draw(count), None, -np.inf
        for climb in range(1 + (CLIMBS if count == BATCH else count > 1)):
            met, gaps = scorer.scores(values, count)
            self._count(sizes, int(np.isfinite(gaps).sum()))
            defined, failing = np.flatnonzero(np.isfinite(gaps)), np.flatnonzero(gaps > bar)
            rows = [
                *self._simplest(
                    sampler,
                    values,
                    failing[gaps[failing] > gaps[failing].max() * 1e-3 - ROUNDING]
                    if len(failing)
                    else failing,
                )
            ]
            rows += [int(np.nanargmax(gaps))] if rows and not is_strict else []
            if not climb and (not self.admitted or (scorer.is_rough and self._turn < 2 * GLANCE)):
                unsettled = np.flatnonzero(met & np.isnan(gaps)) if self._is_costly else failing[:0]
                rows += [*self._simplest(sampler, values, defined), *unsettled[:: len(unsettled) // 2 + 1]]
            for row in dict.fromkeys(rows):
                if self._judge(sampler, sampler.row(values, row), gaps[row] > bar, gaps[row], not climb):
                    return
            if len(defined) and np.nanmax(gaps) > highest:
                highest, best = np.nanmax(gaps), sampler.row(values, int(np.nanargmax(gaps)))
            if best is None or (self.goal.statement.relation == "=" and climb):
                return
            values = sampler.nudged(best, count)

    @staticmethod
    def _simplest(sampler: Sampler, values: Values, rows: np.ndarray) -> list[int]:
        cost = np.zeros(len(rows))
        for _, key in sampler.members:
            a = values[key][rows % len(values[key])]
            cost += (np.log1p(np.abs(a)) + 0.1 * (a < 0) + (a % 1 != 0) + 2 * (4 * a % 1 != 0)).sum((1, 2))
        return [int(row) for row in rows[np.argsort(cost, kind="stable")[:2]]]

    def _count(self, sizes: Sizes, models: int) -> None:
        self.models += models
        for (name, indices), size in sizes.items() if models else ():
            if not indices:
                low, high = self.sizes.get(name, (size, size))
                self.sizes[name] = min(low, size), max(high, size)

    def _judge(self, sampler: Sampler, row: Values, seems_false: bool, gap: float, is_plain: bool) -> bool:
        """Rounding may lose a counterexample, so more digits are tried."""
        for digits in (2, 4, 12) if seems_false else (4,):
            model = sampler.exact(row, digits)
            if model in self._seen or self._checks <= (
                0 if gap > GLARING or not self.admitted else EXACT_CHECKS / 2
            ):
                continue
            self._seen.append(model)
            self._checks -= 1
            with suppress(Rejected):
                try:
                    self.refutation = refute(self.goal, model, self.adviser)
                except Unknown as error:
                    if not isinstance(error, Undefined):
                        self.obstacle = str(error)
                        self.is_doubtful |= bool(gap > GLARING and is_plain and digits == 2)
                    return False
                self.admitted, self.models = self.admitted or model, max(self.models, 1)
                if not self.refutation and gap > GLARING and is_plain and digits == 2:
                    allowed = ALLOWED[self.goal.statement.relation]
                    if any(not point.signs <= allowed for point in inspect(self.goal, model, self.adviser)):
                        self.is_doubtful, self.obstacle = (
                            True,
                            "its sides could not be bounded closely enough",
                        )
                if self.refutation:
                    return True
        return False
