"""The Shannon prover beside PSITIP: `bench_shannon.py [--peer PYTHON] [--seeds A B] [SIZE ...]`.

PYTHON is the interpreter of an environment with `psitip==1.1.7` and `ortools`; it runs this same file.
Our time is that of `proofcheck.check` on the claim's text, and the peer's that of its verdict alone.
For `beyond`, which is true but not of Shannon type, ours is the time from the text to that finding.
Times are CPU milliseconds after one warm-up, of the first run on each problem.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from time import process_time

sys.path.insert(0, str(Path(__file__).parents[1]))
from shannon_families import FAMILIES, Problem, collect, information, problem

MAX_PEER_SIZE = 10  # it takes minutes at 12
MAX_RANDOM_SIZE = 16


def beyond(n, seed):
    """Zhang and Yeung's inequality, plus one term for each further variable, to keep those apart."""
    rng = random.Random(f"beyond/{n}/{seed}")
    a, b, c, d, *others = (1 << k for k in rng.sample(range(n), n))
    terms = information(c, d, 0, -2) + information(a, b) + information(a, c | d)
    terms += information(c, d, a, 3) + information(c, d, b)
    for other in others:
        partner = rng.choice([a, b, c, d])
        terms += information(other, partner, rng.getrandbits(n) & ~(other | partner))
    return Problem(n, collect(terms), markov=False, true=False)


def timed(run):
    started = process_time()
    return run(), 1000 * (process_time() - started)


def serve_as_peer():
    from psitip import Comp, Expr, H, PsiOpts, markov, rv

    PsiOpts.setting(solver="ortools.GLOP")
    for line in sys.stdin:
        n, form, is_chain = json.loads(line)
        xs = [rv(f"X{i}") for i in range(n)]
        joint = (sum((x for i, x in enumerate(xs) if mask >> i & 1), Comp.empty()) for mask, _ in form)
        claim = sum((w * H(each) for (_, w), each in zip(form, joint, strict=True)), Expr.zero()) >= 0
        chain = markov(*xs) if is_chain else None
        print(json.dumps(timed(lambda c=claim, m=chain: bool(c) if m is None else m.implies(c))), flush=True)


def ours(family, chosen):
    import proofcheck
    from proofcheck.kernel.storage import goal_of
    from proofcheck.provers import shannon

    claim, assumptions = chosen.claim(), chosen.assumptions()
    if family == "beyond":
        return timed(lambda: not shannon.remark(goal_of(claim)))
    verdict, milliseconds = timed(lambda: proofcheck.check(claim, assumptions).verdict)
    return {"proved": True, "refuted": False}[verdict], milliseconds


def theirs(peer, chosen):
    print(json.dumps([chosen.n, list(chosen.form.items()), chosen.markov]), file=peer.stdin, flush=True)
    return json.loads(peer.stdout.readline())


def main(sizes, seeds, peer):
    for family in FAMILIES:
        ours(family, problem(family, 6, -1))
        if peer:
            theirs(peer, problem(family, 6, -1))
    ratios = defaultdict(list)
    print(f"{'n':>3} {'family':11} {'ours':>8} {'peer':>9} {'ratio':>7} {'least':>7}")
    for n in sizes:
        families = ("chain", "han", "shearer", "false") if n > MAX_RANDOM_SIZE else FAMILIES
        for family in (*families, *["beyond"] * (4 <= n <= MAX_PEER_SIZE)):
            times = []
            for seed in seeds:
                chosen = beyond(n, seed) if family == "beyond" else problem(family, n, seed)
                runs = [
                    ours(family, chosen),
                    *([theirs(peer, chosen)] if peer and n <= MAX_PEER_SIZE else []),
                ]
                if any(answer != chosen.true for answer, _ in runs):
                    raise SystemExit(f"wrong answer on {family} {n} {seed}: {runs}")
                times.append([milliseconds for _, milliseconds in runs])
            means = [geometric_mean(column) for column in zip(*times, strict=True)]
            line = f"{n:3} {family:11} {means[0]:8.1f}"
            if len(means) > 1:
                each = [peer_time / our_time for our_time, peer_time in times]
                ratios[n] += each * (family != "beyond")
                line += f" {means[1]:9.1f} {geometric_mean(each):7.1f} {min(each):7.1f}"
            print(line, flush=True)
    for n, each in ratios.items():
        print(f"geometric mean of the ratios at {n} variables: {geometric_mean(each):.1f}")
    if ratios.keys() >= {8, 10}:
        print(f"at 8 and 10 together: {geometric_mean(ratios[8] + ratios[10]):.1f}")
    print(f"our peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[3, 4, 6, 8, 10, 12, 50])
    parser.add_argument("--seeds", nargs=2, type=int, default=[0, 3], help="first, and one past the last")
    parser.add_argument("--peer")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        serve_as_peer()
    elif arguments.peer:
        command, pipe = [arguments.peer, __file__, "--serve"], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
            main(arguments.sizes, range(*arguments.seeds), process)
    else:
        main(arguments.sizes, range(*arguments.seeds), None)
