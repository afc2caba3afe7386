from fractions import Fraction

import pytest

from proofcheck.notation import parse_expression, replace, to_latex, to_text, walk
from proofcheck.notation.tree import Call, Comprehension, Generator, Index, Name, Number
from proofcheck.source import InputError

a, b, c, X, Y, Z, S = map(Name, "abcXYZS")


def call(operator, *args, given=()):
    return Call(operator, args, given)


def number(value):
    return Number(Fraction(value))


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a - b + c", call("+", a, call("neg", b), c)),
        ("a - (b + c)", call("+", a, call("neg", call("+", b, c)))),
        ("a / b * c", call("*", call("/", a, b), c)),
        ("a / b / c", call("/", call("/", a, b), c)),
        ("-a^b", call("neg", call("^", a, b))),
        ("a^b^c", call("^", a, call("^", b, c))),
        ("a^-b * c", call("*", call("^", a, call("neg", b)), c)),
        ("a(b)", Index(a, (b,))),
        ("a (b + c)", call("*", a, call("+", b, c))),
        ("a (b, c)", Index(a, (b, c))),
        ("a[b][c]", Index(Index(a, (b,)), (c,))),
        ("a[1..b-1]", Index(a, (call("..", number(1), call("+", b, call("neg", number(1)))),))),
        ("0.1", number("1/10")),
        ("1e-9", number("1/1000000000")),
        ("H (X | Y)", call("H", X, given=(Y,))),
        ("I(X; Y,Z)", call("I", X, call("tuple", Y, Z))),
        ("E * H", call("*", Name("E"), Name("H"))),
        ("a < b <= c", call("and", call("<", a, b), call("<=", b, c))),
        ("a or not b and c", call("or", a, call("and", call("not", b), c))),
        ("(a, b]", call("(]", a, b)),
        (
            "inf(a for a, b in S if c)",
            call("inf", Comprehension(a, (Generator("a", S), Generator("b", S, c)))),
        ),
    ],
)
def test_trees(text, tree):
    assert parse_expression(text) == tree


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("I(X;Y ) = H(X)−H(X|Y )", "I(X; Y) = H(X) - H(X | Y)"),
        ("I(X;(Y,Z))", "I(X; Y, Z)"),
        ("I(X:Y) == .5 H(X)", "I(X; Y) = 0.5 * H(X)"),
        ("a·b × c ≤ ∞", "a * b * c <= inf"),
        ("θ∗ ≠ λ", "thetastar != lambda"),
        ("a'* + 1", "astar' + 1"),
        ("a∗(θ∗)", "astar[thetastar]"),
        ("H(A*|Y) + L[A^*] + A* - 1", "H(Astar | Y) + L[Astar] + Astar - 1"),
        ("A*B + A* 2 + A*(b) + A *-1 + A*|b|", "A * B + A * 2 + A * b + A * (-1) + A * abs(b)"),
        ("q(a′) q(a')", "q[a'] * q[a']"),
        ("𝔼[𝑋₁] + ϵ + é", "E[X_1] + epsilon + é"),
        ("‖M‖²_F + ‖M‖2F + ‖M‖_F^2 + ||M||_F**2", " + ".join(["frobenius(M)^2"] * 4)),
        ("x² y⁻¹² n!", "x^2 * y^(-12) * factorial(n)"),
        ("2ⁿ⁻¹ e⁻ˣ H(X)⁽ⁿ⁺¹⁾ᵏ", "2^(n - 1) * e^(-x) * H(X)^((n + 1) * k)"),
        ("pᵢ + Mᵢⱼ′", "p_i + M_ij'"),
        ("√x + √(x + 1)^2 + 2√x", "sqrt(x) + sqrt(x + 1)^2 + 2 * sqrt(x)"),
        ("d log T / log log n", "d * log(T) / log(log(n))"),
        ("log x/log y + log n / n + √x/2", "log(x) / log(y) + log(n) / n + sqrt(x) / 2"),
        ("x^2y + 2^3 n + e^x(1)", "x^2 * y + 2^3 * n + e^x[1]"),
        ("size({0, 1, 2, ..., n})", "size(0..n)"),
        ("1/2log(n)", "1 / 2 * log(n)"),
        ("||x| - |y|| + 2|x||y|", "abs(abs(x) - abs(y)) + 2 * abs(x) * abs(y)"),
        ("E(2|X|) + E[|X| | Y] + E[X | |Y|]", "E[2 * abs(X)] + E[abs(X) | Y] + E[X | abs(Y)]"),
        ("Pr[|X| >= 2|Y = 1]", "Pr(abs(X) >= 2 | Y = 1)"),
        ("P(X = 1 | Y) + P(x)", "Pr(X = 1 | Y) + P[x]"),
        ("D(P||F) + KL(P ‖ F) + D_KL(P, F) + D(P, F)", "KL(P || F) + KL(P || F) + KL(P || F) + D[P, F]"),
        ("KL(law(Y|X=x)||Q)", "KL(law(Y | X = x) || Q)"),
        ("1{X ∈ {0, 1}} + 𝟙{X ∉ S}", "ind(X in {0, 1}) + ind(not X in S)"),
        ("law(X|Y=y)[x] law(X)(x)", "law(X | Y = y)[x] * law(X)[x]"),
        ("max{a, b} e^{-x} Pr{X > 1 & Y > 1}", "max(a, b) * e^(-x) * Pr(X > 1 and Y > 1)"),
        ("½Ｈ（Ｘ｜Ｙ）", "0.5 * H(X | Y)"),
        ("sqrt(H S T) f (x)", "sqrt(H * S * T) * f(x)"),
        ("Pr(c*|X| > 2|Y| | Z)", "Pr(c * abs(X) > 2 * abs(Y) | Z)"),
        ("⌊x⌋ ⌈y⌉", "floor(x) * ceil(y)"),
        ("[a + b] * f(x)(1 - p)", "(a + b) * f(x) * (1 - p)"),
        ("∑(x for i ∈ [n] for j in {1, …, m})", "sum(x for i in 1..n, j in 1..m)"),
        ("sup(f(x) for f: S × T → (0, 1))", "sup(f(x) for f: S * T -> (0, 1))"),
        ("H(X[i] for i in S, Y | Z)", "H((X[i] for i in S), Y | Z)"),
        ("a\u00a0+\u2009b\u200b", "a + b"),
    ],
)
def test_spellings(written, plain):
    assert parse_expression(written) == parse_expression(plain)
    assert to_text(parse_expression(written)) == plain


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("H(X", 4, "`)` to close the `(` at 1:2"),
        ("a + * b", 5, "expected an expression, found `*`"),
        ("x 2", 3, "found `2`"),
        ("x½", 2, "U+00BD"),
        ("x¼", 2, "U+00BC"),
        ("x⁻", 3, "expected an expression"),
        ("x > 0 => y > 0", 7, "`assume` for a hypothesis"),
        ("x > 0 // plainly", 7, "a comment starts with `#`"),
        ("a/2b", 4, "above or below"),
        ("{0, 2, ..., n}", 8, "a run of terms"),
        ("log 1/p", 6, "inside or outside the function"),
        ("exp -x/2", 7, "inside or outside the function"),
        ("e^-2x", 5, "inside or outside the exponent"),
        ("2^2n", 4, "inside or outside the exponent"),
        ("log 2 x", 7, "inside or outside"),
        ("H(X Y)", 3, "`X,Y` for a pair"),
        ("H(X|Y|Z)", 8, "to close"),
        ("E X", 3, "a bracket after the operator `E`"),
        ("sum_x P[x]", 7, "a bracket after the operator `sum`"),
        ("x >= 0 where x > 0", 8, "`where` is not read"),
        ("H(X) >= 0  (chain rule)", 12, "looks like a remark"),
        ("a = H(X)  (3.2)", 11, "looks like a remark"),
        ("a >= 0   Jensen", 10, "looks like a remark"),
        ("I(X, Y)", 7, "`;`"),
        ("KL(P | Q)", 6, "`||`"),
        ("log(a, b)", 1, "one argument"),
        ("sum(x)", 1, "expected a `for`"),
        ("H(X1, ..., Xn)", 7, "`X[1..n]`"),
        ("‖x", 3, "to close"),
        ("a ⊕ b", 3, "U+2295 circled plus"),
        ("X -> Y", 1, "three or more"),
        ("1e999999", 1, "limit of 1,000"),
        ("9" * 5000, 1, "limit of 1,000 digits"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors(text, column, message):
    with pytest.raises(InputError) as caught:
        parse_expression(text)
    assert message in caught.value.message
    assert caught.value.span.column == column


@pytest.mark.parametrize(
    "opening", ["(", "[", "{", "E[", "f(", "-", "√", "x^", "x/", "not ", "|", "log ", "1{"]
)
def test_deep_nesting_is_refused(opening):
    with pytest.raises(InputError, match="limit of 60 levels"):
        parse_expression(opening * 50_000 + "x")


def test_the_deepest_tree_can_be_printed_and_compared():
    text = "sum(1 - 2 * " * 59 + "x" + " for i in S)" * 59
    assert to_text(parse_expression(text)) == text
    assert to_latex(parse_expression(text)).count("sum") == 59


def test_long_sums_are_flat():
    assert len(parse_expression(" - ".join(["x"] * 5000)).args) == 5000


def test_spans_cover_what_was_written():
    texts = [node.span.text for node in walk(parse_expression("(α + 1)·H(A*) − 2"))]
    assert texts[1:] == ["(α + 1)·H(A*)", "α + 1", "α", "1", "H(A*)", "A*", "− 2", "2"]


def test_replace_changes_one_occurrence():
    tree = parse_expression("x + f(x)")
    assert to_text(replace(tree, tree.args[1].indices[0], Name("y"))) == "x + f(y)"


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (
            "I(A*; A, L[A] | θ) >= 2 frobenius(M)^2",
            r"I(A^{*}; A, L_{A} \mid \theta) \ge 2 \lVert M \rVert_F^{2}",
        ),
        ("sum(x[t] for t in 1..T)^2", r"\left(\sum_{t=1}^{T} x_{t}\right)^{2}"),
        ("sum(a + b for x in S) - c", r"\sum_{x \in S} (a + b) - c"),
        ("a * (b + c) * 2", r"a \cdot (b + c) \cdot 2"),
        ("2 * (1/3)", r"2 \cdot \frac{1}{3}"),
        ("W[x][y] + X[1..n]", r"W_{x}(y) + X_{1:n}"),
        ("sum(x[i] for i in 1..n) + i", r"\left(\sum_{i=1}^{n} x_{i}\right) + i"),
        ("x[i]^2 + x[i]^n + size(m..n)", r"x_{i}^{2} + (x_{i})^{n} + \lvert [m:n] \rvert"),
        ("size(calX) + thetahat", r"\lvert \mathcal{X} \rvert + \hat{\theta}"),
        ("regret + 1e-9", r"\mathit{regret} + 0.000000001"),
    ],
)
def test_latex(text, latex):
    assert to_latex(parse_expression(text)) == latex
