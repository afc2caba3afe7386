"""An analysis as JSON, as text and as a page."""

import json
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from math import log10
from typing import Any

from proofcheck.bandits.analysis import Analysis
from proofcheck.bandits.exact import OneStep, rounded
from proofcheck.bandits.rounds import Figure, Round
from proofcheck.report.terminal import bold, row, table

VERSION = 1  # of the JSON
JSON_FRACTION_LENGTH = 60  # characters; a longer fraction is rounded
SHOWN_FRACTION_LENGTH = 9
FLOAT_DIGITS = 12  # that survive the rounding of a long enumeration
SHOWN_ROUNDS = 30  # a longer horizon is shown at about this many rounds
SHOWN_ACTIONS = 10  # a wider M does not fit a line
REGRET_CAPTION = (
    "The expected regret of Thompson sampling, summed over rounds 1 to T, and the upper bounds on it. "
    "A shaded band is a 95% interval, where rounds are simulated."
)
RATIO_CAPTION = (
    "The information ratio in round T, after the worst history. It divides that history's squared regret "
    "by its own gain, or else by the mean gain of all histories. "
    "With losses in [0, 1], the first stays under K."
)


def as_json(analysis: Analysis) -> str:
    bandit, bounds = analysis.bandit, analysis.bounds
    horizons = [
        {**_stored(each), "bounds": {bound.name: _stored(bound.at(each.T)) for bound in bounds}}
        for each in analysis.horizons
    ]
    whole = {
        "version": VERSION,
        "name": bandit.name,
        "prior": _stored(bandit.prior),
        "mean_loss": _stored(bandit.means),
        "optimal_action": bandit.optimal,
        "one_step": _stored(analysis.one_step),
        "horizons": horizons,
        "notes": _notes(analysis),
    }
    return json.dumps(whole, indent=1, ensure_ascii=False)


def as_text(analysis: Analysis) -> str:
    lines = [bold(analysis.bandit.name)]
    for label, text in _facts(analysis):
        lines += row(label, text)
    if analysis.bandit.actions <= SHOWN_ACTIONS:
        matrix = _matrix(analysis)
        width = max(len(cell) for cells in matrix for cell in cells)
        lines += row("M", *("  ".join(cell.rjust(width) for cell in cells) for cells in matrix))
    lines += ["", *table(*_rounds(analysis)), ""]
    lines += row("bounds", *(f"{bound.name}: {bound.formula}" for bound in analysis.bounds))
    return "\n".join(lines + row("notes", *_notes(analysis)))


def as_html(analysis: Analysis) -> str:
    from proofcheck.report.page import fill
    from proofcheck.report.plot import Series, plot

    rounds = analysis.horizons

    def curve(name: str) -> list[tuple[float, float]]:
        """Where it is counted, or has an interval: a sample misses the rare histories behind a maximum."""
        reliable = [each for each in rounds if each.method != "simulated" or name in each.intervals]
        values = [(each.T, getattr(each, name)) for each in reliable]
        return [(T, float(value)) for T, value in values if value is not None]

    band = [(each.T, *each.intervals["bayes_regret"]) for each in rounds if each.intervals]
    regrets = [Series("Thompson sampling", curve("bayes_regret"), band)] + [
        Series(f"{bound.name}: {bound.formula}", [(each.T, bound.at(each.T)) for each in rounds])
        for bound in analysis.bounds
    ]
    ratios = {
        "ratio: by the same history's gain": curve("round_max_ratio"),
        "averaged: by the mean gain": curve("round_max_ratio_scalar_denominator"),
    }
    if analysis.bounds:
        ratios["K, the lecture's bound"] = [(T, analysis.bandit.actions) for T, _ in curve("round_max_ratio")]
    # The averaged reading can grow exponentially.
    logs = [Series(name, [(t, log10(y)) for t, y in points if y > 0]) for name, points in ratios.items()]
    return fill(
        "bandit.html",
        title=f"Thompson sampling: {analysis.bandit.name}",
        facts=_facts(analysis),
        matrix=_matrix(analysis),
        rounds=_rounds(analysis),
        notes=_notes(analysis),
        bandit=analysis.bandit,
        bounds=[bound.name for bound in analysis.bounds],
        plots=[
            plot(regrets, "horizon T", "Bayesian regret", REGRET_CAPTION),
            plot(logs, "round T", "log₁₀ of regret² / gain", RATIO_CAPTION),
        ],
    )


def _facts(analysis: Analysis) -> list[tuple[str, str]]:
    bandit, first = analysis.bandit, analysis.one_step
    return [
        ("theta ~", ", ".join(map(_shown, bandit.prior))),
        ("A* ~ q", ", ".join(map(_shown, first.q))),
        ("H(A*)", _shown(first.entropy_A_star)),
        ("regret", f"{_shown(first.regret)} = −trace(M)"),
        ("gain", f"{_shown(first.information)}, against ‖M‖²_F = {_shown(first.frobenius_sq)}"),
        ("ratio", f"{_shown(first.ratio)}, against rank(M) = {first.rank}"),
    ]


def _matrix(analysis: Analysis) -> list[list[str]]:
    return [list(map(_shown, cells)) for cells in analysis.one_step.M]


def _rounds(analysis: Analysis) -> tuple[list[str], list[list[str]]]:
    bounds, horizon = analysis.bounds, len(analysis.horizons)
    header = ["T", "regret", *(bound.name for bound in bounds), "gain", "ratio", "averaged", "posteriors"]
    strides = (digit * 10**power for power in range(horizon) for digit in (1, 2, 5))
    stride = next(each for each in strides if each * SHOWN_ROUNDS >= horizon)
    body = []
    for each in analysis.horizons:
        if each.T % stride == 0 or each.T in (1, horizon):
            regret = _shown(each.bayes_regret)
            if each.intervals:
                regret += f"±{each.intervals['bayes_regret'][1] - float(each.bayes_regret):.2g}"
            ratios = each.round_max_ratio, each.round_max_ratio_scalar_denominator
            figures = *(bound.at(each.T) for bound in bounds), each.round_information_gain, *ratios
            count = "simulated" if each.intervals else f"{each.distinct_posteriors:,}"
            body.append([str(each.T), regret, *map(_shown, figures), count])
    return header, body


def _notes(analysis: Analysis) -> list[str]:
    methods = [each.method for each in analysis.horizons]
    notes = [
        "Regret is summed up to round T. The ratio is the greatest regret² / gain after any one history; "
        "`averaged` divides by the mean gain over all histories instead.",
        "Every history is counted, in exact arithmetic."
        if "exact" in methods
        else f"Up to round {methods.count('enumerated')} every history is counted, in floating point.",
    ]
    if "simulated" in methods:
        notes.append(
            f"From round {methods.index('simulated') + 1} the posteriors are too many, so {analysis.runs:,} "
            "histories are simulated. Intervals are at 95%, and a ratio is only the sample's greatest."
        )
    if not analysis.bounds:
        notes.append("Some losses lie outside [0, 1], so no regret bound applies.")
    if any(bound.name == "linear" for bound in analysis.bounds):
        notes.append("The linear bound is false at T = 1.")
    return notes


def _stored(value: object) -> Any:
    """Numbers as text. One with no decimal point is exact."""
    match value:
        case OneStep() | Round():
            return {field.name: _stored(getattr(value, field.name)) for field in fields(value)}
        case dict():
            return {key: _stored(each) for key, each in value.items()}
        case tuple():
            return list(map(_stored, value))
        case Fraction():
            return str(value if _fits(value, JSON_FRACTION_LENGTH) else rounded(value))
        case float():
            return f"{value:#.{FLOAT_DIGITS}g}"
        case Decimal():
            return str(value)
    return value


def _shown(value: Figure | None) -> str:
    if isinstance(value, Fraction) and _fits(value, SHOWN_FRACTION_LENGTH):
        return str(value)
    return "0/0" if value is None else f"{float(value):.6g}"


def _fits(value: Fraction, length: int) -> bool:
    # Python refuses to print a very long integer, so look at its size first.
    return max(abs(value.numerator), value.denominator) < 10**length and len(str(value)) <= length
