import math
from functools import reduce

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from proofcheck.models import extended
from proofcheck.models.reals import PI, Undecided, exp, floor, log, power, sign
from proofcheck.source import LimitError

HALF = fmpq(1, 2)
positives = st.builds(fmpq, st.integers(1, 60), st.integers(1, 60))
seeded = settings(derandomize=True, max_examples=50, deadline=None)


def sqrt(x):
    return power(x, HALF)


@seeded
@given(positives, positives)
def test_the_laws_of_logs_roots_and_exponentials_hold_exactly(a, b):
    assert sign(log(a * b) - log(a) - log(b)) == 0
    assert sign(sqrt(a) * sqrt(b) - sqrt(a * b)) == 0
    assert sign(exp(a) * exp(b) - exp(a + b)) == 0
    assert sign(exp(log(a) / 2) - sqrt(a)) == 0
    assert sign(log(exp(a) * sqrt(b)) - a - log(b) / 2) == 0
    whole = 1 + sqrt(a) + exp(b)
    assert sign(sqrt(whole) * sqrt(whole) - whole) == 0
    assert sign(1 / whole + (whole - 1) / whole - 1) == 0


@seeded
@given(positives, positives)
def test_values_agree_with_floats(a, b):
    x, y = float(a), float(b)
    number = log(1 + sqrt(a)) * power(b, sqrt(a)) / (log(b) - 5) + log(exp(-a) + fmpq(1, 3))
    expected = math.log(1 + x**0.5) * y ** (x**0.5) / (math.log(y) - 5) + math.log(math.exp(-x) + 1 / 3)
    assert float(number) == pytest.approx(expected)
    assert sign(number) == math.copysign(1, expected)


def test_a_sign_is_settled_far_beyond_float_precision():
    almost_whole = exp(PI * sqrt(fmpq(163)))
    assert sign(almost_whole - 262537412640768744) == -1
    assert floor(almost_whole) == 262537412640768743
    assert floor(-sqrt(fmpq(2))) == -2


def test_a_hidden_zero_is_undecided_not_guessed():
    with pytest.raises(Undecided):
        sign(sqrt(3 + 2 * sqrt(fmpq(2))) - 1 - sqrt(fmpq(2)))


def test_a_huge_power_is_refused():
    with pytest.raises(LimitError):
        power(fmpq(9), fmpq(9**9))


@pytest.mark.parametrize("start", [fmpq(3), 3 * PI])
def test_repeated_squaring_is_refused(start):
    with pytest.raises(LimitError):
        reduce(lambda x, _: extended.mul(x, x), range(40), start)


def test_the_logarithm_of_a_huge_integer_needs_no_factors():
    assert sign(log(fmpq(2**100_000 + 1)) - log(fmpq(3**60_000))) == 1


def test_numbers_print_in_the_notation():
    assert repr(log(fmpq(3, 4))) == "log(3) - 2*log(2)"
    assert repr(-sqrt(fmpq(3, 2))) == "-1/2*sqrt(6)"
    assert repr(log(fmpq(3)) / log(fmpq(2))) == "log(3)/log(2)"
