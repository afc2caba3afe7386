"""SARIF 2.1.0, which code-scanning services read."""

import json
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from proofcheck.report.findings import RULES, Finding, findings
from proofcheck.results import Report

# In a SARIF message, square brackets make a link and braces a placeholder.
_LITERAL = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render(report: Report) -> str:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.description},
            "help": {"text": rule.advice},
        }
        for name, rule in RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "proofcheck", "version": version("proofcheck-notes"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in findings(report)],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2, ensure_ascii=False)


def _result(finding: Finding) -> dict[str, Any]:
    span = finding.span
    end_line, end_column = span.source.position(span.end)
    region = {
        "startLine": span.line,
        "startColumn": span.column,
        "endLine": end_line,
        "endColumn": end_column,
    }
    location = {"artifactLocation": {"uri": quote(finding.path, errors="surrogateescape")}, "region": region}
    return {
        "ruleId": finding.rule,
        "level": finding.level,
        "message": {"text": finding.message.translate(_LITERAL)},
        "locations": [{"physicalLocation": location}],
    }
