"""Mutation testing of the kernel: `python -m tests.mutation [FILE_OR_FOLDER...]`, on Linux or macOS.

The tests run once, to learn which lines each one reaches. Each mutant then gets a forked process, which runs
the tests that reach its line until one fails. What a test module keeps with `functools.cache` is inherited,
so a test that caches its certificates costs a mutant only the kernel's time.

It prints each mutant that no test notices. One that lets the kernel accept a falsehood needs a test.
"""

import argparse
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

from tests.mutation.mutants import mutants_of
from tests.mutation.trials import Trials

KERNEL = Path("proofcheck/kernel")
# These try the search and the tables, not the kernel, or reach every line and take many seconds.
LEFT_OUT = ("tests/kernel/derivation/test_library.py", "tests/kernel/derivation/test_meaning.py")


class Campaign:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, options):
        self.options, self.tally = options, Counter()
        paths = [path for each in options.paths for path in sorted(each.rglob("*.py")) or [each]]
        self.sources = {path: path.read_text(encoding="utf-8") for path in paths}

    def pytest_runtestloop(self, session):
        modules = {path: import_module(_module_name(path)) for path in self.sources}
        trials = Trials(session, modules.values())
        for path, module in modules.items():
            self._try_file(path, module, trials, session.config.cache)
        print("\n" + ", ".join(f"{count} {kind}" for kind, count in self.tally.most_common()))
        return True

    def _try_file(self, path, module, trials, cache):
        key = f"mutation/{module.__name__}"
        killers = cache.get(key, {})
        for mutant in mutants_of(self.sources[path]):
            if self.options.only not in mutant.name:
                continue
            if not (self.options.survivors and killers.get(mutant.name)):
                killers[mutant.name] = trials.killer(mutant, module, killers.get(mutant.name))
                cache.set(key, killers)
            self.tally.update(["mutants", "killed" if killers[mutant.name] else "survived"])
            if not killers[mutant.name]:
                print(f"{path.name}:{mutant.path[-1].lineno} {mutant.name}", flush=True)


def _module_name(path):
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[KERNEL])
    parser.add_argument("--tests", nargs="+", default=["tests/kernel"], help="files, folders or test ids")
    parser.add_argument("--only", default="", help="try the mutants that have this text in their names")
    parser.add_argument("--survivors", action="store_true", help="skip those that were killed last time")
    campaign = Campaign(options := parser.parse_args())
    quiet = ["-qq", "--capture=no", "--assert=plain", "--disable-plugin-autoload", "-p", "no:logging"]
    chosen = [*options.tests, *[f"--ignore={path}" for path in LEFT_OUT]]
    status = pytest.main([*chosen, *quiet, "-W", "ignore::pytest.PytestConfigWarning"], [campaign])
    sys.exit(status)


if __name__ == "__main__":
    main()
