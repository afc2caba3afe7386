"""Plants slips in correct claims, and counts how often the repairs find the way back.

python tests/benchmarks/bench_teaching.py [SEEDS] [FILE...]
"""

import sys
from pathlib import Path
from statistics import median
from time import process_time

from proofcheck.notation import parse_claims, read_source
from proofcheck.options import Options
from proofcheck.source import InputError
from proofcheck.teaching.exercises import exercise
from proofcheck.teaching.repairs import with_repairs

ROOT = Path(__file__).parents[2]


def main(seeds: str = "2", *files: str) -> None:
    paths = files or [ROOT / "properties" / "2-information.claims", ROOT / "properties" / "1-review.claims"]
    claims = [claim for path in paths for claim in parse_claims(read_source(path)).claims]
    ranks, planting, repairing = [], [], []
    for claim in claims:
        for options in map(Options, range(int(seeds))):
            started = process_time()
            try:
                made = exercise(claim, options)
            except InputError:
                break
            if not made.original:
                continue
            planted = process_time()
            number, _, correct = made.corrections[0]
            step = with_repairs(made.claim, made.result, options).steps[number - 1]
            planting.append(planted - started)
            repairing.append(process_time() - planted)
            offered = [repair.reading for repair in step.repairs]
            ranks.append(next((n for n, each in enumerate(offered, 1) if each.startswith(correct)), 0))
            if ranks[-1] != 1:
                print(f"{made.kind}: {step.reading}\n  meant   {correct}\n  offered {offered[:1]}")
    print(f"{len(ranks)} slips: undone by the first repair {ranks.count(1)}, by any {sum(map(bool, ranks))}")
    print(f"median CPU seconds: {median(planting):.2f} to plant, {median(repairing):.2f} to repair")


if __name__ == "__main__":
    main(*sys.argv[1:])
