"""Times the HTML report beyond its check, and its opening in Chromium if that is installed.

python tests/benchmarks/bench_report.py [FILE_OR_FOLDER...]

With no file it takes a book of 200 KB: the example lecture again and again, with other letters in each copy.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory
from time import process_time

from proofcheck.options import Options
from proofcheck.runner import check_paths

LECTURE = Path(__file__).parents[2] / "docs" / "examples" / "lecture.tex"
BOOK_SIZE = 200_000
# The frame's height cannot be told until it is laid out.
TIMER = """<body><script>
const frame = Object.assign(document.createElement("iframe"), {width: 1000, height: 800});
const started = performance.now();
frame.onload = () => {
  frame.contentDocument.body.offsetHeight;
  document.title = Math.round(performance.now() - started);
};
frame.src = "page.html"; document.body.append(frame);</script>"""


def book() -> str:
    """Of the lecture's first sections, which need no other file."""
    preamble, body = LECTURE.read_text().partition(r"\section{The regret")[0].split(r"\begin{document}")
    letters = [each for each in ascii_uppercase if each not in "DEHIKLPTVYZ"]
    chapters = (
        re.sub(r"\bX\b", letters[n % len(letters)] + "'" * (n // len(letters) % 4), body)
        for n in range(1 + BOOK_SIZE // len(body))
    )
    return preamble + r"\begin{document}" + "".join(chapters) + r"\end{document}"


def opening_ms(folder: Path) -> str:
    (folder / "timer.html").write_text(TIMER)
    flags = "--headless --no-sandbox --disable-background-networking --allow-file-access-from-files"
    command = ["chromium", *flags.split(), f"--user-data-dir={folder}", "--dump-dom", folder / "timer.html"]
    dom = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return re.search(r"<title>(\d+)", dom)[1]


def main(*names: str) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "book.tex").write_text(book())
        report = check_paths(map(Path, names or [folder / "book.tex"]), Options())
        checked = process_time()
        from proofcheck.report import html

        page = html.render(report)
        steps = sum(len(claim.steps) for claim in report.claims)
        print(f"{steps:,} steps: {checked:.1f} CPU seconds to check, {process_time() - checked:.1f} to write")
        print(f"{(folder / 'page.html').write_bytes(page.encode()) / 1e6:.1f} MB")
        if shutil.which("chromium"):
            print("milliseconds to open:", *(opening_ms(folder) for _ in range(3)))


if __name__ == "__main__":
    main(*sys.argv[1:])
