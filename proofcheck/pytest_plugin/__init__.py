"""Makes a test of each claim. pytest loads this file in every project, so it loads no checker."""

from collections import Counter
from pathlib import Path

import pytest

from proofcheck.pytest_plugin.settings import VERDICT, is_claims, is_wanted_note, proved_share


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "proofcheck_notes",
        "patterns of LaTeX, Markdown or notebook files whose derivations are tests too",
        type="args",
    )
    parser.addini(
        "proofcheck_proved_share",
        "the share of Hypothesis's max_examples that goes to a claim that is proved",
        default="1",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a claim that proofcheck collected")
    proved_share(config)  # a bad one stops the run before it starts


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not is_claims(file_path) and not is_wanted_note(file_path, parent.config):
        return None
    from proofcheck.pytest_plugin.files import ClaimsFile

    return ClaimsFile.from_parent(parent, path=file_path)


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
