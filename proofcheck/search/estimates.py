"""A guess at a best constant, from the thresholds that were found at each size K."""

from collections.abc import Callable
from fractions import Fraction
from math import isfinite, lcm, log, sqrt

CLOSE = 2e-3  # an estimate this near a simple fraction, relatively, is reported as it
MOST_DENOMINATOR = 12
CURVES: dict[str, Callable[[int], float]] = {
    "K": float,
    "sqrt(K)": sqrt,
    "log(K)": log,
    "K^2": lambda k: k * k,
    "1/K": lambda k: 1 / k,
}


def estimate(by_size: dict[int, float], least: bool) -> str:
    """One number, if the largest sizes agree on it; else a simple function of K that fits the last three."""
    if not by_size or not all(map(isfinite, by_size.values())):
        return ""
    *_, last = values = list(by_size.values())
    worst = max(values) if least else min(values)
    if len(values) == 1 or worst != last or abs(last - values[-2]) <= CLOSE * abs(last):
        return _number(worst)
    points = list(by_size.items())[-3:]
    return _fitted(points) if len(points) == 3 and points[0][0] > 0 else ""


def _number(value: float) -> str:
    near = _simple(value)
    return str(near) if abs(near - value) <= CLOSE * abs(value) / near.denominator else f"{value:.4g}"


def _simple(value: float) -> Fraction:
    return Fraction(value).limit_denominator(MOST_DENOMINATOR)


def _fitted(points: list[tuple[int, float]]) -> str:
    for text, curve in CURVES.items():
        (x, y), _, (u, v) = placed = [(curve(size), value) for size, value in points]
        slope = _simple((v - y) / (u - x))
        shift = _simple(v - slope * u)
        if slope and all(abs(slope * at + shift - value) <= 2 * CLOSE * abs(value) for at, value in placed):
            return _line(text, slope, shift)
    return ""


def _line(variable: str, slope: Fraction, shift: Fraction) -> str:
    """Over a common denominator: (K - 1)/2."""
    below = lcm(slope.denominator, shift.denominator)
    factor, constant = slope * below, shift * below
    term = variable if abs(factor) == 1 else f"{abs(factor)} * {variable}"
    if factor < 0:
        text = f"{constant} - {term}" if constant else f"-{term}"
    else:
        text = f"{term} {'-' if constant < 0 else '+'} {abs(constant)}" if constant else term
    return text if below == 1 else f"({text})/{below}" if constant else f"{text}/{below}"
