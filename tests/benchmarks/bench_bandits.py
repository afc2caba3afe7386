"""The bandit lab against a plain numpy enumeration that merges histories by their counts."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from proofcheck.bandits import analyse, parse_bandit

PARAMS = 8
CASES = [(2, 116), (3, 37), (5, 16)]  # arms, horizon


def instance(arms):
    """Means in thousandths, under which every arm may be optimal and no two counts share a posterior."""
    random = np.random.default_rng(arms)
    while True:
        means = random.integers(50, 950, (PARAMS, arms)) / 1000
        if len(set(means.argmin(axis=1))) == arms:
            return means


def plain(means, horizon):
    arms = means.shape[1]
    table = np.stack([1 - means, means], axis=-1)
    optimal = np.eye(arms)[means.argmin(axis=1)]
    by_optimal = np.einsum("pb,pao->pbao", optimal, table).reshape(PARAMS, -1)
    excess = means - means.min(axis=1, keepdims=True)
    places = (horizon + 1) ** np.arange(2 * arms)
    codes, mass, total = np.zeros(1, int), np.ones(1), 0.0
    for t in range(1, horizon + 1):
        logs = (codes[:, None] // places % (horizon + 1)) @ np.log(table).reshape(PARAMS, -1).T
        posterior = np.exp(logs - logs.max(axis=1, keepdims=True))
        posterior /= posterior.sum(axis=1, keepdims=True)
        q = posterior @ optimal
        regret = (posterior @ excess * q).sum(axis=1)
        joint = (posterior @ by_optimal).reshape(-1, arms, arms, 2)
        seen = joint.sum(axis=1)
        terms = joint * np.log(joint / (q[:, :, None, None] * seen[:, None]))
        gain = (terms.sum(axis=(1, 3)) * q).sum(axis=1)
        total += mass @ regret
        ratio = np.max(regret**2 / np.maximum(gain, 1e-12))
        if t < horizon:
            flows = mass[:, None, None] * q[:, :, None] * seen
            codes, merged = np.unique(codes[:, None] + places, return_inverse=True)
            mass = np.bincount(merged.ravel(), flows.ravel())
    return total, mass @ gain, ratio, len(mass)


def lab(means, horizon):
    last = analyse(parse_bandit({"prior": [1 / PARAMS] * PARAMS, "means": means}), horizon).horizons[-1]
    return last.bayes_regret, last.round_information_gain, last.round_max_ratio, last.distinct_posteriors


def measured(method, arms, horizon):
    start = time.process_time()
    figures = method(instance(arms), horizon)
    return figures, time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    for arms, horizon in CASES:
        results = []
        for method in (plain, lab):
            with ProcessPoolExecutor(1) as process:  # a fresh one, for its peak memory
                results.append(process.submit(measured, method, arms, horizon).result())
        (expected, slow, large), (found, fast, small) = results
        np.testing.assert_allclose(found, expected, rtol=1e-8)
        print(
            f"{arms} arms, T = {horizon}: plain {slow:.1f} s, {large:.0f} MB; "
            f"lab {fast:.1f} s, {small:.0f} MB; {slow / fast:.1f}× faster"
        )


if __name__ == "__main__":
    main()
