"""Proofs that build on earlier claims."""

from types import SimpleNamespace

import pytest

from proofcheck.checker import check_claim
from proofcheck.core.elaborate import elaborate
from proofcheck.notation import parse_claims
from proofcheck.options import Options
from proofcheck.provers import derivation
from proofcheck.source import Source

EARLIER = """
claim moments:
  random X
  E[X]^2 <= E[X^2]

claim tail:
  real t > 0
  random X
  assume X >= 0
  Pr(X >= t) <= E[X] / t

claim cancelling:
  real x
  x / x = 1

claim sampling:
  set S
  random U in S
  random V ~ law(U)
  Pr(U = V) = sum(Pr(U = s)^2 for s in S)
"""


def claim_of(body):
    text = f"{EARLIER}\nclaim main:\n  " + body.replace("\n", "\n  ")
    return parse_claims(Source("a.claims", text)).claims[-1]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("E[Y + Z]^2 <= E[(Y + Z)^2]  by moments", "moments"),
        ("random X, Z\nE[X | Z]^2 <= E[X^2 | Z]  by moments given Z", "moments"),
        ("real c > 0\nrandom Y\nPr(Y^2 >= c) <= E[Y^2] / c  by tail", "tail"),
    ],
)
def test_an_earlier_claim_is_used_on_other_terms(body, name):
    [step] = check_claim(claim_of(body), Options()).steps
    assert step.verdict == "proved"
    assert step.proof.lemmas == (name,)


@pytest.mark.parametrize(
    "body",
    [
        "real t > 0\nrandom X\nPr(X >= t) <= E[X] / t  by tail",
        "real x\nind(x != 0) = 1  by cancelling",
        "set S\nrandom U, V in S\nPr(U = V) = sum(Pr(U = s)^2 for s in S)  by sampling",
        "set S\nrandom Z\nrandom U in S\nrandom V ~ law(U)\n"
        "Pr(U = V | Z) = sum(Pr(U = s | Z)^2 for s in S)  by sampling given Z",
    ],
)
def test_a_citation_keeps_its_conditions(body):
    """The search would refute these first, so the provers are given them directly."""
    main = claim_of(body)
    meaning, [step] = elaborate(main), main.steps
    known = [SimpleNamespace(goal=elaborate(claim).steps[0], name=claim.name) for claim in step.cites]
    given = tuple(meaning.scope.variable(expr).term for expr in step.given)
    assert known
    assert derivation.prove(meaning.steps[0], known, given, effort=0.3) is None
