"""Workflow commands, which GitHub Actions shows as annotations on the changed lines."""

from click import unstyle

from proofcheck.report.findings import Finding, findings
from proofcheck.results import Report

# With these escaped, no text of the user's can end a command or start another.
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    return "\n".join(map(_command, findings(report)))


def _command(finding: Finding) -> str:
    span = finding.span
    end_line, end_column = span.source.position(span.end)
    properties = {
        "file": finding.path,
        "line": span.line,
        "endLine": end_line,
        # GitHub takes columns only within one line.
        **({"col": span.column, "endColumn": end_column} if end_line == span.line else {}),
        "title": f"proofcheck: {finding.rule}",
    }
    listed = ",".join(f"{name}={str(value).translate(_PROPERTY)}" for name, value in properties.items())
    message = f"{finding.message}\n\n{unstyle(finding.detail())}"
    return f"::{finding.level} {listed}::{message.translate(_MESSAGE)}"
