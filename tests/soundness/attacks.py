"""Everything that must hold of the checker, tried on one claim."""

import re
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from proofcheck import checker
from proofcheck.core.elaborate import elaborate
from proofcheck.core.statements import conclusion
from proofcheck.core.terms import subterms
from proofcheck.decision import UNLABELLED, Hints, decide
from proofcheck.kernel import counterexample, storage
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.semantics import Semantics
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.exact import EXACT
from proofcheck.models.extended import Special
from proofcheck.models.reals import Undecided
from proofcheck.notation import parse_claim, parse_claims, to_latex, to_text
from proofcheck.notes.single import parse_latex
from proofcheck.options import Options
from proofcheck.provers.derivation import prover
from proofcheck.results import Verdict
from proofcheck.search import Findings, Search, engine
from proofcheck.search.spaces import shapes
from proofcheck.search.spaces.shapes import smallest
from proofcheck.source import InputError, LimitError, Source
from tests.soundness import bridge
from tests.soundness.arithmetic import ERROR, RELATIONS, OutOfReach, flaw, label
from tests.soundness.grammar import BOUND, DECLARATIONS
from tests.soundness.worlds import NotAModel, Sampled, Unmet, World


class Depth(NamedTuple):
    """How hard one claim is attacked."""

    name: str
    proving: float  # the provers' effort
    searching: float  # the search's, before the provers have their turn
    doubting: float  # the search's, against a step that was proved
    hostile: int  # models in which the oracle tries to break a step that was proved
    compared: int = 0  # models on which the evaluator and the oracle must agree


QUICK = Depth("quick", proving=0.025, searching=0.001, doubting=0.015, hostile=3)
CAREFUL = Depth("careful", proving=0.08, searching=0.001, doubting=0.015, hostile=6, compared=2)
# Only this depth leaves the provers and the search as users have them, and checks again under other names.
THOROUGH = Depth("thorough", proving=1, searching=0.1, doubting=0.15, hostile=20, compared=3)
DEPTHS = {QUICK: 92.7, CAREFUL: 7, THOROUGH: 0.3}  # in percent

MEANINGFUL_TRIES = 4  # at a model of the assumptions in which the first step is defined
VACUOUS_SHARE = 0.15  # of the claims with no such model, which are attacked all the same
NAMES = sorted({*DECLARATIONS, *(name for pool in BOUND.values() for name in pool), "C", "f"})
# The new names sort the other way round.
RENAMED = {name: f"v{len(NAMES) - i:02}" for i, name in enumerate(NAMES)}
WORD = re.compile(r"\b[A-Za-z]+\b'?")


class Attack:
    """`faults` says what went wrong, and `tally` how often each check had something to judge."""

    def __init__(self, text, depth=None):
        self.text, self.random = text, Random(text)
        self.depth = depth or self.random.choices(list(DEPTHS), DEPTHS.values())[0]
        self.faults, self.tally = [], Counter()

    def run(self):
        try:
            self.claim = _last_claim(self.text)
            meaning = elaborate(self.claim)
        except InputError:
            self.tally["ill-typed"] += 1
            return self
        self.premises, self.context = meaning.premises, meaning.context
        if self.depth is not THOROUGH and self.random.random() > VACUOUS_SHARE and self.seems_vacuous():
            self.tally["vacuous"] += 1
            return self
        self.tally.update(["claims", self.depth.name])
        formulas = [*(step.formula for step in self.claim.steps), conclusion(self.claim.steps)]
        self.steps = list(zip(formulas, filter(None, (*meaning.steps, meaning.conclusion)), strict=False))
        self.round_trips()
        for _ in range(self.depth.compared):
            with self._within_reach():
                self.compare_evaluators()
        self.verdicts()
        return self

    def seems_vacuous(self):
        first = self.claim.steps[0].formula
        for world in self.worlds(MEANINGFUL_TRIES):
            with self._within_reach():
                cases = world.each(self.claim.over, {})
                if any(not flaw(truth) for case in cases for truth in world.truths(first, case)):
                    return False
        return True

    def expect(self, check, condition, detail=""):
        self.tally[check] += 1
        if not condition:
            self.faults.append(f"{check}: {detail}")

    def round_trips(self):
        printed = to_text(self.claim)
        uncited = tuple(replace(step, cites=()) for step in self.claim.steps)
        alone = replace(self.claim, steps=uncited, using=None)
        self.expect("text round trip", _reread(printed) == alone, printed)
        bound = [f"let {each.name} = argmin(0 for {to_text(each)})" for each in self.claim.over]
        declared = [*map(to_text, self.premises), *bound]
        for formula, goal in self.steps[: len(self.claim.steps)]:
            latex = to_latex(formula)
            found = _reread_latex(latex, declared)
            if found != formula and _has_constant_entropy(goal):
                self.tally["LaTeX ambiguous"] += 1
            else:
                self.expect("LaTeX round trip", found == formula, f"{latex} gives {found and to_text(found)}")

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
        model = bridge.to_model(source, self.context)
        for formula, goal in self.steps:
            batched = _points(goal, model, counterexample.Batched)
            self.compare(formula, goal, batched, world, source)
            with self._within_reach():
                enumerated = _points(goal, model, Semantics)
                self.compare(formula, goal, enumerated, world, source)
                self.expect("evaluators agree", _sides(enumerated) == _sides(batched), source)

    def compare(self, formula, goal, points, world, source):
        self.expect("same assumptions", (points is None) == (world is None), f"met: {bool(world)}; {source}")
        if points is not None and world is not None:
            if formula.operator in RELATIONS and "index" not in goal.statement.labels:
                found = {label(bridge.number(point[:2])) for point in points}
                sides = world.sides(formula, self.claim.over)
                expected = {tuple(ERROR if flaw(side) else label(side) for side in pair) for pair in sides}
                self.expect(
                    "same sides", found == expected, f"{found}, but the oracle has {expected}; {source}"
                )
            if any(point.violates(goal.statement.relation) for point in points):
                self.expect("same violations", world.violates(formula, self.claim.over), source)

    def verdicts(self):
        results = self.results(self.claim)
        for (formula, goal), result in zip(self.steps, results, strict=True):
            self.tally[result.verdict.value] += 1
            if result.verdict == Verdict.REFUTED:
                with self._within_reach():
                    self.confirm(formula, goal, storage.decode(result.counterexample.model))
            if result.verdict == Verdict.PROVED:
                self.assail(formula)
        if self.depth is THOROUGH:
            self.rename(results)

    def results(self, claim):
        with ExitStack() as patches:
            patches.enter_context(patch.object(checker, "decide", self.decide_both_ways))
            if self.depth is not THOROUGH:
                patches.enter_context(patch.object(engine, "ADMITTING", 0))
                patches.enter_context(patch.object(shapes, "smallest", self.shuffled_shapes))
                # The prover gives up on a goal that its own samples refute, which shields the kernel.
                patches.enter_context(patch.object(prover, "is_hopeless", lambda *_: False))
            result = checker.check_claim(claim, Options(effort=self.depth.proving, explain=False))
        return [*result.steps, *filter(None, [result.conclusion])]

    def decide_both_ways(self, goal, options, label=UNLABELLED, hints=Hints, *_):
        """The checker stops at its first answer, which would hide a wrong one of the other kind."""
        decision = decide(goal, options, label, hints, self.depth.searching / options.effort)
        if decision.theorem:
            findings = Search(goal, replace(options, seed=1, effort=self.depth.doubting)).finish()
            self.expect("proved is not refuted", not findings.refutation, label.text)
        if decision.refutation:
            with patch("proofcheck.search.Search", lambda *_: _Blind(decision.refutation.model)):
                theorem = decide(goal, options, label, hints).theorem
            self.expect("refuted is not proved", not theorem, label.text)
        return decision

    def shuffled_shapes(self, problem):
        """A short search would otherwise meet only sets of one member."""
        found = smallest(problem)
        return self.random.sample(found, len(found))

    def rename(self, results):
        renamed = self.results(_last_claim(WORD.sub(lambda word: RENAMED.get(word[0], word[0]), self.text)))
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
        for world in self.worlds(self.depth.hostile):
            with self._within_reach():
                violated = world.violates(formula, self.claim.over)
                self.expect("proof holds", not violated, f"{to_text(formula)}; {world.source}")

    @contextmanager
    def _within_reach(self):
        try:
            yield
        except (OutOfReach, Undecided, LimitError):
            self.tally["out of reach"] += 1


def _points(goal, model, evaluator):
    with suppress(Rejected):
        return counterexample.evaluate(goal, model, evaluator(goal.context, model))


def _sides(points):
    """Unlike the oracle's, these tell the two kinds of undefined value apart."""
    return points and {
        tuple(side if isinstance(side, Special) else label(bridge.number(side)) for side in point[:2])
        for point in points
    }


def _last_claim(text):
    parsed = parse_claims(Source("random.claims", text))
    if parsed.errors:
        raise parsed.errors[0]
    return parsed.claims[-1]


class _Blind(NamedTuple):
    """A search that finds a model, and overlooks that it is a counterexample."""

    model: object

    def glance(self):
        return Findings(admitted=self.model)

    finish = glance


def _reread(text):
    with suppress(InputError):
        return parse_claim(text)


def _reread_latex(latex, declared):
    with suppress(InputError):
        return parse_latex(latex, declared).steps[0].formula


def _has_constant_entropy(goal):
    """In LaTeX, H(x, y) of numbers that are not random is the entropy of those masses."""
    parts = subterms(goal.statement.lhs, goal.statement.rhs)
    return any(part.op == "entropy" and not part.args[0].random for part in parts)
