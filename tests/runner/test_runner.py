import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from proofcheck import checker
from proofcheck.options import Options
from proofcheck.runner import check_paths, workers

needs_cores = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores, fork and /proc"
)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def check(*paths, **keywords):
    return check_paths(map(Path, paths), Options(), **keywords)


def test_a_folder_gives_each_of_the_users_files_once_in_order():
    for name in ["b", "a", "sub/c", ".git/d", "env/e", "node_modules/f", "drafts/g"]:
        write(f"{name}.claims", "H(X) >= 0")
    write("env/pyvenv.cfg", "")
    write("other.txt", "not a claim")
    write("proofcheck.toml", 'exclude = ["drafts"]')
    report = check(".", "sub/../a.claims")
    assert [claim.name for claim in report.claims] == ["a", "b", "c"]
    assert report.exit_status == 0


def test_errors_leave_the_rest_checked_and_count_once():
    write(
        "a.claims", "setting s:\n real x in T\nclaim a using s: x = x\nclaim b using s: x = x\nclaim c: 1 = 1"
    )
    report = check("a.claims", "missing.claims")
    assert [(error.span.source.name, error.span.line) for error in report.errors] == [
        ("a.claims", 2),
        ("missing.claims", 1),
    ]
    assert [claim.name for claim in report.claims] == ["c"]


def test_a_fault_in_the_checker_is_an_error_not_a_verdict(monkeypatch):
    monkeypatch.setattr(checker, "check_step", lambda *_: 1 / 0)
    write("a.claims", "H(X) >= 0")
    report = check("a.claims")
    assert (report.claims, report.exit_status) == ((), 2)
    assert "ZeroDivisionError" in report.errors[0].message


@needs_cores
def test_workers_give_the_same_report(monkeypatch, checked):
    monkeypatch.setattr(workers, "ALONE_SECONDS", -1)
    claims = ["H(X) >= I(X;Y) >= 0", "I(X;Y|Z) <= I(X;Y)", "E[c*X] = c*E[X]", "x^2 >= 0"]
    write("a.claims", "".join(f"claim c{n}: {claim}\n" for n, claim in enumerate(claims)))
    counts = []
    spread = check("a.claims", parallel=True, progress=lambda done, total, _: counts.append((done, total)))
    assert checked == []  # in this process
    alone = check("a.claims")
    assert spread.claims == alone.claims
    assert list(map(str, spread.errors)) == list(map(str, alone.errors)) != []
    assert counts == [(1, 4), (2, 4), (3, 4), (4, 4)]


@needs_cores
def test_a_killed_worker_is_reported(monkeypatch):
    monkeypatch.setattr(workers, "ALONE_SECONDS", -1)
    monkeypatch.setattr(checker, "check_step", lambda *_: os._exit(9))
    write("a.claims", "claim a: 1 = 1\nclaim b: 2 = 2")
    assert [error.message for error in check("a.claims", parallel=True).errors] == [workers.KILLED] * 2


@needs_cores
@pytest.mark.parametrize("always", [False, True])
def test_a_killed_worker_costs_at_most_the_claim_that_kills_it(monkeypatch, always):
    check_step = checker.check_step

    def deadly(claim, *rest):
        if claim.name == "c1" and (always or not Path("died").exists()):
            Path("died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return check_step(claim, *rest)

    monkeypatch.setattr(workers, "ALONE_SECONDS", -1)
    monkeypatch.setattr(checker, "check_step", deadly)
    write("a.claims", "".join(f"claim c{n}: H(X) >= 0\n" for n in range(8)))
    report = check("a.claims", parallel=True)
    assert Path("died").exists()
    assert [claim.name for claim in report.claims] == [f"c{n}" for n in range(8) if n != 1 or not always]
    assert [error.span.line for error in report.errors] == [2] * always


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["check", "a.claims"], ["check", "-c", "H(X) >= 0"], ["--help"]])
def test_a_full_disk_is_an_error(arguments):
    write("a.claims", "H(X) >= 0")
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "proofcheck", *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (2, "error: No space left on device\n")


def processes_in_group(group):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, owner = stat.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            continue
        found += [stat] * (int(owner) == group and state != "Z")
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@needs_cores
@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)])
def test_an_interrupted_run_leaves_no_process(send, number):
    write("a.claims", "claim a: 1 = 1\nclaim b: 2 = 2")
    script = """
import signal, time
from proofcheck import checker, cli
from proofcheck.runner import workers
signal.signal(signal.SIGINT, signal.default_int_handler)
workers.ALONE_SECONDS = -1
checker.check_step = lambda *_: print(flush=True) or time.sleep(600)
cli.main(["check", "a.claims"])
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as run:
        run.stdout.read(2)
        assert len(processes_in_group(run.pid)) == 3
        send(run.pid, number)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    wait_until(lambda: not processes_in_group(run.pid))


def test_both_ways_of_an_equivalence_are_reported_once(tmp_path):
    path = tmp_path / "notes.tex"
    path.write_text("We have $I(X;Y) = 0$ if and only if $X$ and $Y$ are independent.")
    assert len(check_paths([path, path], Options()).claims) == 2
