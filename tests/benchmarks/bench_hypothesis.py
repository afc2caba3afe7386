"""How many of the lecture's counterexamples Hypothesis finds alone, with no search and no example database.

python tests/benchmarks/bench_hypothesis.py [--seeds 5] [--examples 100] [--plain] [--shrink]
"""

import argparse
import time
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis.statistics import collector

from proofcheck.core.meaning import finite_meaning
from proofcheck.notation import parse_claims, read_source
from proofcheck.strategies.falsifying import falsify
from proofcheck.strategies.model import describe
from proofcheck.strategies.premises import Premises

PROPERTIES = Path(__file__).parents[2] / "properties"


def false_steps():
    """Each under the name that its test has, which is part of its seed."""
    for path in sorted(PROPERTIES.glob("*.claims")):
        for claim in parse_claims(read_source(path)).claims:
            if all(step.expect != "refuted" for step in claim.steps):
                continue
            premises = Premises(finite_meaning(claim))
            for number, (step, goal) in enumerate(zip(claim.steps, premises.meaning.steps, strict=True), 1):
                if step.expect == "refuted":
                    yield claim.name + f", step {number}" * (len(claim.steps) > 1), premises, goal


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--examples", type=int, default=100)
    parser.add_argument(
        "--plain", action="store_true", help="draw from the premises, with no regard to the step"
    )
    parser.add_argument("--shrink", action="store_true", help="shrink each counterexample, and print it")
    arguments = parser.parse_args()
    phases = [Phase.generate, Phase.shrink][: 1 + arguments.shrink]
    profile = settings(max_examples=arguments.examples, database=None, phases=phases)
    steps, found = list(false_steps()), [0] * arguments.seeds
    print(f"{'step':34}CPU s  examples until the first failure, for each seed")
    for name, premises, goal in steps:
        started, cells, shown = time.process_time(), [], []
        for seed in range(arguments.seeds):
            runs = []
            with collector.with_value(runs.append):
                refutation = falsify(premises, [goal], [] if arguments.plain else [goal], profile, seed, name)
            drawn = sum(
                case["status"] in ("valid", "interesting") for case in runs[0]["generate-phase"]["test-cases"]
            )
            cells.append(f"{drawn if refutation else '-':>5}")
            found[seed] += refutation is not None
            if refutation and arguments.shrink:
                shown.append(f"\n    {describe(goal.context, refutation.model)}")
        print(
            f"{name:34}{(time.process_time() - started) / arguments.seeds:5.2f}", *cells, *shown, flush=True
        )
    print(f"{f'found, of {len(steps)}':39}", *(f"{count:5}" for count in found))


if __name__ == "__main__":
    main()
