"""The small edits that make a refuted step hold."""

from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import ClaimResult


def with_repairs(claim: Claim, result: ClaimResult, options: Options) -> ClaimResult:
    return result
