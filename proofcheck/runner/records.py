"""Results as JSON text, for the cache and between processes. Places count from the start of a span."""

import json
from typing import Any

from proofcheck.results import ClaimResult, Example, Proof, Repair, StepResult, Verdict
from proofcheck.source import NOWHERE, Span

_CLASSES = {
    **dict.fromkeys(("steps", "conclusion"), StepResult),
    **dict.fromkeys(("counterexample", "tightest", "undefined"), Example),
    **{"proof": Proof, "repairs": Repair},
}


def dump(result: ClaimResult | StepResult, within: Span) -> str:
    """A place outside `within` is dropped, since it may move apart from it."""

    def fields(value: Any) -> dict[str, Any]:
        if (span := getattr(value, "span", None)) is None:
            return dict(vars(value))
        inside = (
            within.start <= span.start <= span.end <= within.end and span.source.name == within.source.name
        )
        return dict(vars(value)) | {
            "span": (span.start - within.start, span.end - within.start) if inside else None
        }

    return json.dumps(result, default=fields, separators=(",", ":"))


def load_claim(record: str, within: Span) -> ClaimResult:
    return ClaimResult(**_fields(json.loads(record), within))


def load_step(record: str) -> StepResult:
    return StepResult(**_fields(json.loads(record), NOWHERE))


def _fields(fields: dict[str, Any], within: Span) -> dict[str, Any]:
    return {name: _value(name, value, within) for name, value in fields.items()}


def _value(name: str, value: Any, within: Span) -> Any:
    if name == "span":
        return Span(within.source, within.start + value[0], within.start + value[1]) if value else NOWHERE
    if isinstance(value, list):
        return tuple([_value(name, item, within) for item in value])
    if name == "verdict":
        return Verdict(value)
    if name == "sizes":
        return {key: tuple(size) if isinstance(size, list) else size for key, size in value.items()}
    return _CLASSES[name](**_fields(value, within)) if value and name in _CLASSES else value
