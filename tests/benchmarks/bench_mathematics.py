"""Claims with matrices, calculus and named laws: verdicts and times, and models a second beside Hypothesis.

python tests/benchmarks/bench_mathematics.py
"""

import csv
import statistics
import time
from collections import Counter
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from proofcheck.checker import check_claim
from proofcheck.core.analysis.elaborate import elaborate
from proofcheck.notation import parse_claim, parse_claims, read_source
from proofcheck.options import Options
from proofcheck.search.analysis import Search

CASES = Path(__file__).parents[1] / "cases"
IDENTITY = "matrix A, B in R^(3×3)\ntranspose(A * B) = transpose(B) * transpose(A)"
EXAMPLES = 2000


def verdicts(folder):
    with (folder / "answers.tsv").open(encoding="utf-8") as table:
        truths = {
            row["name"]: row["truth"] for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        }
    tally, times = Counter(), []
    for path in sorted(folder.glob("*.claims")):
        for claim in parse_claims(read_source(path)).claims:
            started = time.process_time()
            tally[f"{truths[claim.name]} {check_claim(claim, Options()).verdict}"] += 1
            times.append(time.process_time() - started)
    print(f"{folder.name}: {', '.join(f'{count} {kind}' for kind, count in sorted(tally.items()))}")
    print(f"  CPU s: median {statistics.median(times):.2f}, most {max(times):.1f}")


def searched():
    search = Search(elaborate(parse_claim(IDENTITY)).goals[0], Options(effort=10), lambda _: None)
    started = time.process_time()
    search.finish()
    return search.models / (time.process_time() - started)


def by_hypothesis():
    matrices = arrays(float, (3, 3), elements=st.floats(-10, 10))

    @settings(
        max_examples=EXAMPLES,
        database=None,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(matrices, matrices)
    def test(a, b):
        assert np.allclose((a @ b).T, b.T @ a.T)

    started = time.process_time()
    test()
    return EXAMPLES / (time.process_time() - started)


if __name__ == "__main__":
    ours, plain = searched(), by_hypothesis()
    print(f"(AB)^T = B^T A^T: {ours:,.0f} models a second, {ours / plain:,.0f} times Hypothesis's")
    verdicts(CASES / "mathematics")
    verdicts(CASES / "course")
