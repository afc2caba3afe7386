"""The kernel beside an independent reading, on seeded models: of random claims, and of the tables' rows."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.core.terms import make
from proofcheck.kernel.derivation import signs
from proofcheck.kernel.derivation.polynomials import as_term, atoms
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claims
from proofcheck.options import Options
from proofcheck.provers.derivation.conditions import seeking
from proofcheck.search import Search
from proofcheck.source import InputError, Source
from tests.kernel.derivation.rows import ACCEPTED, ROWS, claim_of, goal_of
from tests.kernel.derivation.total_logic import Interpretation, innermost, models_of
from tests.soundness import worlds
from tests.soundness.arithmetic import OutOfReach, order
from tests.soundness.generator import random_file

SEEDS = range(100)
SEARCH = Options(effort=0.1, explain=False)
TRIES = 60  # models, to find one in which a row fails
MODELS = 3
TERMS = 25  # of those that were brought to normal form, in each scope and model


def theories_within(scope, formula):
    """The theories in which the parts of a formula are judged."""
    scope, formula = innermost(scope, formula)
    for each in scope, scope.lawful():
        each.holds(formula)
        yield each.theory
        yield each.theory.parent


def faults_in(text, tally):
    random, claim = Random(text), parse_claims(Source("random.claims", text)).claims[-1]
    meaning = elaborate(claim)
    goal = meaning.steps[0]
    world = seeking(goal.context, 20_000)
    asked, granted = world.translation.goal(goal.statement), world.translation.theorem(goal.statement)
    theories = [world.declared.theory, world.declared.lawful().theory, *theories_within(world.scope, asked)]
    world.work.limit *= 5
    for _ in range(MODELS):
        with suppress(OutOfReach, worlds.NotAModel):
            oracle = worlds.World(meaning.premises, worlds.Sampled(random))
            model = Interpretation(goal.context, oracle)
            for theory in dict.fromkeys(theories):
                yield from _faults_of(theory, model, random, tally)
            granted_facts = (*world.scope.hypotheses, *world.recursions)
            yield from (f"hypothesis {h}" for h in granted_facts if model.value(h) == 0)
            is_false = oracle.violates(claim.steps[0].formula, claim.over)
            tally["false" if is_false else "true"] += 1
            if model.value(asked) != 0 if is_false else model.value(granted) == 0:
                yield f"translation of a {not is_false} step in {oracle.source}"


def _faults_of(theory, model, random, tally):
    found = list(theory._expanded.items())
    for term, poly in random.sample(found, min(TERMS, len(found))):
        with suppress(OutOfReach):
            everything = make("tuple", term, as_term(poly), *theory.hypotheses)
            values = model.assignment(everything, random)
            if values is None or any(model.value(h, values) == 0 for h in theory.hypotheses):
                continue
            tally["normal forms"] += 1
            if order(model.value(term, values), model.value(as_term(poly), values)):
                yield f"{term} is not {as_term(poly)} at {values} in {model.source}"
            for part, known in [
                (as_term(poly), signs.of_poly(theory, poly)),
                *[(a, signs.of_atom(theory, a)) for a in atoms(poly)],
            ]:
                if order(model.value(part, values), 0) not in known:
                    yield f"{part} has none of the signs {set(known)} at {values} in {model.source}"


def test_random_claims():
    faults, tally = {}, Counter()
    for seed in SEEDS:
        with suppress(InputError, Rejected):
            faults[seed] = list(faults_in(random_file(seed), tally))
    assert {seed: found[0] for seed, found in faults.items() if found} == {}
    assert tally["normal forms"] > 50 * len(SEEDS)
    assert min(tally["true"], tally["false"]) > len(SEEDS) / 5


def total_values(row, models):
    """The value of a row's formula in each model that the oracle can sample and read."""
    formula = row.formula(seeking(goal_of(row.text).context, 0))
    for model in models_of(claim_of(row.text), row.text, models):
        with suppress(OutOfReach):
            yield model.value(formula)


def test_the_rows_that_are_accepted_are_true():
    values = {row: list(total_values(row, MODELS)) for row in ROWS if row.kind in ACCEPTED}
    assert [str(row) for row, found in values.items() if 0 in found] == []
    assert sum(map(bool, values.values())) > 0.8 * len(values)


# A near miss that was true would pin down a mere weakness.


@pytest.mark.parametrize("row", [row for row in ROWS if row.kind == "no"], ids=str)
def test_a_near_miss_is_refuted(row):
    search = Search(goal_of(row.text), SEARCH)
    assert search.glance().refutation or search.finish().refutation


@pytest.mark.parametrize("row", [row for row in ROWS if row.kind in ("partial", "undefined")], ids=str)
def test_a_near_miss_fails_in_the_total_logic(row):
    assert 0 in total_values(row, TRIES)
