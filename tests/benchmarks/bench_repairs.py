"""Counts how often the first repair of a slip gives back the claim that was meant.

python tests/benchmarks/bench_repairs.py [FOLDER] [CLAIM...]

The folder holds pairs of files, NAME.claims and NAME-slips.claims, whose claims have the same names.
"""

import sys
from dataclasses import replace
from pathlib import Path
from time import process_time

from proofcheck.checker import check_claim
from proofcheck.notation import parse_claims, read_source, to_text
from proofcheck.notation.tree import Call, Claim, Expr
from proofcheck.options import Options
from proofcheck.results import Repair
from proofcheck.source import NOWHERE
from proofcheck.teaching.repairs import with_repairs
from proofcheck.teaching.sites import parts, with_parts

SLIPS = Path(__file__).parents[1] / "cases" / "slips"


def ordered(node: Expr) -> Expr:
    """With its factors, terms and conditions in one order."""
    node = with_parts(node, [ordered(part) for part in parts(node)])
    if not isinstance(node, Call):
        return node
    args = sorted(node.args, key=repr) if node.operator in ("*", "+", "tuple", "H") else node.args
    return replace(node, args=tuple(args), given=tuple(sorted(node.given, key=repr)))


def content(claim: Claim) -> object:
    return list(map(to_text, claim.premises)), [ordered(step.formula) for step in claim.steps]


def undoes(repair: Repair, meant: Claim) -> bool:
    if repair.span == NOWHERE:
        return False
    source, start, end = repair.span
    mended = parse_claims(type(source)(source.name, source.text[:start] + repair.new + source.text[end:]))
    return any(each.name == meant.name and content(each) == content(meant) for each in mended.claims)


def main(folder: str | Path = SLIPS, *names: str) -> None:
    ranks, seconds, options = [], 0.0, Options()
    for path in sorted(Path(folder).glob("*-slips.claims")):
        right = parse_claims(read_source(path.with_name(path.name.replace("-slips", "")))).claims
        for claim, meant in zip(parse_claims(read_source(path)).claims, right, strict=True):
            if names and claim.name not in names:
                continue
            result = check_claim(claim, options, conclude=False)
            started = process_time()
            false = [step for step in with_repairs(claim, result, options).steps if step.counterexample]
            seconds += (taken := process_time() - started)
            if not false:
                print(f"{claim.name}: not refuted")
                continue
            ranks.append(next((n for n, each in enumerate(false[0].repairs, 1) if undoes(each, meant)), 0))
            print(f"{claim.name}: rank {ranks[-1]}, {taken:.1f} s", flush=True)
            if ranks[-1] != 1:
                print(*(f"    {each.kind}: {each.old} => {each.new}" for each in false[0].repairs), sep="\n")
    print(
        f"{len(ranks)} refuted: undone by the first repair {ranks.count(1)}, by any {sum(map(bool, ranks))}"
    )
    print(f"{seconds:.1f} CPU seconds for the repairs")


if __name__ == "__main__":
    main(*sys.argv[1:])
