"""Proves claims that are linear in entropies, from Shannon's inequalities and the copy lemma.

prover, framing     each way of reading a goal, and each of its cases
orders              why one index is at most another
solver              one case: by `uncrossing`, else by a linear `program`, else by `copying`
columns, offers     what a program is given: the facts, and informations from `neighbours` or the `cube`
shortening          joins a program's small steps
fair_bits           the simplest counterexamples
explanation         a certificate as a sum that a person would write, in the words of `writing`
missing, conditions the assumptions under which a false goal would be proved
masks               sets of variables as bits, for all of these
"""

from proofcheck.provers.shannon.explanation import explain
from proofcheck.provers.shannon.missing import missing_assumptions
from proofcheck.provers.shannon.prover import fair_bit, prove, remark

__all__ = ["explain", "fair_bit", "missing_assumptions", "prove", "remark"]
