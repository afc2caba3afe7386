"""The `@given` test that some steps hold in every model of their premises."""

from collections.abc import Sequence
from unittest import SkipTest
from zlib import crc32

import hypothesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable

from proofcheck.core.goals import Goal
from proofcheck.kernel.counterexample import Refutation
from proofcheck.strategies.model import Model
from proofcheck.strategies.premises import Premises


class _Refuted(AssertionError):
    def __init__(self, refutation: Refutation) -> None:
        super().__init__("the kernel confirms that a step fails in this model")
        self.refutation = refutation


def falsify(
    premises: Premises,
    goals: Sequence[Goal],
    towards: Sequence[Goal],
    profile: settings,
    seed: int,
    name: str,
    *,
    shrink: bool = True,
) -> Refutation | None:
    """The kernel's refutation in the model that Hypothesis ends with. The database keeps it under `name`."""

    def steps_hold(model: Model) -> None:
        for goal in goals:
            if refutation := premises.refute(goal, model):
                raise _Refuted(refutation)

    # Every claim shares this function, so it needs a key of its own, as a parametrized test does. Hypothesis
    # takes what it stored for already shrunk, so runs that do not shrink keep theirs apart.
    vars(steps_hold)["_hypothesis_internal_add_digest"] = f"{name} {shrink}".encode()
    unwanted = (Phase.explain,) if shrink else (Phase.explain, Phase.shrink)
    own = settings(
        profile,
        deadline=None,
        phases=[phase for phase in profile.phases if phase not in unwanted],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    # The settings come last, since a seed alone would turn the database off.
    seeded = hypothesis.seed(crc32(f"{seed} {name.rpartition('::')[2]}".encode()))
    test = own(seeded(given(premises.models(towards))(steps_hold)))
    try:
        test()
    except _Refuted as failure:
        return failure.refutation
    except (Unsatisfiable, SkipTest):
        pass  # no model was found, or the profile asks for none: the search's verdict stands
    return None
