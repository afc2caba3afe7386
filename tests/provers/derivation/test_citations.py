"""Proofs that build on earlier claims."""

from types import SimpleNamespace

import pytest

from proofcheck.checker import check_claim
from proofcheck.core.elaborate import elaborate
from proofcheck.kernel.storage import restore
from proofcheck.notation import parse_claims, to_text
from proofcheck.options import Options
from proofcheck.provers import derivation
from proofcheck.runner.keys import Keys
from proofcheck.source import InputError, Source

EARLIER = """
claim moments:
  random X
  E[X]^2 <= E[X^2]

claim tail:
  real t > 0
  random X
  assume X >= 0
  Pr(X >= t) <= E[X] / t

claim fourth:
  random X
  E[X]^4 <= E[X^2]^2 <= E[X^4]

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
    parsed = parse_claims(Source("a.claims", text))
    if parsed.errors:
        raise parsed.errors[0]
    return parsed.claims[-1]


def result_of(body, effort=0.3):
    [step] = check_claim(claim_of(body), Options(effort=effort)).steps
    return step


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


ARMS = "set A\ndistribution q on A\nrandom R[a], U[a] for a in A\n"
SPREAD = "(E[R[a]] + E[U[a]])^4", "E[(R[a]^2 + 2 R[a] * U[a] + U[a]^2)^2]"


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("(E[Y] + E[Z])^4 <= E[(Y^2 + 2 Y * Z + Z^2)^2]", "fourth(X := Y + Z)"),
        ("(E[Y|W] + E[Z|W])^4 <= E[(Y^2 + 2 Y * Z + Z^2)^2 | W]", "fourth(X := Y + Z) given W"),
        ("E[Y+Z]^4 + E[Y-Z]^4 <= 2 E[Y^4 + 6 Y^2 * Z^2 + Z^4]", "fourth(X := Y + Z) and fourth(X := Y - Z)"),
        (ARMS + "{} <= {} for a in A".format(*SPREAD), "fourth(X := R[a] + U[a])"),
        (ARMS + "{} <= {} for a in A".format(*SPREAD), "fourth(X := R[b] + U[b] for b in A)"),
        (
            ARMS + "sum(q[a] * {} for a in A) <= sum(q[a] * {} for a in A)".format(*SPREAD),
            "fourth(X := R[a] + U[a])",
        ),
        (
            "set T\ndistribution p on T\nreal z[i] in [0, inf) for i in T\nreal r >= 1\n"
            "sum(p[i] * z[i] for i in T)^(r + 1) <= sum(p[i] * z[i]^(r + 1) for i in T)",
            "jensen-power(S := T, w := p, x[i] := z[i], p := r + 1)",
        ),
    ],
)
def test_an_instance_says_what_a_lemmas_names_stand_for(step, reason):
    result = result_of(f"{step}  by {reason}", effort=1)
    assert result.verdict == "proved"
    assert reason.partition("(")[0] in result.proof.lemmas
    assert restore(result.proof.certificate, "\n".join([*result.premises, result.reading]))


@pytest.mark.parametrize(
    ("body", "note"),
    [
        (
            "real c > 0\nrandom Y\nPr(Y >= c) <= E[Y] / c  by tail",
            "tail does not apply: its hypothesis `X >= 0`, here `0 <= Y`, could not be shown",
        ),
        (
            "real c\nrandom Y\nPr(Y^2 >= c) <= E[Y^2] / c  by tail(X := Y^2)",
            "tail does not apply: it needs `c in (0, inf)`, which could not be shown",
        ),
        (
            "E[Y] <= E[Y^2]  by tail(X := Y^2)",
            "tail does not apply: matching its `Pr(X >= t) <= E[X] / t` with `E[Y] <= E[Y^2]` does not show "
            "what t should stand for, so write `(t := ...)` after its name",
        ),
        (
            "E[Y]^4 <= E[Y^2]  by fourth(X := Y)",
            "fourth gives `E[Y]^4 <= E[Y^4]`, but the step was not derived from that",
        ),
        (
            "set T\nrandom Y[i] in [0, 1] for i in T\n"
            "Pr(sum(Y[i] - E[Y[i]] for i in T) >= 1) <= exp(-2 / size(T))"
            "  by hoeffding(X := Y, a := 0, b := 1, t := 1)",
            "hoeffding does not apply: its hypothesis `independent(X[i] for i in S)` could not be shown",
        ),
        (
            "set T\ndistribution p on T\nreal z[i] in [0, 1] for i in T\n"
            "sqrt(sum(p[i] * z[i] for i in T)) <= sum(p[i] * sqrt(z[i]) for i in T)"
            "  by jensen(f(u) := sqrt(u), w := p, x := z, a := 0, b := 1)",
            "jensen does not apply: it needs `sqrt(",
        ),
        ("E[Y]^2 <= E[Y]  by moment(X := Y)", "no claim is named `moment`: did you mean `moments`?"),
        ("E[Y]^2 <= E[Y]  by folklore(X := Y)", "neither an earlier claim nor a lemma of the library"),
    ],
)
def test_a_citation_that_does_not_apply_says_why(body, note):
    [found] = result_of(body).notes
    assert found.startswith(note)


@pytest.mark.parametrize(
    ("instance", "place", "message"),
    [
        ("tail(Q := X)", "Q", "tail has no name Q: its names are t, X"),
        ("tail(t := X + 1)", "X + 1", "t is not random in tail"),
        ("tail(X := W)", "W", "W is not declared"),
        ("tail(X := X, X := 1)", "X", "already stands for something"),
        ("tail(t[i] := i)", "t", "t takes no index, not 1"),
        ("tail(t := 1..2)", "1..2", "expected a single value for t"),
        ("tail(t := (1, 2))", "(1, 2)", "expected a number for t"),
        ("tail(t := 1; 2)", ";", "expected `,` or `)`"),
        ("triangle(x := 1)", "1", "write `x[i] := ...`"),
        ("triangle(x[i] := 1 +)", ")", "expected an expression"),
        ("triangle(S := [0, 1])", "[0, 1]", "S is a finite set"),
        ("minimum(j := 1)", "j", "is for every j already"),
        ("rank-of-product(M[i,j] := 1)", "M", "rank-of-product defines M"),
        (", ".join(["tail(t := 1)"] * 21), "tail", "limit of 20"),
    ],
)
def test_a_bad_instance_is_an_error_at_its_place(instance, place, message):
    """Also where the step needs no help."""
    with pytest.raises(InputError) as caught:
        result_of(f"H(X) >= 0  by {instance}")
    assert message in caught.value.message
    assert caught.value.span.text == place


@pytest.mark.parametrize(
    "reason",
    ["tail (X := anything at all)", "definition(Z := the sum of both)", "definition(Z := XY)", "tail(twice)"],
)
def test_prose_with_brackets_is_still_prose(reason):
    assert result_of(f"H(X) >= 0  by {reason}").verdict == "proved"


def test_an_instance_is_printed_and_is_part_of_a_results_key():
    one, other = (claim_of(f"E[Y]^2 <= E[Y^2|Z]  by the tail(X := Y, t := {t}) given Z") for t in "12")
    assert claim_of(to_text(one).partition(":")[2]).steps == one.steps != other.steps
    assert Keys().claim(one) != Keys().claim(other)
