"""Results as JSON text, for the cache and between processes. Places count from the start of a span."""

import json
from dataclasses import MISSING, fields
from typing import Any

from proofcheck.results import ClaimResult, Example, Proof, Repair, StepResult, Suggestion, Verdict
from proofcheck.source import NOWHERE, Span

_CLASSES = {
    **dict.fromkeys(("steps", "conclusion"), StepResult),
    **dict.fromkeys(("counterexample", "tightest", "undefined"), Example),
    **{"proof": Proof, "repairs": Repair, "suggestions": Suggestion},
}


def dump(result: ClaimResult | StepResult, within: Span) -> str:
    """A place outside `within` is dropped, since it may move apart from it."""

    def stated(value: Any) -> dict[str, Any]:
        """Most fields are empty, as they are by default."""
        plain = {each.name: getattr(value, each.name) for each in fields(value)}
        if span := plain.get("span"):
            is_inside = within.holds(span)
            plain["span"] = (span.start - within.start, span.end - within.start) if is_inside else None
        required = (each.name for each in fields(value) if each.default is each.default_factory is MISSING)
        return {name: plain[name] for name in (*required, *filter(plain.get, plain))}

    return json.dumps(result, default=stated, separators=(",", ":"))


def load_claim(record: str, within: Span, name: str) -> ClaimResult:
    """A passage is named for its line, so its name is as little to be kept as its place."""
    return ClaimResult(**_fields(json.loads(record) | {"name": name}, within))


def load_step(record: str) -> StepResult:
    return StepResult(**_fields(json.loads(record), NOWHERE))


def _fields(fields: dict[str, Any], within: Span) -> dict[str, Any]:
    return {name: _value(name, value, within) for name, value in fields.items()}


def _value(name: str, value: Any, within: Span) -> Any:
    if name == "span":
        return Span(within.source, within.start + value[0], within.start + value[1])
    if isinstance(value, list):
        return tuple([_value(name, item, within) for item in value])
    if name == "verdict":
        return Verdict(value)
    if name == "sizes":
        return {key: tuple(size) if isinstance(size, list) else size for key, size in value.items()}
    return _CLASSES[name](**_fields(value, within)) if name in _CLASSES else value
