from proofcheck.kernel.theorem import Theorem
from proofcheck.results import Proof


def explain(theorem: Theorem) -> Proof:
    return Proof("derivation")
