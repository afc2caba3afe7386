"""This checkout beside another, in CPU time with no cache: `bench_versions.py OTHER_CHECKOUT PATH ...`.

Each path is checked once by each, in a new process. Both must run under this interpreter.
"""

import json
import os
import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parents[2]


def run(checkout, path):
    """The seconds, and how many steps got each verdict."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-P", "-m", "proofcheck", "check", path, "--no-cache", "--format", "json"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONPATH": str(checkout)})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    claims = json.loads(done.stdout)["claims"]
    verdicts = Counter(step["verdict"] for claim in claims for step in claim["steps"])
    return Counter(seconds=sum(after[:2]) - sum(before[:2])) + verdicts


def main(other, *paths):
    ours, theirs = Counter(), Counter()
    for path in paths:
        own, old = run(HERE, path), run(other, path)
        ours, theirs = ours + own, theirs + old
        print(f"{own['seconds']:6.1f} s, against {old['seconds']:6.1f} s  {path}", flush=True)
    for name, total in ("this", ours), ("other", theirs):
        print(name, {key: round(count) for key, count in sorted(total.items())})
    print(f"{theirs['seconds'] / ours['seconds']:.2f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
