"""Thompson sampling on a finite Bayesian bandit: exact analysis, and simulation past its reach."""

from proofcheck.bandits.analysis import Analysis, analyse
from proofcheck.bandits.bandit import Bandit
from proofcheck.bandits.exact import OneStep, one_step
from proofcheck.bandits.reading import parse_bandit, read_bandit
from proofcheck.bandits.rounds import Round

__all__ = ["Analysis", "Bandit", "OneStep", "Round", "analyse", "one_step", "parse_bandit", "read_bandit"]
