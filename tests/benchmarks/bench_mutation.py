"""What becomes of the mutants of the true steps in properties/: refuted, proved, or neither.

    python tests/benchmarks/bench_mutation.py [HOW_MANY [SEED [DEEPER]]]

A mutant may well be true. It is `refuted` or `proved` if the checker says so at its default effort, and
`missed` if only a search with DEEPER times the effort refutes it. One that is still `tested` may be false,
so the share of false mutants that are refuted is given as a range. Those are listed, to be read.
"""

import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

from proofcheck.checker import finite
from proofcheck.core.elaborate import elaborate
from proofcheck.decision import decide
from proofcheck.notation import parse_claims, read_source, to_text
from proofcheck.options import Options
from proofcheck.search import Search
from proofcheck.source import InputError
from proofcheck.teaching.edits import edits

PROPERTIES = Path(__file__).parents[2] / "properties"


def mutants():
    for path in sorted(PROPERTIES.glob("*.claims")):
        for claim in parse_claims(read_source(path)).claims:
            if finite(claim) is not claim:
                continue
            typed = replace(claim, premises=elaborate(claim).premises)
            for index, step in enumerate(claim.steps):
                if "refuted" not in (claim.expect, step.expect):
                    for edit in edits(typed, index):
                        yield edit.kind, replace(typed, steps=(replace(step, formula=edit.formula),))


def fate(goal, deeper):
    verdict = decide(goal, Options(explain=False)).verdict.value
    if verdict != "tested":
        return verdict
    if deeper and Search(goal, Options(seed=1, effort=deeper, explain=False)).finish().refutation:
        return "missed"
    return verdict


def main(how_many=None, seed=0, deeper=4):
    everything = list(mutants())
    Random(seed).shuffle(everything)
    tally = Counter()
    for kind, claim in everything[:how_many]:
        with suppress(InputError):
            tally[result := fate(elaborate(claim).steps[0], deeper)] += 1
            if result in ("tested", "missed"):
                print(
                    f"{tally.total():4} {result:9} {claim.name} ({kind}): {to_text(claim.steps[0].formula)}",
                    flush=True,
                )
    false = tally["refuted"] + tally["missed"]
    print(f"{tally.total()} of {len(everything)} mutants: {dict(tally)}")
    least, most = (tally["refuted"] / total for total in (false + tally["tested"], false))
    print(f"false mutants refuted: {least:.1%} if every tested one is false, {most:.1%} if none is")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
