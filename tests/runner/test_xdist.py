import subprocess
import sys
from pathlib import Path


def test_the_pytest_plugin_under_xdist():
    Path("a.claims").write_text(
        "claim sound: H(X) >= 0\nclaim known expect refuted: H(X) <= 0\nclaim slip: H(X,Y) <= H(X)\n"
    )
    run = subprocess.run([sys.executable, "-m", "pytest", "-n", "2"], capture_output=True, encoding="utf-8")
    assert "2 workers [3 items]" in run.stdout
    assert "1 failed, 2 passed" in run.stdout
    assert "FAILED a.claims::slip" in run.stdout
    assert "false when" in run.stdout
