from click.testing import CliRunner

import proofcheck
from proofcheck.cli import main


def test_the_tutorial_and_the_lecture_run_from_the_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["examples"]).exit_code == 0
    monkeypatch.chdir("proofcheck-examples")
    tutorial = proofcheck.check_files("docs/examples/tutorial/hypothesis.claims")
    assert [claim.verdict for claim in tutorial.claims] == ["refuted", "proved"]
    lecture = proofcheck.check_files("properties/1-review.claims")
    assert lecture.claims
    assert lecture.exit_status == 0


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "mine").write_text("notes")
    done = CliRunner().invoke(main, ["examples", str(tmp_path)])
    assert (done.exit_code, "exists already" in done.output) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
