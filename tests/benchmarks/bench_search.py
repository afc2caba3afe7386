"""The search beside plain Hypothesis and PSITIP: models a second, and the time to refute Ingleton.

python tests/benchmarks/bench_search.py [PYTHON_WITH_PSITIP]
"""

import statistics
import subprocess
import sys
import time
from contextlib import suppress
from random import Random

import numpy as np
from hypothesis import HealthCheck, Phase, find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample
from hypothesis.extra.numpy import arrays

from proofcheck.checker import check_claim
from proofcheck.core.elaborate import elaborate
from proofcheck.models.evaluator import quietly
from proofcheck.notation import parse_claim
from proofcheck.options import Options
from proofcheck.search import Search
from proofcheck.search.moves.sampling import smooth
from proofcheck.search.spaces import shapes

INFORMATION = """
set S = {0, 1, 2}
random X, Y, Z in S
I(X;Y|Z) >= 0
"""
# As the lecture states it, where the search's generic models have three outcomes; and with the Bernoulli
# losses of the plain property below, which make the tables eight times as large.
ANY_LOSSES = "random L[a] in [0,1] for a in Actions"
BERNOULLI = """real mean[a,p] in [0,1] for a in Actions, p in Params
random L[a] ~ bernoulli(mean[a,theta]) for a in Actions"""
LEMMA = """
set Actions = {{0, 1, 2}}
set Params = {{0, 1, 2}}
random theta in Params
{}
let Astar = argmin(E[L[a] | theta] for a in Actions)
let q = law(Astar)
random A ~ q
let M[a,b] = sqrt(q[a] * q[b]) * (E[L[a] | Astar = b] - E[L[a]]) for a, b in Actions
I(Astar; A, L[A]) >= frobenius(M)^2
"""
INGLETON = "I(A;B) <= I(A;B|C) + I(A;B|D) + I(C;D)"
PEER = """
import time
from psitip import *
A, B, C, D = rv("A, B, C, D")
violation = I(A & B) - I(A & B | C) - I(A & B | D) - I(C & D)
for _ in range(4):
    start = time.process_time()
    model = (~(violation <= 0)).example(card=2)
    print(time.process_time() - start, model is not None and float(model[violation]) > 0)
"""
PLAIN_EXAMPLES, PLAIN_TRIES = 500, 5000
QUIET = settings(
    database=None, deadline=None, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
)


def laws(*shape):
    tables = arrays(float, shape, elements=st.floats(0, 1))
    return tables.filter(lambda table: table.sum() > 0).map(lambda table: table / table.sum())


def entropy(joint, *kept):
    masses = joint.sum(axis=tuple(axis for axis in range(joint.ndim) if axis not in kept))
    masses = masses[masses > 0]
    return -(masses * np.log(masses)).sum()


def information(joint, x, y, *given_):
    both = entropy(joint, x, *given_) + entropy(joint, y, *given_)
    return both - entropy(joint, x, y, *given_) - entropy(joint, *given_)


def plain_information(joint):
    assert information(joint, 0, 1, 2) >= -1e-9


def plain_lemma(prior, mean):
    optimal = (mean.argmin(axis=0) == np.arange(3)[:, None]) * prior
    q = optimal.sum(axis=1)
    ones = optimal @ mean.T
    joint = np.stack([q[:, None] - ones, ones], axis=2).clip(0) * q[:, None]
    gain = entropy(joint, 0) + entropy(joint, 1, 2) - entropy(joint, 0, 1, 2)
    gaps = ones / np.where(q > 0, q, 1)[:, None] - mean @ prior
    assert gain >= (np.outer(q, q) * gaps**2).sum() - 1e-9


def plain_rate(check, *strategies):
    calls = []

    @settings(QUIET, max_examples=PLAIN_EXAMPLES)
    @given(st.tuples(*strategies))
    def run(arguments):
        calls.append(check(*arguments))

    run()  # once for the imports
    calls.clear()
    start = time.process_time()
    run()
    return len(calls) / (time.process_time() - start)


def search_rates(text):
    """Of the generic batches that give the search its volume, and of a whole default search."""
    goal = elaborate(parse_claim(text)).steps[0]
    Search(goal, Options(explain=False)).finish()
    rates = []
    for whole in (False, True):
        search, start = Search(goal, Options(effort=1 if whole else 4, explain=False)), time.process_time()
        if whole:
            search.finish()
        else:
            with quietly():
                search.explorer.survey.flood(shapes.generic(search.problem), search.meter.total, smooth)
        rates.append(search.referee.records.models / (time.process_time() - start))
    return rates


def refutation_time(explain):
    times = []
    for seed in range(11):
        start = time.process_time()
        result = check_claim(parse_claim(INGLETON), Options(seed=seed, explain=explain))
        times.append(time.process_time() - start)
        assert result.verdict == "refuted"
    return statistics.median(times)


def plain_refutation(seed):
    """The time that plain Hypothesis takes, and whether it found a violation."""

    def violated(p):
        return (
            information(p, 0, 1)
            > information(p, 0, 1, 2) + information(p, 0, 1, 3) + information(p, 2, 3) + 1e-9
        )

    start = time.process_time()
    with suppress(NoSuchExample):
        find(
            laws(2, 2, 2, 2),
            violated,
            settings=settings(QUIET, max_examples=PLAIN_TRIES),
            random=Random(seed),
        )
        return time.process_time() - start, True
    return time.process_time() - start, False


def main(peer=None):
    means = arrays(float, (3, 3), elements=st.floats(0, 1))
    for name, text, plain in [
        ("I(X;Y|Z) on 3x3x3", INFORMATION, plain_rate(plain_information, laws(3, 3, 3))),
        ("Lemma 3.2 on 3x3", LEMMA.format(ANY_LOSSES), lemma := plain_rate(plain_lemma, laws(3), means)),
        ("Lemma 3.2 on 3x3, Bernoulli losses", LEMMA.format(BERNOULLI), lemma),
    ]:
        volume, whole = search_rates(text)
        print(f"{name}: plain Hypothesis {plain:,.0f} models/s")
        print(f"  volume {volume:,.0f} ({volume / plain:,.0f}x)")
        print(f"  whole search {whole:,.0f} ({whole / plain:,.0f}x)")

    certified, explained = refutation_time(False), refutation_time(True)
    print(f"Ingleton: refuted and certified in {certified * 1e3:.0f} ms, explained in {explained * 1e3:.0f}")
    runs = [plain_refutation(seed) for seed in range(5)]
    seconds, found = statistics.median(run[0] for run in runs), sum(run[1] for run in runs)
    print(
        f"  plain Hypothesis found {found} in {len(runs)} runs: {seconds:.1f} s ({seconds / certified:,.0f}x)"
    )
    if peer:
        lines = subprocess.run(
            [peer, "-c", PEER], capture_output=True, text=True, check=True
        ).stdout.splitlines()
        runs = [line.split() for line in lines[1:]]
        seconds = statistics.median(float(run[0]) for run in runs)
        found = sum(run[1] == "True" for run in runs)
        print(f"  PSITIP found {found} in {len(runs)} runs: {seconds:.1f} s ({seconds / certified:,.0f}x)")


if __name__ == "__main__":
    main(*sys.argv[1:])
