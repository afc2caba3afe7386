"""How many lines each kind of verdict trusts: the kernel's module that gives it, and all that this imports.

Run `python tests/benchmarks/bench_trust.py`. Blank lines and comments count too.
"""

from importlib.util import find_spec
from pathlib import Path

import grimp

VERDICTS = {
    "refuted": "counterexample",
    "proved, by a Shannon certificate": "shannon",
    "proved, by calculus": "calculus",
    "proved, by a derivation": "derivation",
    "refuted, beyond finite models": "analysis.counterexample",
    "proved, beyond finite models": "analysis.proofs",
}
GRAPH = grimp.build_graph("proofcheck", cache_dir=None, exclude_type_checking_imports=True)
READING = GRAPH.find_upstream_modules("proofcheck.core.meaning") | {"proofcheck.core.meaning"}


def lines(modules):
    return sum(len(Path(find_spec(module).origin).read_text().splitlines()) for module in modules)


def main():
    print(f"{'':34}{'kernel':>8}{'besides':>9}")
    for verdict, name in VERDICTS.items():
        root = f"proofcheck.kernel.{name}"
        trusted = (GRAPH.find_upstream_modules(root) | {root}) - READING
        kernel = {module for module in trusted if module.startswith("proofcheck.kernel")}
        print(f"{verdict:34}{lines(kernel):8,}{lines(trusted - kernel):9,}")
    print(f"{'all of the kernel':34}{lines(GRAPH.find_descendants('proofcheck.kernel')):8,}")
    print(f"{'reading a claim, for any verdict':34}{'':8}{lines(READING):9,}")


if __name__ == "__main__":
    main()
