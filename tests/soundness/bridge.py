"""Carries models and numbers between the oracle and the product."""

from fractions import Fraction

import numpy as np
from flint import fmpq

from proofcheck.models import extended, reals
from proofcheck.models.model import Block, Model
from tests.soundness.arithmetic import ERROR, OutOfReach, settled, wide
from tests.soundness.worlds import Given


def number(value):
    """One of the product's exact numbers. The two kinds of undefined are not told apart."""
    if isinstance(value, tuple):
        return tuple(map(number, value))
    if isinstance(value, reals.Real):
        return settled(wide.mpf(reals.ball(value, 500).mid().str(wide.dps, radius=False)))
    if extended.is_undefined(value):
        return ERROR
    if isinstance(value, extended.Special):
        return float(value)
    if isinstance(value, extended.Between):
        raise OutOfReach("only bounds are known")
    return Fraction(int(value.numerator), int(value.denominator))


def to_model(sampled, context):
    """All `random` variables in one block."""
    model = Model()
    for key, value in sampled.values.items():
        if context.declarations[key[0]].kind in ("set", "integer"):
            model.sizes[key] = int(value)
        else:
            model.values[_key(key)] = _exact(value)
    if sampled.columns:
        columns = {_piece(_key(key), context): _exact(column) for key, column in sampled.columns.items()}
        model.blocks.append(Block(columns, _exact(sampled.chances)))
    return model


def to_source(model, evaluator):
    """The product supplies the joint law, and the oracle checks that each draw is one."""
    chance = [each for each in evaluator.context.declarations.values() if each.kind in ("random", "draw")]
    keys = [key for each in chance for key in evaluator.members(each)]
    rows = [
        (dict(zip(map(_whole, keys), number(values), strict=True)), number(mass))
        for values, mass in evaluator.outcomes(keys)
    ]
    values = {
        key: np.vectorize(number, [object])(array)[..., 0].tolist() for key, array in model.values.items()
    }
    return Given(model.sizes | values, rows)


def _key(key):
    return (key[0], *map(int, key[1:]))


def _piece(key, context):
    """A member that is declared on its own, as J[0] is, has a name of its own."""
    name = f"{key[0]}{list(key[1:])}"
    return (name,) if name in context.declarations else key


def _whole(key):
    name, _, index = key[0].rstrip("]").partition("[")
    return (name, int(index)) if index else key


def _exact(values):
    array = np.array(values, dtype=object)[..., None]
    if all(each.denominator == 1 for each in array.flat):
        return array.astype(np.int64)
    return np.vectorize(lambda each: fmpq(each.numerator, each.denominator), [object])(array)
