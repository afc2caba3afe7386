"""Each law of normal forms, signs, chance and definedness, by the rows of `laws/`. No tactic runs."""

from contextlib import suppress
from functools import cache
from random import Random

import pytest

from proofcheck.core.terms import make
from proofcheck.kernel.derivation.formulas import relation
from proofcheck.kernel.derivation.polynomials import as_term
from proofcheck.kernel.derivation.rules import Checker
from proofcheck.kernel.derivation.scope import World
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.derivation.certificate import lessons
from proofcheck.provers.derivation.conditions import seeking
from tests.kernel.derivation.rows import ACCEPTED, ROWS, claim_of, goal_of
from tests.kernel.derivation.total_logic import innermost, models_of
from tests.soundness.arithmetic import OutOfReach, order

WORK = 20_000  # several times what any row takes
MODELS = 6


@cache
def differ(text, term, normal, hypotheses):
    """Whether a term and its normal form differ in a seeded model of the hypotheses."""
    random = Random(text)
    for model in models_of(claim_of(text), text, MODELS):
        with suppress(OutOfReach):
            values = model.assignment(make("tuple", term, normal, *hypotheses), random)
            is_met = values is not None and all(model.value(each, values) != 0 for each in hypotheses)
            if is_met and order(model.value(term, values), model.value(normal, values)):
                return True
    return False


@pytest.mark.parametrize("row", [row for row in ROWS if row.kind != "refused"], ids=str)
def test_row(row):
    world = seeking(goal_of(row.text).context, WORK)
    scope, formula = world.scope.lawful() if row.table == "chance" else world.scope, row.formula(world)
    if row.kind != "keeps":
        assert scope.holds(formula) == (row.kind in ACCEPTED)
    if row.kind in ACCEPTED:  # and the kernel sees it too, from the side conditions alone
        kernel = Checker(World(world.context, WORK), ())
        for lesson in lessons(world):
            kernel.teach(lesson)
        assert (kernel.world.scope.lawful() if row.table == "chance" else kernel.world.scope).holds(formula)
    # A wrong normal form seldom makes just the near miss evident, so its value is checked too.
    if row.kind not in ACCEPTED and row.table in ("algebra", "chance", "sums"):
        scope, formula = innermost(scope, formula)
        gap, _ = relation(formula) or (make("and", formula), None)
        assert not differ(row.text, gap, as_term(scope.normal(gap)), tuple(scope.hypotheses))


@pytest.mark.parametrize("row", [row for row in ROWS if row.kind == "refused"], ids=str)
def test_refusal(row):
    with pytest.raises(Rejected, match="no rule covers"):
        row.formula(seeking(goal_of(row.text).context, WORK))
