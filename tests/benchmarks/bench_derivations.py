"""How many of the true cases get a derivation, and what finding, checking and failing cost.

Run from the repository's root: python tests/benchmarks/bench_derivations.py
"""

import csv
from pathlib import Path
from statistics import median
from time import process_time

from proofcheck.core.elaborate import elaborate
from proofcheck.kernel.derivation import check
from proofcheck.notation import parse_claims, read_source
from proofcheck.provers import derivation

CASES = Path(__file__).parents[1] / "cases" / "claims"


def timed(function, *args):
    started = process_time()
    return function(*args), process_time() - started


def main():
    with (CASES / "answers.tsv").open(encoding="utf-8") as table:
        rows = {row["name"]: row for row in csv.DictReader(table, delimiter="\t")}
    seconds = {"found": [], "checked": [], "not found": []}
    for path in sorted(CASES.glob("*.claims")):
        for claim in parse_claims(read_source(path)).claims:
            if rows[claim.name]["provable"] in ("rule", "hard") and path.stem != "shannon":
                [goal] = elaborate(claim).steps
                certificate, spent = timed(derivation.prove, goal)
                seconds["found" if certificate else "not found"].append(spent)
                if certificate:
                    seconds["checked"].append(timed(check, goal, certificate)[1])
                else:
                    print(f"no derivation: {claim.name} ({rows[claim.name]['provable']})")
    for kind, times in seconds.items():
        typical, most = median(times) * 1000, max(times) * 1000
        print(f"{kind:>9}: {len(times):2} claims, median {typical:.0f} ms, most {most:.0f} ms")


if __name__ == "__main__":
    main()
