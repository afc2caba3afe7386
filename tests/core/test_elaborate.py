import pytest

from proofcheck.core.elaborate import elaborate
from proofcheck.notation import parse_claim, parse_claims, to_text
from proofcheck.source import InputError, Source


def meaning(text):
    return elaborate(parse_claim(text.replace(" ;; ", "\n")))


@pytest.mark.parametrize(
    ("text", "inferred"),
    [
        ("I(X;Y|Z) <= c * H(X)", ["real c", "random X, Y, Z"]),
        ("H(P) + KL(P || Q) >= 0", ["set S", "distribution P, Q on S"]),
        ("KL(law(X) || Q) >= 0", ["set S", "distribution Q on S", "random X in S"]),
        ("KL(bernoulli(p) || bernoulli(q)) >= 0", ["real p, q"]),
        ("KL(P || Q) >= S", ["set S'", "real S", "distribution P, Q on S'"]),
        ("sum(x for i in T) = size(T) * x", ["set T", "real x"]),
        ("e^pi > 0", []),
    ],
)
def test_undeclared_names_are_typed_by_their_use(text, inferred):
    assert list(map(to_text, meaning(text).premises)) == inferred


@pytest.mark.parametrize(
    ("text", "culprit", "message"),
    [
        ("E[c*X] = c*E[X]", "c", "used both as a random variable and as a real"),
        ("f(x) <= 1", "f", "not declared"),
        ("sum(i for i in 1..n) >= 0", "n", "integer n"),
        ("real a, b ;; a(b + 1) = 0", "a(b + 1)", "a \\* "),
        ("set S ;; random X in S ;; E[X] = 0", "X", "expected a number, but X is a member of S"),
        ("set S, T ;; random X in S ;; random Y in T ;; Pr(X = Y) = 0", "X = Y", "cannot compare"),
        ("set S, T ;; distribution P on S ;; sum(P[y] for y in T) = 1", "y", "expected a member of S"),
        ("set S, T ;; distribution P on S ;; distribution Q on T ;; KL(P || Q) = 0", "Q", "same finite set"),
        ("set S ;; real w[i] for i in S ;; KL(w || w) = 0", "w", "expected a distribution"),
        ("real p in [0, 1] ;; H(p) <= 1", "p", "hb"),
        ("Pr(X) <= 1", "X", "expected an event"),
        ("real x ;; real x ;; x = x", "x", "already declared"),
        ("let x = x + 1 ;; x = 0", "x", "not declared above"),
        ("let x[t] = x[t] + 1 for t in 1..3 ;; x[1] = 0", "x[t]", "before it has a value"),
        ("let x[t] = x[t+1] for t in 1..3 ;; x[1] = 0", "x[t]", "before it has a value"),
        (
            "for t in 1..3:\n  random A[t] ~ law(B[t])\n  random B[t]\nH(A[1]) = 0",
            "A[t]",
            "before it has a value",
        ),
        ("for t in 1..3:\n  let x = t\nx = 0", "x", "x\\[t\\]"),
        ("set S, T ;; real M[i,j] for i in S, j in T ;; trace(M) = 0", "M", "square"),
        ("sum(x for x in [0, 1]) = 0", "[0, 1]", "infinite"),
        ("random X, Y ;; let Err = (X != Y) ;; H(X | Err, Y) >= 0", "Err", "is an event"),
        ("set S\nfor t in 1..2:\n  distribution R[x,t] = 1 for x in S\n0 = 0", "R[x,t]", "last indices"),
        ("random X, Y ;; let V[t] = (X, Y) for t in 1..2 ;; min(V, 1) = 0", "V", "expected numbers"),
        ("set S ;; random A[t] in S for t in 1..2 ;; max(A[1..2], 0) = 0", "A[1..2]", "expected numbers"),
        ("base 1 ;; log(2) = 1", "1", "above 1"),
    ],
)
def test_a_type_error_points_at_its_cause(text, culprit, message):
    with pytest.raises(InputError, match=message) as caught:
        meaning(text)
    assert caught.value.span.text == culprit


def test_with_a_setting_an_undeclared_name_suggests_the_nearest():
    text = "setting s:\n  random theta\nclaim c using s:\n  H(thta) >= 0\n"
    [claim] = parse_claims(Source("a.claims", text)).claims
    with pytest.raises(InputError, match="did you mean theta"):
        elaborate(claim)


@pytest.mark.parametrize(
    ("chain", "relation"),
    [
        ("a = b = c", "="),
        ("a = b <= c", "<="),
        ("a < b <= c", "<"),
        ("a >= b > c", ">"),
        ("a != b = c", "!="),
        ("a <= b >= c", None),
        ("a != b != c", None),
        ("a != b < c", None),
        ("a <= b", None),
    ],
)
def test_a_chain_concludes_what_its_relations_add_up_to(chain, relation):
    conclusion = meaning(chain).conclusion
    assert (conclusion and conclusion.statement.relation) == relation


def test_a_loop_may_name_later_lines_at_earlier_rounds():
    context = meaning(
        "for t in 1..3:\n  let N[t] = sum(A[s] for s in 1..t-1)\n  random A[t] ~ bernoulli(1 / (1 + N[t]))\n"
        "E[N[3]] <= 2"
    ).context
    assert context.declarations["N"].body.random
    assert context.declarations["A"].order((1,)) < context.declarations["N"].order((2,))
