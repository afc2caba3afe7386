from pathlib import Path

import pytest

from proofcheck.notation import parse_claim, parse_claims, read_source, reading, to_text
from proofcheck.source import InputError, Source

CASES = sorted((Path(__file__).parents[1] / "cases/claims").glob("*.claims"))


def parse(text):
    return parse_claims(Source("a.claims", text))


def premises(*arguments):
    return [to_text(premise) for premise in parse_claim(*arguments).premises]


def test_all_the_cases_are_read():
    parsed = [parse_claims(read_source(path)) for path in CASES]
    assert [error for file in parsed for error in file.errors] == []
    assert sum(len(file.claims) for file in parsed) == 100


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("\n", "  # é\n\n").rstrip(),
    ],
)
def test_files_as_people_save_them(tmp_path, resave):
    clean = read_source(CASES[1])
    (tmp_path / "a.claims").write_bytes(resave(clean.text).encode())
    assert parse_claims(read_source(tmp_path / "a.claims")) == parse_claims(clean)


def test_unreadable_files_name_the_cause(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes("x = x\n# é".encode("latin-1"))
    with pytest.raises(InputError, match="a:2:3: this file is not UTF-8"):
        read_source(tmp_path / "a")
    with pytest.raises(InputError, match="b:1:1: this file cannot be read: No such file"):
        read_source(tmp_path / "b")
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 5)
    with pytest.raises(InputError, match="limit of 5 bytes"):
        read_source(tmp_path / "a")
    assert "limit of 2,000,000 characters" in parse("x" * 2_000_001).errors[0].message


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("real x > 0", ["real x in (0, inf)"]),
        ("real x <= 1, y, z in ℝ", ["real x in (-inf, 1]", "real y, z in (-inf, inf)"]),
        ("integer n in 1..5", ["integer n in 1..5"]),
        ("function f: (S, T) -> U", ["function f: S * T -> U"]),
        ("distribution P on (S, T)", ["distribution P on S * T"]),
        ("concave function f on (0, 1)", ["concave function f on (0, 1)"]),
        ("convex function f: [0, 1] → ℝ", ["convex function f on [0, 1]"]),
        ("random X[0] ∼ P", ["random X[0] ~ P"]),
        ("random Z = X + Y", ["let Z = X + Y"]),
        ("assume 0 < x < 1, y = 2", ["assume 0 < x and x < 1", "assume y = 2"]),
        ("assume X → (Y,W) → A*", ["assume X -> (Y, W) -> Astar"]),
        ("assume X/Y,W/Z", ["assume X -> (Y, W) -> Z"]),
        ("assume X - Y - Z", ["assume X -> Y -> Z"]),
        ("assume X1.X2.X3", ["assume independent(X1, X2, X3)"]),
        ("assume X ⊥ Y,W | Z", ["assume independent(X, (Y, W) | Z)"]),
        ("assume X:Y,Z", ["assume H(X | Y, Z) = 0"]),
        ("assume x/y/z > 0", ["assume x / y / z > 0"]),
        ("let d = a\n    - b\n  + c", ["let d = a - b + c"]),
        ("let d = a *\n  b", ["let d = a * b"]),
        ("for a, b in S:\n let d[a,b] = 1", ["for a in S:\n  for b in S:\n    let d[a, b] = 1"]),
    ],
)
def test_premises(line, read):
    assert premises(f"{line}\n-1 <= 0") == read


def test_itip_constraints_follow_the_claim():
    assert premises("I(X;Y) >= I(X;Z)\nX/Y/Z\nH(Y) == 1") == ["assume X -> Y -> Z", "assume H(Y) = 1"]


def test_a_hypothesis_may_follow_the_chain():
    assert premises("x^2 >= x, if x >= 1, y > 0") == ["assume x >= 1", "assume y > 0"]


def test_extra_premises_may_be_a_block():
    assert premises("x = x", ["for i in S:\n  y[i] > 0"]) == ["for i in S:\n  assume y[i] > 0"]


def test_extra_declarations_come_first_and_assumptions_last():
    assert premises("real y\nx <= y", ["x <= y", "real x"]) == ["real x", "real y", "assume x <= y"]


@pytest.mark.parametrize(
    "text",
    ["H(XY) <= H(X) + H(Y)", "I(X;YZ) >= I(X;Y)", "H(X1X2) = H(X2X1)", "E[cX] = c E[X]", "2ab <= a^2 + b^2"],
)
def test_letters_run_together_are_ambiguous(text):
    with pytest.raises(InputError, match="is ambiguous: write"):
        parse_claim(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sum(x_i for i in S) = 0", "write `x[i]`"),
        ("pᵢ >= 0 for i in S", "write `p[i]`"),
        ("sum(M_ij for i, j in S) = 0", "write `M[i,j]`"),
        ("sum(q_arm for arm in S) = 0", "write `q[arm]`"),
        ("eˣʸ >= x * y", "write `x*y`"),
        ("xlogx >= x - 1", "write `log(x)`"),
        ("Var[X + Y] = VarX + VarY", "write `Var(X)`"),
        ("assume 0 < p, q <= 1\np * q <= 1", "give `p` and `q` both bounds"),
        ("assume x, y > 0\nx * y > 0", "a relation for each name"),
        ("sin x <= 1", "expected a bracket after `sin`"),
        ("sgn(x) <= 1", "`sgn` is not in the notation"),
        ("n choose k >= 1", "`choose` is not in the notation"),
    ],
)
def test_what_would_be_read_as_another_claim_is_refused(text, message):
    with pytest.raises(InputError) as caught:
        parse_claim(text)
    assert message in caught.value.message


@pytest.mark.parametrize(
    "text",
    [
        "H(XY) >= 0",
        "random XY\nH(XY) <= H(X)",
        "H(key) <= H(k) + H(Key)",
        "pi > p * i",
        "assume a < b, c < 1, 0 < d, d < 1\nlogit < expense",
        "sum(x_max + x_n for i in 1..n) = 0",
        "real x_i\nsum(x_i for i in S) = 0",
        "let sgn[x] = x for x in S\nsgn(1) = 1",
    ],
)
def test_other_long_names_are_one_variable(text):
    assert len(parse_claim(text).steps) == 1


def test_a_chain_with_remarks():
    parsed = parse(
        'claim fact-2.1/step-1 "A # title": x = x\n'
        "claim b expect refuted:\n"
        "  a = (b +   # open\n"
        "c)           by fact-2.1/step-1, and the rest. given Past[t], Y\n"
        "    + d\n"
        "    <= e     by the bound given in class  expect refuted\n"
        "    < f for t in S  expect proved by algebra\n"
    )
    first, second = parsed.claims
    assert (first.name, first.title, second.expect) == ("fact-2.1/step-1", "A # title", "refuted")
    assert [to_text(step) for step in second.steps] == ["a = (b + c) + d", "(b + c) + d <= e", "e < f"]
    assert [(step.span.line, step.reason, step.expect, step.cites) for step in second.steps] == [
        (3, "fact-2.1/step-1, and the rest.", None, (first,)),
        (6, "the bound given in class", "refuted", ()),
        (7, "algebra", "proved", ()),
    ]
    assert [to_text(node) for node in second.steps[0].given + second.over] == ["Past[t]", "Y", "t in S"]


def test_a_chain_may_stand_in_a_for_block():
    assert parse_claim("for t in S:\n  x[t] >= 0.") == parse_claim("x[t] >= 0 for all t in S")


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("claim a:\n  H(X >= 0", "2:11", "to close the `(`"),
        ("claim a\n  x = x", "1:8", "or `:`"),
        ("claim a:\n  real x", "1:1", "expected a chain"),
        ("claim a:\n  x = x\n  H(X) = 0", "3:3", "one chain"),
        ("claim a:\n  x = x\n  assume x > 0", "3:3", "come before the chain"),
        ("claim a:\n  asume x > 0\n  x = x", "2:3", "did you mean `assume`"),
        ("claim a:\n  x = x expect tested", "2:9", "`expect refuted` or `expect proved`"),
        ("claim a:\n  assume x > 0 by luck\n  x = x", "2:16", "belong to the steps"),
        ("claim a:\n  real H[i] for i in S\n  x = x", "2:8", "is an operator"),
        ("claim a:\n  for t in S:\n  x = x", "2:3", "indented"),
        ("claim a:\n  x = y for x in S\n  = z for x in T", "3:11", "one `for`"),
        ("setting one:\n  real x\nclaim a using onr: x = x", "3:1", "did you mean `one`"),
        ("setting s:\n  x = x", "2:3", "only declarations"),
        ("setting s:\nsetting s:", "2:1", "already a setting named `s`, at a.claims:1"),
        ("x = x", "1:1", "expected `claim`"),
        ('import "none.claims"', "1:1", "no such file"),
        ('import "notes.txt"', "1:1", "a claims file"),
        ("import other", "1:1", "in quotes"),
    ],
)
def test_an_error_costs_only_its_own_claim(text, place, message):
    parsed = parse(text + "\nclaim sound:\n  y = y\n")
    [error] = parsed.errors
    assert str(error).startswith(f"a.claims:{place}: ")
    assert message in error.message
    assert [claim.name for claim in parsed.claims] == ["sound"]


def test_a_line_of_citations_has_a_limit():
    parsed = parse("".join(f"claim c{n}: x = x by c{n - 1}\n" for n in range(102)))
    assert [(error.span.line, "limit of 100" in error.message) for error in parsed.errors] == [(102, True)]


def test_two_claims_about_numbers_are_not_a_claim_and_a_constraint():
    with pytest.raises(InputError, match="one chain"):
        parse_claim("x > 0\nx > 1")


def test_imports_are_citable_but_not_checked_again(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/base.claims").write_text("setting s:\n  real x\nclaim lemma using s: x = x")
    (tmp_path / "lib/more.claims").write_text('import "base.claims"\nsetting t using s:\n  real y')
    text = 'import "lib/more.claims"\nimport "lib/base.claims"\nclaim a using t: x = y by lemma'
    parsed = parse_claims(Source(str(tmp_path / "a.claims"), text))
    [claim] = parsed.claims
    assert not parsed.errors
    assert [to_text(premise) for premise in claim.premises] == ["real x", "real y"]
    assert [cited.name for cited in claim.steps[0].cites] == ["lemma"]


@pytest.mark.parametrize("target", ["a", "b"])
def test_a_cycle_of_imports_is_an_error(tmp_path, target):
    (tmp_path / "a.claims").write_text(f'import "{target}.claims"\nclaim a: x = x')
    (tmp_path / "b.claims").write_text('import "./a.claims"')
    parsed = parse_claims(read_source(tmp_path / "a.claims"))
    assert ["imports itself" in error.message for error in parsed.errors] == [True]
    assert len(parsed.claims) == 1
