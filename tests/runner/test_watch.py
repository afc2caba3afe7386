import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from threading import Timer

import pytest

SETTING = "setting s:\n  random X, Y, Z\n  assume {}\n"
CLAIM = 'import "../lib/s.claims"\nclaim processing using s:\n  I(X;Z) <= I(X;Y)\n'


def save(name, text):
    """By renaming, as editors do."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path("draft").write_text(text)
    Path("draft").replace(name)


@contextmanager
def watching(path):
    """Gives a function that waits for the next news, or for the next that holds some words."""
    with subprocess.Popen(
        [sys.executable, "-m", "proofcheck", "watch", path],
        stdout=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as watch:

        def news(words=""):
            while words not in (said := "".join(takewhile(lambda x: "Watching" not in x, watch.stdout))):
                assert watch.poll() is None
            return said.strip()

        guard = Timer(60, watch.kill)
        guard.start()
        try:
            yield news
        finally:
            watch.send_signal(signal.SIGINT)
            status = watch.wait()
            guard.cancel()
    assert status == 0


def test_watch_shows_what_broke_and_what_was_mended():
    save("lib/s.claims", SETTING.format("X -> Y -> Z"))
    save("src/a.claims", CLAIM)
    with watching("src") as news:
        assert "1 proved" in news()
        save("lib/s.claims", SETTING.format("X -> Z -> Y"))
        assert news().startswith("broke  ✗ refuted  processing")
        save("src/a.claims", CLAIM.replace("<=", "<= ("))
        unreadable = news()
        assert unreadable.startswith("broke  error:")
        assert "mended" not in unreadable
        save("src/a.claims", CLAIM.replace("<=", ">="))
        assert "mended  src/a.claims, processing: was refuted: I(X; Z) <= I(X; Y)" in news()


@pytest.mark.parametrize("named", ["top/src", "top/src/a.claims", "."])
@pytest.mark.parametrize("remove", [shutil.rmtree, lambda _: Path("top").rename(".old")])
def test_a_folder_that_is_replaced_is_still_watched(named, remove):
    save("top/src/a.claims", "claim first: H(X) >= 0")
    with watching(named) as news:
        assert "1 proved" in news()
        remove("top/src")
        for name in ("second", "third"):
            save("top/src/a.claims", f"claim {name}: H(X) <= 0")
            assert "broke" in news(f"refuted  {name}")


def test_a_file_that_appears_is_seen():
    save("src/a.md", "For any $X$, $Y$ and $Z$, $I(X;Z) \\le I(X;Y)$.")
    with watching("src") as news:
        assert "refuted" in news()
        save("proofcheck.toml", 'assume = "X -> Y -> Z"')
        assert "src/a.md" in news("mended")
        save("src/new/deep/b.claims", "claim late: H(X) <= 0")
        assert "broke" in news("refuted  late")
