"""Proposes derivations, and says in words what they do.

strategy     which tactics are tried, in which order, and for how long: start here
tactics/     each reduces a goal to simpler ones, or closes it
facts/       where the library's lemmas fit a goal
prover       the search, which takes formulas apart and runs the tactics
the rest     what these share, and the wording of a proof that was found
"""

from proofcheck.provers.derivation.explanation import explain
from proofcheck.provers.derivation.reasons import reason_notes
from proofcheck.provers.derivation.strategy import prove

__all__ = ["explain", "prove", "reason_notes"]
