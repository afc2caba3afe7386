import json

import numpy as np
import pytest
from flint import fmpq

from proofcheck.kernel.storage import VERSION, decode, encode, goal_of
from proofcheck.models import reals
from proofcheck.models.model import Block, Model
from proofcheck.source import InputError


def reread(value):
    return decode(json.loads(json.dumps(encode(value))))


def test_statements_come_back_the_same():
    statement = goal_of("set S\nrandom X in S\nH(X | X = x) <= log(size(S)) / 3 for x in S").statement
    assert reread((statement, frozenset({1}), None)) == (statement, frozenset({1}), None)


def test_models_stay_exact():
    root = reals.power(fmpq(2), fmpq(1, 2)) / 3 + reals.log(fmpq(6))
    block = Block({("X", 1): np.array([[0], [1]])}, np.array([[fmpq(1, 3)], [fmpq(2, 3)]], dtype=object))
    model = reread(Model({("n",): 1}, {("x",): np.array([root], dtype=object)}, [block]))
    assert model.sizes == {("n",): 1}
    assert model.values["x",].tolist() == [root]
    assert model.blocks[0].masses.tolist() == block.masses.tolist()
    assert model.blocks[0].values["X", 1].dtype == np.int64


def test_floats_are_not_stored():
    with pytest.raises(TypeError):
        encode(np.array([0.5]))


@pytest.mark.parametrize(
    "value",
    [
        0.5,
        {"Fraction": "1/0"},
        {"term": 3},
        {"os.system": ["true"]},
        {"theorem.import_module": ["os"]},
        {"theorem.Theorem": [None] * 8},
        {"model.Real": [{"dict": []}]},
        {"shannon.Information": [1]},
        {"array": [True, [3], [1]]},
    ],
)
def test_damage_is_an_input_error(value):
    with pytest.raises(InputError, match="damaged"):
        decode({"version": VERSION, "value": value, "terms": []})


def test_another_version_is_refused():
    with pytest.raises(InputError, match="version"):
        decode({**encode(1), "version": VERSION + 1})
