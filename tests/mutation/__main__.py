"""Mutation testing of the kernel: `python -m tests.mutation [FILE_OR_FOLDER...]`, on Linux or macOS.

The tests run once, to learn which lines each one reaches. Each mutant then gets a forked process, which runs
the tests that reach its line until one fails. What a test module keeps with `functools.cache` is inherited,
so a test that caches its certificates costs a mutant only the kernel's time.

A survivor of `proofcheck/kernel/NAME.py` is explained in `survivors/NAME.toml`, under one of KINDS:

    [[guarded]]
    why = "`_check_exact` rejects the same shapes."
    mutants = ["_check_blocks: `block.masses.ndim < 2` -> `False`"]

The exit status is 1 if a survivor has no explanation, or an explanation has no survivor.
"""

import argparse
import json
import sys
import tomllib
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

from tests.mutation.mutants import mutants_of
from tests.mutation.trials import Trials

KERNEL = Path("proofcheck/kernel")
SURVIVORS = Path(__file__).with_name("survivors")
# These try the search and the tables, not the kernel, or reach every line and take many seconds.
LEFT_OUT = ("tests/kernel/derivation/test_library.py", "tests/kernel/derivation/test_meaning.py")
KINDS = (
    "equivalent",  # no input tells it from the original
    "stricter",  # the kernel only refuses more
    "sound",  # the kernel accepts more, or other things, but only what is true, for the reason given
    "speed",  # it changes only the cost, or where a limit on the cost lies
    "guarded",  # another check, which the explanation names, refuses the same
)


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
        killers, explained = cache.get(key, {}), _explanations(path)
        mutants = list(mutants_of(self.sources[path]))
        for mutant in mutants:
            if self.options.only not in mutant.name:
                continue
            is_settled = killers.get(mutant.name) or mutant.name in explained
            if not (self.options.survivors and is_settled):
                killers[mutant.name] = trials.killer(mutant, module, killers.get(mutant.name))
                cache.set(key, killers)
            self._record(path, mutant, killers.get(mutant.name), explained.get(mutant.name))
        for name in explained.keys() - {mutant.name for mutant in mutants}:
            self.tally["stale"] += 1
            print(f"{path} has no mutant {json.dumps(name)}")

    def _record(self, path, mutant, killer, kind):
        outcome = ("stale" if kind else "killed") if killer else kind or "unexplained"
        self.tally.update(["mutants", outcome])
        if outcome in ("stale", "unexplained"):
            print(f"{path.name}:{mutant.path[-1].lineno} {outcome} {json.dumps(mutant.name)}", flush=True)


def _module_name(path):
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")


def _explanations(path):
    """The kind of each explained mutant, by its name."""
    file = SURVIVORS / path.relative_to(KERNEL).with_suffix(".toml")
    tables = tomllib.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    groups = [(kind, group) for kind in KINDS for group in tables.get(kind, ()) if group["why"]]
    return {name: kind for kind, group in groups for name in group["mutants"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[KERNEL])
    parser.add_argument("--tests", nargs="+", default=["tests/kernel"], help="files, folders or test ids")
    parser.add_argument("--only", default="", help="try the mutants that have this text in their names")
    parser.add_argument("--survivors", action="store_true", help="skip those explained, or killed last time")
    campaign = Campaign(options := parser.parse_args())
    quiet = ["-qq", "--capture=no", "--assert=plain", "--disable-plugin-autoload", "-p", "no:logging"]
    chosen = [*options.tests, *[f"--ignore={path}" for path in LEFT_OUT]]
    status = pytest.main([*chosen, *quiet, "-W", "ignore::pytest.PytestConfigWarning"], [campaign])
    sys.exit(status or int(campaign.tally["unexplained"] + campaign.tally["stale"] > 0))


if __name__ == "__main__":
    main()
