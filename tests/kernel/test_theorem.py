"""A theorem needs a certificate that its checker accepts, and a model of its assumptions."""

import pytest

from proofcheck.kernel.calculus import Calculus, Reason
from proofcheck.kernel.grounds import Grounds, Rejected
from proofcheck.kernel.shannon import Frame, Shannon
from proofcheck.kernel.storage import goal_of, save
from proofcheck.kernel.theorem import Theorem, Uninhabited, prove
from proofcheck.models.model import Model

BY_VALUE = Calculus((), (Reason(0, "point"),))
BY_CANCELLING = Shannon(Frame(), ((),))


def test_nothing_else_makes_a_theorem():
    goal = goal_of("0 = 0")
    with pytest.raises(TypeError):
        Theorem(goal, None, Grounds(), None, (), "", "", object())
    with pytest.raises(Rejected):
        prove(goal, Grounds(inhabited=True))


def test_only_theorems_are_cited():
    goal = goal_of("H(X) >= H(X)")
    theorem = prove(goal, BY_CANCELLING)
    citing = prove(goal, BY_CANCELLING, known=[theorem])
    assert citing.known == (theorem,)
    assert save(citing) == save(theorem)  # for it was not needed
    with pytest.raises(Rejected):
        prove(goal, BY_CANCELLING, known=[theorem, goal])


def test_a_model_shows_that_the_assumptions_can_be_met():
    assert prove(goal_of("assume 0 < 1\n1 < 2"), BY_VALUE, Model())


@pytest.mark.parametrize(
    ("text", "model"), [("1 < 2", None), ("assume 1 < 0\n1 < 2", Model()), ("1/0 < 2", Model())]
)
def test_nothing_is_proved_without_one(text, model):
    with pytest.raises(Uninhabited):
        prove(goal_of(text), BY_VALUE, model)
