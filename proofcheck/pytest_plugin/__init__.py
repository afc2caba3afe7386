"""Makes a test of each claim. pytest loads this file in every project, so it imports nothing of ours."""

from collections import Counter
from pathlib import Path

import pytest

VERDICT = "proofcheck_verdict"  # the name of a test report's property, which also travels under xdist


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "proofcheck_notes",
        "patterns of LaTeX, Markdown or notebook files whose derivations are tests too",
        type="args",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a claim that proofcheck collected")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() == ".claims":
        from proofcheck.pytest_plugin.items import ClaimsFile

        return ClaimsFile.from_parent(parent, path=file_path)
    if any(map(file_path.match, parent.config.getini("proofcheck_notes"))):
        from proofcheck.pytest_plugin.items import NotesFile

        return NotesFile.from_parent(parent, path=file_path)
    return None


def pytest_report_teststatus(report: pytest.TestReport | pytest.CollectReport) -> tuple[str, str, str] | None:
    """With -v, tell a proof from a search that found nothing."""
    verdict = _verdict(report)
    return ("passed", ".", f"PASSED ({verdict})") if verdict and report.passed else None


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:  # public from pytest 8.4
    counts = Counter(filter(None, map(_verdict, terminalreporter.stats.get("passed", ()))))
    if counts:
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        terminalreporter.write_line(f"claims that passed: {tally}")


def _verdict(report: pytest.TestReport | pytest.CollectReport) -> object:
    return dict(getattr(report, "user_properties", ())).get(VERDICT) if report.when == "call" else None
