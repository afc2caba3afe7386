"""How hard to look."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    seed: int = 0
    effort: float = 1.0  # a multiple of the default work, which is counted so that no clock decides a verdict
    budget: float | None = None  # seconds for one step: the search goes on until then, and no longer
    cross_check: bool = False  # search proved steps too
    explain: bool = True  # shrink and describe witnesses, and look for missing assumptions
    brief: bool = False  # no counterexample and no symbolic tables, where many claims are tried and few shown
