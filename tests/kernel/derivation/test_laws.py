"""Each law of normal forms, signs, chance and definedness, by the rows of `laws/`. No prover runs."""

import pytest

from proofcheck.kernel.derivation.world import World
from proofcheck.kernel.grounds import Rejected
from tests.kernel.derivation.rows import ACCEPTED, ROWS, goal_of

WORK = 20_000  # several times what any row takes


def is_evident(row):
    world = World(goal_of(row.text).context, WORK)
    scope = world.scope.lawful() if row.table == "chance" else world.scope
    return scope.holds(row.formula(world))


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_row(row):
    if row.kind == "refused":
        with pytest.raises(Rejected, match="no rule covers"):
            is_evident(row)
    else:
        assert is_evident(row) == (row.kind in ACCEPTED)
