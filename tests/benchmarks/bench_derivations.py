"""How many true claims get a derivation, and what finding one, checking it and giving up cost.

Run from the repository's root: python tests/benchmarks/bench_derivations.py
"""

import csv
from pathlib import Path
from statistics import median
from time import process_time

from proofcheck.core.elaborate import elaborate
from proofcheck.kernel.derivation import check
from proofcheck.notation import parse_claim, parse_claims, read_source
from proofcheck.options import Options
from proofcheck.provers import calculus, derivation, shannon
from proofcheck.provers.tables import exact_sizes
from proofcheck.search import Search

CASES = Path(__file__).parents[1] / "cases" / "claims"
STEPS = Path(__file__).with_name("steps.txt")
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
    if times:
        print(f"  {label:20} {len(times):3}   median {median(times):5.0f} ms   worst {max(times):5.0f} ms")


def true_cases():
    with (CASES / "answers.tsv").open(encoding="utf-8") as table:
        rows = csv.DictReader(table, delimiter="\t")
        names = {row["name"] for row in rows if row["provable"] in ("rule", "hard")}
    files = [parse_claims(read_source(path)) for path in sorted(CASES.glob("*.claims"))]
    return [claim for parsed in files for claim in parsed.claims if claim.name in names]


def measure(title, claims):
    print(f"{title}: {len(claims)} claims")
    times = {"found": [], "checked": [], "given up": [], "searched instead": []}
    for claim in claims:
        [goal] = elaborate(claim).steps
        if shannon.prove(goal):
            continue
        certificate, spent = timed(derivation.prove, goal)
        if certificate:
            times["found"].append(spent)
            times["checked"].append(timed(check, goal, certificate)[1])
        else:
            findings, searching = timed(Search(goal, Options(explain=False)).finish)
            times["given up"].append(spent)
            times["searched instead"].append(searching)
            print(f"  {'REFUTED' if findings.refutation else 'no derivation'}: {claim.name}")
    for label, spent in times.items():
        report(label, spent)


def main():
    print("Other provers")
    for label, prover, texts in (
        ("calculus", calculus.prove, ONE_VARIABLE),
        ("tables", exact_sizes, IDENTITIES),
    ):
        goals = [elaborate(parse_claim(text)).steps[0] for text in texts]
        prover(goals[0])  # imports are not what is measured
        report(label, [timed(prover, goal)[1] for goal in goals])
    measure("The cases", true_cases())
    measure("Steps of lectures", parse_claims(read_source(STEPS)).claims)


if __name__ == "__main__":
    main()
