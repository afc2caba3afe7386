"""The manual's examples are true."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import proofcheck

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    for found in re.finditer(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        yield f"{page.name}:{text.count(chr(10), 0, found.start()) + 1}", found[1]


def examples(language):
    return [pytest.param(text, id=place) for page in PAGES for place, text in blocks(page, language)]


def pattern(shown):
    """A line of `...` stands for any lines, and `...` within a line for any text."""
    lines = [line.rstrip() for line in shown.rstrip().splitlines()]
    parts = [
        r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in lines
    ]
    return "".join(parts)


@pytest.mark.parametrize("text", examples("claims"))
def test_claims_hold(text, tmp_path):
    path = tmp_path / "example.claims"
    path.write_text(text, encoding="utf-8")
    report = proofcheck.check_files(path)
    assert report.exit_status == 0, report


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(blocks(page, "python"))], ids=lambda p: p.name
)
def test_python_runs(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    namespace = {"__name__": "example"}
    for place, text in blocks(page, "python"):
        exec(compile(text, place, "exec"), namespace)
    for name, function in namespace.items():
        if name.startswith("test_"):
            function()


@pytest.mark.parametrize("text", examples("console"))
def test_commands_print_what_is_shown(text, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    commands = re.findall(
        r"^\$ (?:uv run )?proofcheck (.*)\n((?:(?!\$ ).*\n)*)", text.replace("\\\n", " "), re.MULTILINE
    )
    assert commands, "a console block shows a proofcheck command; use `sh` for others"
    for arguments, shown in commands:
        call = [sys.executable, "-m", "proofcheck", *shlex.split(arguments)]
        done = subprocess.run(
            call, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        printed = "".join(line.rstrip() + "\n" for line in done.stdout.rstrip().splitlines())
        assert re.fullmatch(pattern(shown), printed), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
