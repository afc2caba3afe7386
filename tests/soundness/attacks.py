"""Everything that must hold of the checker, tried on one claim."""

import re
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from random import Random
from unittest.mock import patch

from proofcheck import notes
from proofcheck.checker import check_claim
from proofcheck.core.elaborate import elaborate
from proofcheck.core.statements import conclusion
from proofcheck.kernel import counterexample, storage
from proofcheck.kernel.grounds import Rejected
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.exact import EXACT
from proofcheck.models.reals import Undecided
from proofcheck.notation import parse_claim, parse_claims, to_latex, to_text
from proofcheck.notation.tree import Step
from proofcheck.options import Options
from proofcheck.results import Verdict
from proofcheck.search import meter
from proofcheck.source import InputError, LimitError, Source
from tests.soundness import bridge
from tests.soundness.arithmetic import ERROR, RELATIONS, OutOfReach, flaw, label
from tests.soundness.grammar import BOUND, DECLARATIONS
from tests.soundness.worlds import NotAModel, Sampled, Unmet, World

OPTIONS = Options(effort=0.5, cross_check=True, explain=False)
SEARCH_WORK = meter.DEFAULT_WORK // 100  # the effort goes to the provers
RENAMED_SHARE = 0.2  # of the claims, which are then checked twice
COMPARED_MODELS = 3  # on which the evaluator and the oracle, or two readings, must agree
HOSTILE_MODELS = 20  # in which the oracle tries to break a step that was proved
NAMES = sorted({*DECLARATIONS, *(name for pool in BOUND.values() for name in pool), "C", "f"})
# The new names sort the other way round.
RENAMED = {name: f"v{len(NAMES) - i:02}" for i, name in enumerate(NAMES)}
WORD = re.compile(r"\b[A-Za-z]+\b'?")


class Attack:
    """`faults` says what went wrong, and `tally` how often each check had something to judge."""

    def __init__(self, text):
        self.text, self.random = text, Random(text)
        self.faults, self.tally = [], Counter()

    def run(self):
        try:
            self.claim = _last_claim(self.text)
            meaning = elaborate(self.claim)
        except InputError:
            self.tally["ill-typed"] += 1
            return self
        self.tally["claims"] += 1
        self.premises = meaning.premises
        formulas = [*(step.formula for step in self.claim.steps), conclusion(self.claim.steps)]
        self.steps = list(zip(formulas, filter(None, (*meaning.steps, meaning.conclusion)), strict=False))
        self.round_trips()
        for _ in range(COMPARED_MODELS):
            with self._within_reach():
                self.compare_evaluators()
        self.verdicts()
        return self

    def expect(self, check, condition, detail=""):
        self.tally[check] += 1
        if not condition:
            self.faults.append(f"{check}: {detail}")

    def round_trips(self):
        printed = to_text(self.claim)
        uncited = replace(self.claim, steps=tuple(replace(step, cites=()) for step in self.claim.steps))
        self.expect("text round trip", _reread(printed) == uncited, printed)
        for step in self.claim.steps:
            with self._within_reach():
                self.through_latex(step.formula)

    def through_latex(self, formula):
        """The reader of notes may decline a formula, or respell it (e^x as exp(x)), but not misread it."""
        latex = to_latex(formula)
        bound = [f"let {each.name} = argmin(0 for {to_text(each)})" for each in self.claim.over]
        try:
            found = notes.parse_latex(latex, [*map(to_text, self.premises), *bound]).steps[0].formula
        except InputError:
            self.tally["LaTeX declined"] += 1
            return
        self.tally["LaTeX respelt"] += found != formula
        same = found == formula or self.mean_the_same(formula, found)
        self.expect("LaTeX round trip", same, f"{latex} gives {to_text(found)}")

    def mean_the_same(self, formula, other):
        try:
            elaborate(replace(self.claim, steps=(Step(other),)))
        except InputError:
            return False

        def values(world, each):
            if each.operator in RELATIONS:
                return each.operator, label(tuple(world.sides(each, self.claim.over)))
            return world.violates(each, self.claim.over)

        return all(values(world, formula) == values(world, other) for world in self.worlds(COMPARED_MODELS))

    def worlds(self, tries):
        for _ in range(tries):
            with self._within_reach(), suppress(NotAModel):
                yield World(self.premises, Sampled(self.random))

    def compare_evaluators(self):
        source = Sampled(self.random)
        try:
            world = World(self.premises, source)
        except Unmet:
            world = None
        except NotAModel:
            return
        model = bridge.to_model(source)
        for formula, goal in self.steps:
            try:
                points = counterexample.inspect(goal, model).points
            except Rejected as error:
                if isinstance(error.__cause__, Undecided | LimitError):
                    raise OutOfReach from error
                points = None
            self.expect(
                "same assumptions", (points is None) == (world is None), f"met: {bool(world)}; {source}"
            )
            if points is None or world is None:
                return
            if formula.operator in RELATIONS:
                found = {label(bridge.number(point[:2])) for point in points}
                sides = world.sides(formula, self.claim.over)
                expected = {tuple(ERROR if flaw(side) else label(side) for side in pair) for pair in sides}
                self.expect(
                    "same sides", found == expected, f"{found}, but the oracle has {expected}; {source}"
                )
            if any(point.violates(goal.statement.relation) for point in points):
                self.expect("same violations", world.violates(formula, self.claim.over), source)

    def verdicts(self):
        results = _results(self.claim)
        for (formula, goal), result in zip(self.steps, results, strict=True):
            self.tally[result.verdict.value] += 1
            if result.verdict == Verdict.REFUTED:
                with self._within_reach():
                    self.confirm(formula, goal, storage.decode(result.counterexample.model))
            if result.verdict == Verdict.PROVED:
                self.assail(formula)
        if any(result.verdict == Verdict.REFUTED for result in results):
            self.prove_the_false(results)
        if self.random.random() < RENAMED_SHARE:
            self.rename(results)

    def prove_the_false(self, results):
        """A quick counterexample would hide a wrong proof, so check again with a kernel that accepts none."""
        with patch.object(counterexample.Point, "violates", return_value=False):
            blind = _results(_last_claim(self.text), replace(OPTIONS, cross_check=False))
        for before, after in zip(results, blind, strict=True):
            if before.verdict == Verdict.REFUTED:
                self.expect("false is not proved", after.verdict != Verdict.PROVED, before.reading)

    def rename(self, results):
        renamed = _results(_last_claim(WORD.sub(lambda word: RENAMED.get(word[0], word[0]), self.text)))
        before, after = ([result.verdict.value for result in each] for each in (results, renamed))
        self.expect("renaming", before == after, f"{before} became {after}")

    def confirm(self, formula, goal, model):
        source = bridge.to_source(model, Evaluator(goal.context, model, EXACT))
        try:
            holds = World(self.premises, source).violates(formula, self.claim.over)
        except NotAModel:
            holds = False
        self.expect("counterexample holds", holds, source)

    def assail(self, formula):
        for world in self.worlds(HOSTILE_MODELS):
            with self._within_reach():
                violated = world.violates(formula, self.claim.over)
                self.expect("proof holds", not violated, f"{to_text(formula)}; {world.source}")

    @contextmanager
    def _within_reach(self):
        try:
            yield
        except (OutOfReach, Undecided, LimitError):
            self.tally["out of reach"] += 1


def _last_claim(text):
    parsed = parse_claims(Source("random.claims", text))
    if parsed.errors:
        raise parsed.errors[0]
    return parsed.claims[-1]


def _results(claim, options=OPTIONS):
    """With the cross-check, the checker raises if it both proves and refutes a step."""
    with patch.object(meter, "DEFAULT_WORK", SEARCH_WORK):
        result = check_claim(claim, options)
    return [*result.steps, *filter(None, [result.conclusion])]


def _reread(text):
    with suppress(InputError):
        return parse_claim(text)
