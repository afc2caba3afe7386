"""Input past a limit is refused quickly, and below the limits cost grows no faster than the job.

python tests/benchmarks/bench_limits.py [WORD]    # only the cases whose names have the word

Each case runs in a process of its own, forked after the imports, under a cap of 2 GB.
"""

import json
import os
import re
import resource
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from proofcheck.cli import main as command

MEMORY = 2 * 2**30
SECONDS = 60
PRELOADED = ("notes", "search", "provers.derivation", "teaching.repairs", "report.html", "runner", "checker")
FORMATS = ("text", "json", "html", "sarif", "github", "lines")


def repeated(template, count, separator=""):
    return separator.join(template.format(n=n, next=n + 1) for n in range(count))


def claims(text):
    return {"a.claims": text}


def true_claims(n):
    return claims(repeated("claim c{n}:\n  assume X{n} -> Y -> Z\n  I(X{n};Y) >= I(X{n};Z)\n", n))


def findings(n):
    """Each is quick to check, so that the report is most of the cost."""
    return claims(repeated("claim c{n} expect refuted: H(X{n}) >= H(X{n}|Y)\n", n))


def notebook(n):
    cells = [{"cell_type": "markdown", "source": [f"$H(X|Y) \\le {i + 1} H(X)$"]} for i in range(n)]
    return {"a.ipynb": json.dumps({"nbformat": 4, "cells": cells})}


def imports(n):
    files = {f".lemmas/{i}.claims": f"claim c{i}: H(X{i}) >= 0\n" for i in range(n)}
    return files | claims(repeated('import ".lemmas/{n}.claims"\n', n) + "claim last: H(X) >= 0 by c0")


def check(*options):
    return lambda: command(["check", ".", "--no-cache", *options])


def plugin():
    sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "-p", "no:asyncio"]))


PAST_A_LIMIT = {
    "9^9^9^9": claims("9^9^9^9 > 0"),
    "a sum to 10^15": claims("sum(i for i in 1..10^15) > 0"),
    "a sum of 10^10 terms": claims("sum(i*j for i, j in 1..10^5) > 0"),
    "100 squarings": claims("let a0 = 3\n" + repeated("let a{next} = a{n} * a{n}\n", 100) + "a100 > 0"),
    "50,000 brackets": claims("(" * 50_000 + "x" + ")" * 50_000 + " = x"),
    "200 variables": claims(f"H({repeated('X{n}', 200, ',')}) >= {repeated('H(X{n})', 200, '+')}"),
    "a file that imports itself": claims('import "a.claims"'),
    "let x = x + 1": claims("let x = x + 1\nx > 0"),
    "3 MB of claims": claims("x + " * 750_000),
    "a matrix of 10^6 entries": claims("matrix A in R^(1000×1000)\ndet(A) = 0"),
    "an outer product of 10^6": claims("vector x in R^1000\ntrace(x * x^T) = 0"),
    "an 18th derivative": claims(
        "real x\n" + "derivative(" * 3 + "exp(sin(exp(x)))" + ", x, 6)" * 3 + " = 0"
    ),
    "10^5 normal draws": claims(
        "random X[i] ~ normal(0, 1) for i in 1..10^5\nE[sum(X[i] for i in 1..10^5)] = 1"
    ),
    "a macro that loops": {"a.tex": r"\def\a{\a\a} $\a = 1$"},
    "50,000 environments": {"a.tex": r"\begin{proof}" * 50_000},
}

# The usual size, the files at a size, and what is run on them.
GROWING = {
    "claims in a file": (50, true_claims, check()),
    "false claims": (5, lambda n: claims(repeated("claim c{n}: H(X{n}) <= H(X{n}|Y)\n", n)), check()),
    "steps in a chain": (10, lambda n: claims("H(X)\n" + repeated("<= H(X) + {next} H(Y)\n", n)), check()),
    "false steps": (5, lambda n: claims("H(X)\n" + repeated("= H(X) + {next} H(Y)\n", n)), check()),
    "terms in a sum": (20, lambda n: claims(repeated("I(X{n};X{next})", n, " + ") + " >= 0"), check()),
    "terms in a real sum": (20, lambda n: claims(repeated("(x - {n})^2", n, " + ") + " >= 0"), check()),
    "assumptions": (10, lambda n: claims(repeated("assume x{n} <= x{next}\n", n) + f"x0 <= x{n}"), check()),
    "lets that use each other": (
        5,
        lambda n: claims("real a0 > 0\n" + repeated("let a{next} = a{n} + a{n}\n", n) + f"a{n} >= a0"),
        check(),
    ),
    "citations": (
        9,
        lambda n: claims(repeated("claim c{next}: E[X^2] + {n} >= E[X]^2 by c{n}\n", n)),
        check(),
    ),
    "imports": (30, imports, check()),
    "files in a folder": (30, lambda n: {f"{i}.md": f"$H(X) \\ge -{i}$" for i in range(n)}, check()),
    "notebook cells": (30, notebook, check()),
    **{f"findings as {name}": (20, findings, check("--format", name)) for name in FORMATS},
    "baseline entries": (50, findings, check("--write-baseline", "known.json")),
    "claims under pytest": (5, true_claims, plugin),
}


def measure(files, run):
    """CPU seconds, peak megabytes, and the line of the output that says most."""
    with TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        output = Path(folder, "output")
        sys.stdout.flush()
        if not (child := os.fork()):
            os.chdir(folder)
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
            os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), sys.stdout.fileno())
            try:
                run()
            finally:
                sys.stdout.flush()
                os._exit(0)
        _, status, usage = os.wait4(child, 0)
        lines = output.read_text().splitlines()
    reasons = [line.strip() for line in lines if re.match("error:|  because", line)]
    answer = "KILLED" if status or not lines else (reasons or lines[::-1])[0]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, answer[:90]


def main(word=""):
    for module in PRELOADED:
        import_module(f"proofcheck.{module}")
    for name, files in PAST_A_LIMIT.items():
        if word in name:
            seconds, megabytes, answer = measure(files, check())
            print(f"{name:30}{seconds:6.2f} s{megabytes:5} MB  {answer}")
    for name, (usual, files, run) in GROWING.items():
        if word in name:
            small, _, _ = measure(files(usual), run)
            large, megabytes, answer = measure(files(10 * usual), run)
            print(f"{usual:3} {name:26}{small:6.2f} s; ten times as many{large / small:5.1f}x", end="")
            print(f"{megabytes:5} MB  {answer[:50]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
