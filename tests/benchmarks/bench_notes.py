"""How fast notes are read and checked, as they grow. Given folders, it checks those instead."""

import re
import sys
import time
import tracemalloc
from collections import Counter
from pathlib import Path

from proofcheck import notes
from proofcheck.config import SUFFIXES, Config
from proofcheck.notation import read_source
from proofcheck.notes.verdicts import check_passage
from proofcheck.options import Options
from proofcheck.source import Source

LECTURE = (Path(__file__).parents[2] / "docs/examples/lecture.tex").read_text(encoding="utf-8")
PREAMBLE, BODY = re.split(r"(?<=\\begin\{document\})|(?=\\end\{document\})", LECTURE)[:2]


def reading(size):
    """The lecture over and over, which is denser in formulas than real notes are."""
    body = re.sub(r"% proofcheck.*\n", "", BODY)
    source = Source("notes.tex", PREAMBLE + body * (size // len(body)) + "\\end{document}")
    started = time.process_time()
    passages, _ = notes.read(source, Config())
    seconds = time.process_time() - started
    tracemalloc.start()
    notes.read(Source("notes.tex", source.text[: size // 10]), Config())
    peak = 10 * tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"{size // 1000:5} KB: {len(passages):6} chains read in {seconds:5.1f} s, about {peak:.0f} MB")


def checking(folder):
    started, passages = time.process_time(), {}
    for path in sorted(path for path in folder.rglob("*") if path.suffix in SUFFIXES):
        found, _ = notes.read(read_source(path))
        passages |= {(each.span.source.name, each.span.start): each for each in found}
    steps = [step for each in passages.values() for step in check_passage(each, Options(explain=False)).steps]
    for step in steps:
        if step.verdict == "refuted":
            print(f"  refuted {step.span.source.name}:{step.line}: {step.reading}")
    counts = Counter(str(step.verdict) for step in steps)
    decided = sum(counts[verdict] for verdict in ("proved", "tested", "refuted")) / max(len(steps), 1)
    print(f"{folder.name}: {dict(counts)}, {decided:.0%} decided, {time.process_time() - started:.0f} s")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        checking(Path(name))
    for size in () if sys.argv[1:] else (200_000, 2_000_000):
        reading(size)
