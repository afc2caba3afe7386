"""What each way in costs: the command as a whole process, the API, the plugin and the HTML report.

Run it with byte code allowed, as users have it: unset PYTHONDONTWRITEBYTECODE.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

import proofcheck
from proofcheck.checker import check_claim
from proofcheck.notation import parse_claim
from proofcheck.options import Options
from proofcheck.report import html, json, text
from proofcheck.results import Report

ROOT = Path(__file__).parents[2]
IDENTITY = "I(X;Y|Z) = H(X|Z) - H(X|Y,Z)"
COMMAND = str(Path(sys.executable).with_name("proofcheck"))
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
PROCESSES = {
    "import numpy": [sys.executable, "-c", "import numpy"],
    "python alone": [sys.executable, "-c", "pass"],
    "import proofcheck": [sys.executable, "-c", "import proofcheck"],
    "check -c, an identity": [COMMAND, "check", "-c", IDENTITY],
    "check -c, refuted and repaired": [COMMAND, "check", "-c", "H(X|Y) = H(X,Y) - H(X)"],
    "proofcheck --help": [COMMAND, "--help"],
    "pytest with no claims": PYTEST,
    "the same without the plugin": [*PYTEST, "-p", "no:proofcheck"],
}
EXAMPLES = ROOT / "docs" / "examples"
LONGER = {
    "quiz, to its first question": ["quiz"],
    "quiz, a sheet of ten": ["quiz", "--export", "sheet.html"],
    "tighten Pinsker's constant": ["tighten", "-c", "TV(P,Q)^2 <= c * KL(P||Q)"],
    "verify, 10 old steps": ["verify", EXAMPLES / "report.json", "--save", "report.json"],
    "verify, 10 steps": ["verify", "report.json"],
    "verify, 1,000 steps": ["verify", *["report.json"] * 100],
    "bandit, 10 rounds": ["bandit", EXAMPLES / "rare-history.json"],
    "bandit, 1,000 rounds": ["bandit", EXAMPLES / "rare-history.json", "--horizon", "1000"],
}


def process_seconds(command: list[str], folder: str) -> float:
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, **streams) as child:
        _, _, usage = os.wait4(child.pid, 0)
        if b"Traceback" in (errors := child.stderr.read()):
            sys.exit(errors.decode())
    return usage.ru_utime + usage.ru_stime


def call_seconds(call, repeats: int) -> float:
    call()
    started = process_time()
    for _ in range(repeats):
        call()
    return (process_time() - started) / repeats


def main() -> None:
    with TemporaryDirectory() as folder:
        rounds = [[process_seconds(command, folder) for command in PROCESSES.values()] for _ in range(4)]
        for name, arguments in LONGER.items():
            print(f"{name:34}{1e3 * process_seconds([COMMAND, *arguments], folder):6.0f} ms of CPU")
    medians = [median(column[1:]) for column in zip(*rounds, strict=True)]
    for name, seconds in zip(PROCESSES, medians, strict=True):
        print(f"{name:34}{1e3 * seconds:6.0f} ms of CPU  {seconds / medians[0]:5.2f} x numpy")
    whole = call_seconds(lambda: proofcheck.check(IDENTITY), 500)
    inner = call_seconds(lambda: check_claim(parse_claim(IDENTITY), Options()), 500)
    print(
        f"proofcheck.check, an identity: {1e3 * whole:.2f} ms, of which parser and checker {1e3 * inner:.2f}"
    )
    claims = proofcheck.check_files(ROOT / "properties" / "2-information.claims").claims
    for copies in (1, 10):
        report = Report(claims * copies)
        for module in (text, json, html):
            seconds = call_seconds(lambda module=module, report=report: module.render(report), 1)
            print(f"{module.__name__:24}{len(report.claims):5} claims {1e3 * seconds:7.0f} ms")


if __name__ == "__main__":
    main()
