"""The time to read claims: at a usual size and at ten times that, and to refuse what is past a limit."""

import time
import tracemalloc

from proofcheck.notation import parse_claims
from proofcheck.runner.inputs import read_entries
from proofcheck.source import Source

USUAL = 300


def repeated(template, count, separator=""):
    return separator.join(template.format(n=n, next=n + 1) for n in range(count))


SHAPES = {
    "claims": lambda n: repeated("claim c{n}:\n  assume X -> Y -> Z\n  I(X;Y) >= I(X;Z) >= 0\n", n),
    "claims that cite": lambda n: repeated("claim c{n}: H(X) >= 0 by c0, c1, c2\n", n),
    "settings": lambda n: repeated("setting s{n}:\n  real x\nclaim c{n} using s{n}: x = x\n", n),
    "broken claims": lambda n: repeated("claim c{n}: H(X >= 0\n", n),
    "unknown settings": lambda n: repeated("setting s{n}:\n  real x\nclaim c{n} using t{n}: x = x\n", n),
    "terms": lambda n: repeated("2 H(X{n},X{next})", n, " + ") + " >= 0",
    "bars": lambda n: "E[" + repeated("2|X{n}|", n, " + ") + "] >= 0",
    "steps": lambda n: "x = x\n" + repeated("  <= x + {n}  by algebra\n", n),
    "assumptions": lambda n: repeated("assume X{n}/X{next}/Y\n", n) + "H(Y) >= 0",
    "spaces": lambda n: "x =" + " " * 100 * n + "x  by" + " " * 100 * n + "luck" + " \n" * n,
}
REFUSED = {
    "50,000 brackets": "(" * 50_000 + "x",
    "50,000 nested P(": "P(" * 50_000 + "x",
    "1e999999": "x <= 1e999999",
    "3 MB": "x + " * 750_000,
}


def seconds(text):
    started = time.process_time()
    read_entries(Source("a.claims", text))
    return time.process_time() - started


if __name__ == "__main__":
    for name, shape in SHAPES.items():
        usual, large = (min(seconds(shape(n)) for _ in range(3)) for n in (USUAL, 10 * USUAL))
        print(f"{USUAL} {name}: {1000 * usual:.1f} ms; ten times as many: {large / usual:.1f}x")
    for name, text in REFUSED.items():
        print(f"{name}: refused in {1000 * seconds(text):.0f} ms")
    text = SHAPES["terms"](10 * USUAL)
    tracemalloc.start()
    parse_claims(Source("a.claims", text))
    print(f"peak memory: {tracemalloc.get_traced_memory()[1] / len(text):.0f} bytes a character")
