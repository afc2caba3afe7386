"""A line for each finding, in the `file:line:column: level: message` form that editors can jump to."""

from proofcheck.report.findings import Finding, findings
from proofcheck.report.terminal import plain
from proofcheck.results import Report


def render(report: Report) -> str:
    return "\n".join(map(line, findings(report)))


def line(finding: Finding) -> str:
    span = finding.span
    return f"{plain(span.source.name)}:{span.line}:{span.column}: {finding.level}: {finding.message}"
