"""A stranger's repository cannot get the user's own files quoted."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from proofcheck.cli import main

SECRET = "TOKEN=hunter2 ) (\n"
TRUE = "claim sound: H(X) >= 0\n"
SETTING = "setting s:\n  random X\n"


@pytest.fixture(autouse=True)
def repository(project):
    Path("repo/.git").mkdir(parents=True)
    Path("repo/sub").mkdir()
    Path("repo/good.claims").write_text(TRUE)
    for name in ("private.env", "private.claims", "private.toml", "repo/.git/config"):
        Path(name).write_text(SECRET)


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize("target", ["../private.env", "../private.claims", ".git/config"])
@pytest.mark.parametrize("is_repository", [True, False])
def test_a_walk_follows_no_link_out(target, is_repository):
    if not is_repository:
        Path("repo/.git").rename("repo/.other")
    Path("repo/notes.claims").symlink_to(target)
    Path("repo/up").symlink_to("..")
    result = run("check", "repo")
    assert (result.exit_code, "1 proved" in result.output, "hunter2" in result.output) == (0, True, False)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.claims", 'import "../private.claims"\n' + TRUE),
        ("a.claims", 'import "link.claims"\n' + TRUE),
        ("a.claims", 'import "up/private.claims"\n' + TRUE),
        ("a.md", '<!-- proofcheck: import "../private.claims" -->\n$H(X) \\ge 0$'),
    ],
)
@pytest.mark.parametrize("command", ["check", "quiz"])
def test_an_import_stays_in_its_repository(name, text, command):
    Path("repo/link.claims").symlink_to("../private.claims")
    Path("repo/up").symlink_to("..")
    Path("repo", name).write_text(text)
    result = run(command, f"repo/{name}")
    assert (result.exit_code, "hunter2" in result.output) == (2, False)
    assert "outside the repository" in result.output


def test_a_configuration_stays_in_its_repository():
    Path("proofcheck.toml").write_text(SECRET)
    assert run("check", "repo").exit_code == 0
    Path("repo/proofcheck.toml").symlink_to("../private.toml")
    result = run("check", "repo")
    assert (result.exit_code, "hunter2" in result.output) == (2, False)


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", "repo/link.claims"),
        ("tighten", "repo/link.claims"),
        ("verify", "repo/link.claims"),
        ("check", "repo/good.claims", "--baseline", "repo/link.claims"),
        ("check", "repo/good.claims", "--write-baseline", "repo/link.claims"),
    ],
)
def test_naming_a_link_does_not_name_a_file_of_another_kind(arguments):
    Path("repo/link.claims").symlink_to("../private.env")
    result = run(*arguments)
    assert (result.exit_code, "hunter2" in result.output) == (2, False)
    assert Path("private.env").read_text() == SECRET


def test_what_is_named_or_inside_is_read():
    assert "hunter2" in run("check", "private.env").output
    Path("lib.claims").write_text(SETTING)
    Path("repo/lib.txt").write_text(SETTING)
    Path("repo/lib.claims").symlink_to("lib.txt")
    Path("repo/sub/inner.claims").write_text('import "../lib.claims"\nclaim a using s: H(X) >= 0')
    Path("repo/outer.claims").write_text('import "../lib.claims"\nclaim a using s: H(X) >= 0')
    assert run("check", "repo/sub").exit_code == 0
    assert run("check", "repo").exit_code == 2
    assert run("check", "repo", "lib.claims").exit_code == 0
