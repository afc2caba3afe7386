"""A spell-checker for derivations in finite probability, information theory and bandit theory.

>>> import proofcheck
>>> proofcheck.check("I(X;Y) >= I(X;Z)", assume=["X -> Y -> Z"]).verdict == "proved"
True
"""

from importlib import import_module

TYPE_CHECKING = False  # as `typing` has it, which would be most of the cost of this import
if TYPE_CHECKING:
    from proofcheck.api import FileResults, Result, check, check_files
    from proofcheck.results import ClaimResult, Example, Proof, Repair, StepResult, Verdict
    from proofcheck.source import InputError

__all__ = [
    "ClaimResult",
    "Example",
    "FileResults",
    "InputError",
    "Proof",
    "Repair",
    "Result",
    "StepResult",
    "Verdict",
    "check",
    "check_files",
]
_HOMES = ("source", "results", "api")  # lightest first


def __getattr__(name: str) -> object:
    """Load a public name on first use: pytest imports this package in every project that has it installed."""
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"{__name__}.{home}"), name, None):
                globals()[name] = found
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
