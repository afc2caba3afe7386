NOTES = r"""
\begin{theorem}\label{thm:processing}
Suppose that $X \to Y \to Z$. Then $I(X;Y) \ge I(X;Z)$.
\end{theorem}
\begin{proof}
We have \begin{equation}\label{eq:split} I(X;Y) = I(X;Y,Z) \ge I(X;Z). \end{equation}
\end{proof}
\section{Algebra}
We have $$(a+b)^2 = (a+b)(a+b) = a^2 - 2ab + b^2.$$
Also $\int_0^1 2 f(x) \,dx = 2 \int_0^1 f(x) \,dx$, and $\Foo(X) \le H(X)$.
"""


def test_the_claims_have_the_verdicts_of_the_notes(run, write, steps):
    write("a.tex", NOTES)
    text = run("extract", "a.tex").stdout
    write("a.claims", text)
    in_notes, in_claims = (
        [(step["reading"], step["verdict"]) for step in steps(f)] for f in ("a.tex", "a.claims")
    )
    assert in_claims == in_notes[:-2]
    assert [verdict for _, verdict in in_claims] == ["proved"] * 4 + ["refuted"]
    assert "claim thm-processing using with-X-Y-Z expect proved:\n  I(X; Y) >= I(X; Z)\n" in text
    assert "setting with-X-Y-Z:\n  random X, Y, Z\n  assume X -> Y -> Z\n" in text
    assert "claim eq-split" in text
    assert "# Line 10. Tested on numbers only" in text
    assert "# Line 10. Not checked: \\Foo is not defined." in text


def test_only_notes_are_extracted(run, write):
    write("a.claims", "H(X) >= 0")
    done = run("extract", "a.claims")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "expected notes" in done.stderr
