"""How long real inequalities take to prove, to check, and to give up on."""

from pathlib import Path
from statistics import median
from time import process_time

from proofcheck.core.elaborate import elaborate
from proofcheck.kernel import calculus, derivation
from proofcheck.notation import parse_claim, parse_claims, read_source
from proofcheck.provers.calculus import prove as by_calculus
from proofcheck.provers.derivation import prove
from proofcheck.provers.tables import exact_sizes

TEXTBOOK = Path(__file__).parents[1] / "provers" / "derivation" / "textbook.txt"
ONE_VARIABLE = (
    "1 - x <= exp(-x)",
    "hb(p) <= log(2)",
    "x * log(x) >= -1/e",
    "(exp(x) + exp(-x)) / 2 <= exp(x^2 / 2)",
    "exp(pi * sqrt(163)) < 262537412640768744",
)
IDENTITIES = ("Var[X] = E[Var[X | Y]] + Var[E[X | Y]]", "I(X;Y) = H(X) - H(X|Y)", "E[E[X | Y]] = E[X]")


def timed(function, *args):
    started = process_time()
    return function(*args), 1000 * (process_time() - started)


def report(label, times):
    print(f"{label:32} {len(times):3}   median {median(times):6.1f} ms   worst {max(times):6.1f} ms")


def compare(label, goals, prover, checker):
    attempts = [(goal, *timed(prover, goal)) for goal in goals]
    report(f"{label}, proved", [time for _, certificate, time in attempts if certificate])
    report(f"{label}, checked", [timed(checker, goal, found)[1] for goal, found, _ in attempts if found])
    if failures := [time for _, certificate, time in attempts if not certificate]:
        report(f"{label}, given up", failures)


def main():
    first, *others = [elaborate(parse_claim(text)).steps[0] for text in (*ONE_VARIABLE, *IDENTITIES)]
    by_calculus(first), exact_sizes(others[-1])  # imports are not what is measured
    goals = [first, *others]
    compare("calculus", goals[: len(ONE_VARIABLE)], by_calculus, calculus.check)
    report("symbolic tables", [timed(exact_sizes, goal)[1] for goal in goals[len(ONE_VARIABLE) :]])
    claims = parse_claims(read_source(TEXTBOOK)).claims
    compare("textbook", [elaborate(claim).steps[0] for claim in claims], prove, derivation.check)


if __name__ == "__main__":
    main()
