"""How many correct steps of `tests/notes/pages.txt` are refuted, and how many slips, each put in alone."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from proofcheck import notes
from proofcheck.config import Config
from proofcheck.notes.verdicts import check_passage
from proofcheck.options import Options
from proofcheck.source import Source

SLIP = re.compile("«(.*?)¦(.*?)»", re.DOTALL)


@cache
def verdicts(passage):
    return [str(step.verdict) for step in check_passage(passage, Options(explain=False)).steps]


def judged(name, text, slip=None):
    """Each step with its verdict."""
    text = SLIP.sub(lambda each: each[1] if slip and each.start() == slip.start() else each[2], text)
    passages, _ = notes.read(Source(name, text), Config())
    return [pair for passage in passages for pair in zip(passage.links, verdicts(passage), strict=True)]


if __name__ == "__main__":
    pages = (Path(__file__).parents[1] / "notes/pages.txt").read_text(encoding="utf-8")
    parts = re.split(r"^=== (.*)\n", pages, flags=re.MULTILINE)[1:]
    correct, slips = Counter(), Counter()
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        steps = judged(name, text)
        correct.update(verdict for _, verdict in steps)
        for link in (link for link, verdict in steps if verdict == "refuted"):
            print(f"wrongly refuted: {name}:{link.span.line}")
        for slip in SLIP.finditer(text):
            new = {verdict for _, verdict in set(judged(name, text, slip)) - set(steps)}
            slips[next((each for each in ("refuted", "conditional") if each in new), "missed")] += 1
    print(f"{correct.total()} correct steps: {dict(correct)}\n{slips.total()} slips: {dict(slips)}")
