"""Attack the checker with random claims, and print each fault with its claim.

Usage: python -m tests.soundness.long_run FIRST_SEED COUNT [thorough]. With `thorough`, every claim gets the
full effort. An interrupt ends it early, with its totals.
"""

import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress

from tests.soundness.attacks import DEPTHS, Attack
from tests.soundness.generator import random_file

REPORT_EVERY = 500
PATIENCE = 10  # seconds of processor time for one claim


class TooSlow(BaseException):
    """Not an Exception, which the checker might catch."""


def give_up(*_):
    raise TooSlow


def attacked(text, depth=None):
    """A crash is a fault too, and so is taking too long."""
    attack = Attack(text, depth)
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE)
    try:
        attack.run()
    except (Exception, TooSlow):
        attack.faults.append(f"crash: {traceback.format_exc(limit=-4)}")
    signal.setitimer(signal.ITIMER_PROF, 0)
    return attack


def main(first, count, depth=None):
    tally, seen, first, count = Counter(), set(), int(first), int(count)
    depth = depth and {each.name: each for each in DEPTHS}[depth]

    def report():
        print(f"{time.process_time():.0f} s:", dict(sorted(tally.items())), flush=True)

    with suppress(KeyboardInterrupt):
        for seed in range(first, first + count):
            if (text := random_file(seed)) in seen:
                continue
            seen.add(text)
            attack = attacked(text, depth)
            tally.update(attack.tally, faulty=int(bool(attack.faults)))
            if attack.faults:
                print(f"seed {seed}", text.rstrip(), *attack.faults, "", sep="\n", flush=True)
            if len(seen) % REPORT_EVERY == 0:
                report()
    report()
    return int(tally["faulty"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
