import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from threading import Timer

SETTING = "setting s:\n  random X, Y, Z\n  assume {}\n"
CLAIM = 'import "../lib/s.claims"\nclaim processing using s:\n  I(X;Z) <= I(X;Y)\n'


def save(name, text):
    """By renaming, as editors do."""
    Path(name).parent.mkdir(exist_ok=True)
    Path("draft").write_text(text)
    Path("draft").replace(name)


def test_watch_shows_what_broke_and_what_was_mended():
    save("lib/s.claims", SETTING.format("X -> Y -> Z"))
    save("src/a.claims", CLAIM)
    with subprocess.Popen(
        [sys.executable, "-m", "proofcheck", "watch", "src"],
        stdout=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as watch:

        def news():
            return "".join(takewhile(lambda line: "Watching" not in line, watch.stdout)).strip()

        guard = Timer(120, watch.kill)
        guard.start()
        try:
            assert "1 proved" in news()
            save("lib/s.claims", SETTING.format("X -> Z -> Y"))
            assert news().startswith("broke  ✗ refuted  processing")
            save("src/a.claims", CLAIM.replace("<=", "<= ("))
            unreadable = news()
            assert unreadable.startswith("broke  error:")
            assert "mended" not in unreadable
            save("src/a.claims", CLAIM.replace("<=", ">="))
            assert "mended  src/a.claims, processing: was refuted: I(X; Z) <= I(X; Y)" in news()
        finally:
            watch.send_signal(signal.SIGINT)
            status = watch.wait()
            guard.cancel()
    assert status == 0
