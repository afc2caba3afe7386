"""Plots as inline SVG. Series differ in dash as well as in colour, and take both from the page's style."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from proofcheck.report.page import fill

WIDTH, HEIGHT = 440, 280  # small, so that the labels are still readable when a phone scales them down
LEFT, RIGHT, TOP, BOTTOM = 58, 14, 10, 44  # margins
TICKS = 5  # about this many on an axis


class Series(NamedTuple):
    label: str
    points: Sequence[tuple[float, float]]  # those that are not finite are left out
    band: Sequence[tuple[float, float, float]] = ()  # (x, low, high), such as a confidence interval
    joined: bool = True  # a line, or else dots


class Axis(NamedTuple):
    ticks: list[float]
    start: float  # where the first tick is drawn
    end: float

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def plot(series: Sequence[Series], x_label: str, y_label: str, caption: str = "") -> Markup:
    """A figure with a legend. The vertical axis takes in 0."""
    lines = [[point for point in each.points if all(map(math.isfinite, point))] for each in series]
    bands = [
        [(x, low) for x, low, _ in each.band] + [(x, high) for x, _, high in each.band][::-1]
        for each in series
    ]
    points = [point for shape in lines + bands for point in shape]
    across = Axis(ticks([x for x, _ in points] or [0]), LEFT, WIDTH - RIGHT)
    up = Axis(ticks([0, *(y for _, y in points)]), HEIGHT - BOTTOM, TOP)

    def placed(shape: Sequence[tuple[float, float]]) -> list[str]:
        return list(dict.fromkeys(f"{across.place(x):g},{up.place(y):g}" for x, y in shape))

    drawn = [
        {
            "label": each.label,
            "joined": each.joined and len(line) > 1,
            "points": placed(line),
            "band": placed(band),
        }
        for each, line, band in zip(series, lines, bands, strict=True)
    ]
    labels = {"x_label": x_label, "y_label": y_label, "caption": caption}
    return Markup(fill("plot.html", series=drawn, across=across, up=up, width=WIDTH, height=HEIGHT, **labels))


def ticks(values: Sequence[float]) -> list[float]:
    """Round numbers, evenly spaced, that enclose the values. Whole values get whole ticks."""
    low, high = min(values), max(values)
    rough = ((high - low) or abs(high) or 1) / TICKS
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= rough)
    if all(value == round(value) for value in values):
        step = max(step, 1)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
