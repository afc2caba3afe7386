"""Hypothesis strategies for a claim's models, laws, bandits and matrices, with measures to use on them."""

from proofcheck.measures import (
    LossTable,
    Table,
    entropy,
    gap_matrix,
    kl_divergence,
    marginal,
    mutual_information,
    thompson_joint,
    thompson_regret,
    total_variation,
)
from proofcheck.strategies.arrays import channels, distributions, joints, loss_tables, priors
from proofcheck.strategies.claims import models
from proofcheck.strategies.linear import matrices, vectors
from proofcheck.strategies.model import Model

__all__ = [
    "LossTable",
    "Model",
    "Table",
    "channels",
    "distributions",
    "entropy",
    "gap_matrix",
    "joints",
    "kl_divergence",
    "loss_tables",
    "marginal",
    "matrices",
    "models",
    "mutual_information",
    "priors",
    "thompson_joint",
    "thompson_regret",
    "total_variation",
    "vectors",
]
