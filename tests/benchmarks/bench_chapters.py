"""A book checked as a folder, and through its main file: `bench_chapters.py [CHAPTERS]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAIN = "\\documentclass{book}\n\\begin{document}\n#\\end{document}\n"
CHAPTER = r"""\chapter{A bound}
Let $X$ and $Y$ be any random variables. Then
\begin{align*} H(X,Y) + # H(Y) &= H(X|Y) + (# + 1) H(Y) \\ &\ge H(X). \end{align*}
"""


def seconds(path):
    started = time.perf_counter()
    command = [sys.executable, "-m", "proofcheck", "check", path, "--no-cache"]
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - started


def main(count=200):
    with tempfile.TemporaryDirectory() as name:
        folder, numbers = Path(name), range(1, int(count) + 1)
        for number in numbers:
            (folder / f"chapter{number}.tex").write_text(CHAPTER.replace("#", str(number)))
        inputs = "".join(f"\\input{{chapter{number}}}\n" for number in numbers)
        (folder / "main.tex").write_text(MAIN.replace("#", inputs))
        whole, apart = seconds(folder / "main.tex"), seconds(folder)
    print(f"{count} chapters: {whole:.2f} s through the main file, {apart:.2f} s as a folder")


if __name__ == "__main__":
    main(*sys.argv[1:])
