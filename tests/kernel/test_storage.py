import json
from dataclasses import make_dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq

import proofcheck
from proofcheck.core.terms import ONE, add
from proofcheck.kernel.grounds import Grounds, Rejected
from proofcheck.kernel.storage import VERSION, decode, encode, goal_of, restore, save
from proofcheck.models import reals
from proofcheck.models.model import Block, Model
from proofcheck.source import InputError


def reread(value):
    return decode(json.loads(json.dumps(encode(value))))


def test_statements_come_back_the_same():
    statement = goal_of("set S\nrandom X in S\nH(X | X = x) <= log(size(S)) / 3 for x in S").statement
    others = frozenset({1}), None, True, [Fraction(1, 3)], "text"
    assert reread((statement, *others)) == (statement, *others)


def test_models_stay_exact():
    root = reals.power(fmpq(2), fmpq(1, 2)) / 3 + reals.log(fmpq(6))
    block = Block({("X", 1): np.array([[0], [1]])}, np.array([[fmpq(1, 3)], [fmpq(2, 3)]], dtype=object))
    model = reread(Model({("n",): 1}, {("x",): np.array([root], dtype=object)}, [block]))
    assert model.sizes == {("n",): 1}
    assert model.values["x",].tolist() == [root]
    assert model.blocks[0].masses.tolist() == block.masses.tolist()
    assert model.blocks[0].values["X", 1].dtype == np.int64


@pytest.mark.parametrize("value", [np.array([0.5]), make_dataclass("Other", [])(), Grounds()])
def test_floats_and_other_records_are_not_stored(value):
    with pytest.raises(TypeError):
        encode(value)


def test_shared_terms_are_stored_once():
    term = ONE
    for _ in range(8):
        term = add(term, term)
    assert len(encode(term)["terms"]) == 9


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (0.5, "not an exact number"),
        ({"Fraction": "1/0"}, ""),
        ({"term": 3}, ""),
        ({"os.system": ["true"]}, ""),
        ({"theorem.import_module": ["os"]}, "there is no"),
        ({"theorem.Theorem": [None] * 8}, "there is no"),
        ({"model.Real": [{"dict": []}]}, "there is no"),
        ({"shannon.Goal": [None, None]}, "there is no"),
        ({"shannon.Information": [1]}, ""),
        ({"array": [True, [3], [1]]}, ""),
    ],
)
def test_damage_is_an_input_error(value, cause):
    with pytest.raises(InputError, match=f"damaged: .*{cause}"):
        decode({"version": VERSION, "value": value, "terms": []})


def test_another_version_is_refused():
    for stored in {**encode(1), "version": VERSION + 1}, [VERSION]:
        with pytest.raises(InputError, match="version"):
            decode(stored)


@pytest.mark.parametrize("term", [["num", [], 7001], ["num", [], {"fmpq": "7001"}], ["bound", [], 10**6]])
def test_a_term_holds_only_what_the_elaborator_would_put_in_it(term):
    """With the int 7001 for a numeral, 7001/3 would be read as a float."""
    with pytest.raises(InputError, match="damaged"):
        decode({"version": VERSION, "value": {"term": 0}, "terms": [term]})


@pytest.mark.parametrize(
    "text",
    [
        "H(X) + H(Y)\n- H(X) >= 0",
        "H(X) >= 0\n# 1 = 2",
        "setting unused:\n  assume X -> Y -> Z\nclaim c:\n  I(X;Y) >= I(X;Z)",
        'import "no-such-file.claims"\nclaim c:\n  0 = 0',
    ],
)
def test_a_saved_step_is_what_its_last_line_says(text):
    with pytest.raises(Rejected):
        goal_of(text)


def test_a_saved_step_is_one_step():
    assert goal_of("real claim\nclaim + 1 >= claim\n")
    with pytest.raises(InputError, match="one step"):
        goal_of("0 <= 1 <= 0")


def test_a_restored_theorem_can_be_saved_again():
    text = "random X\nE[X]^4 <= E[X^2]^2 <= E[X^4]"
    step = proofcheck.check(text).conclusion
    text = "\n".join([*step.premises, step.reading])
    theorem = restore(step.proof.certificate, text)
    assert len(theorem.known) == 2
    assert restore(save(theorem), text).grounds == theorem.grounds
    assert text not in json.dumps(save(theorem), ensure_ascii=False).replace("\\n", "\n")


def test_of_version_1_only_models_are_read():
    report = json.loads((Path(__file__).parents[1] / "cases/version-1/report.json").read_bytes())
    steps = {claim["name"]: claim["steps"][0] for claim in report["claims"]}
    assert decode(steps["draw"]["counterexample"]["model"]).sizes == {("S",): 2}
    with pytest.raises(InputError, match=r"version 1 .* --save"):
        restore(steps["tangent"]["proof"]["certificate"], "real x\n1 + x <= exp(x)")
