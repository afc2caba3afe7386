"""How soon an edit is answered, by the command and in the editor, beside `python -c "import numpy"`.

    python tests/benchmarks/bench_editing.py [command] [editor] [memory]

The times are those of the clock, so the machine should be idle. `memory` needs Linux.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from statistics import median

PROOFCHECK = [sys.executable, "-m", "proofcheck"]
PROPERTIES = Path(__file__).parents[2] / "properties"
DOCUMENT_BYTES = 200_000

PROSE = (
    "The next bound is used again in the converse, where it is applied once for each use of the channel. "
    "It helps to picture the information diagram, and to ask which regions each term covers. "
    "Nothing in the argument depends on the sizes of the alphabets, so try it first with bits.\n"
)
DERIVATIONS = [
    r"I(#1;#2,#3) &= H(#1) - H(#1|#2,#3) \\ &= I(#1;#2) + I(#1;#3|#2) \\ &\ge I(#1;#2)",
    r"H(#1,#2|#3) &= H(#1|#3) + H(#2|#1,#3) \\ &\le H(#1|#3) + H(#2|#3) \\ &\le H(#1) + #4 H(#2)",
    r"\E[(#1 + #4 #2)^2] &= \E[#1^2] + 2 \cdot #4 \E[#1 #2] + #4^2 \E[#2^2]",
    r"H(#1) &= -\sum_{#5} p(#5) \log p(#5) \\ &\ge 0",
    r"\Pr(|#1| \ge #4) &\le \frac{\E[#1^2]}{#4^2}",
]
# What is edited: the number in it changes each time, so that no cache has seen the step.
STEPS = {"refuted": "H(X,Y) + {} H(Y) <= H(X)", "proved": "H(X,Y) + {} H(Y) >= H(X)"}


def document():
    """LaTeX notes, with `@` in the middle where the edited step goes."""
    rng, sections = random.Random(0), []
    while sum(map(len, sections)) < DOCUMENT_BYTES:
        a, b, c = rng.sample("ABCSTUVWXYZ", 3)
        rows = rng.choice(DERIVATIONS)
        for number, text in enumerate([a, b, c, str(rng.randint(2, 99)), a.lower()], 1):
            rows = rows.replace(f"#{number}", text)
        sections.append(
            f"\\section{{A bound}}\n{PROSE}\nLet ${a}$, ${b}$ and ${c}$ be any random variables. Then\n"
            f"\\begin{{align*}}\n{rows}\n\\end{{align*}}\nIn particular $H({a}|{b}) \\le H({a})$.\n\n"
        )
    sections.insert(
        len(sections) // 2, "\\section{Edited}\nFor any random variables $X$ and $Y$,\n\\[ @ \\]\n\n"
    )
    preamble = "\\documentclass{article}\n\\newcommand{\\E}{\\mathbb{E}}\n\\begin{document}\n"
    return preamble + "".join(sections) + "\\end{document}\n"


def subjects(folder):
    """What to check, the file to edit, and its text."""
    shutil.copytree(PROPERTIES, folder / "properties")
    claims = folder / "properties/3.2-information-gain.claims"
    yield "200 KB of LaTeX", folder / "notes.tex", folder / "notes.tex", document()
    yield "properties/", folder / "properties", claims, claims.read_text() + "\nclaim edited:\n  @\n"


def edited(path, text, verdict, number, letter="Y"):
    step = STEPS[verdict].format(number).replace("Y", letter)
    return text.replace(
        "@", step.replace("<=", r"\le").replace(">=", r"\ge") if path.suffix == ".tex" else step
    )


def seconds(*command):
    started = time.perf_counter()
    subprocess.run(command, capture_output=True, check=False)
    return time.perf_counter() - started


def command(name, target, path, text, numpy):
    def run(verdict, number):
        path.write_text(edited(path, text, verdict, number))
        return seconds(*PROOFCHECK, "check", target)

    first = run("proved", 1)
    print(f"{name}: first run {first:.1f} s")
    for verdict in STEPS:
        again = median(run(verdict, number) for number in range(2, 7))
        print(f"  {verdict} edit: {again:.2f} s, {first / again:.0f}x faster, {again / numpy:.1f}x numpy")


class Editor:
    def __init__(self, path, text):
        self.path, self.text, self.version = path, text, 0
        self.server = subprocess.Popen([*PROOFCHECK, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send("initialize", {"capabilities": {}}, id=0)
        self.receive()
        item = {"uri": path.as_uri(), "languageId": "", "version": 0, "text": edited(path, text, "proved", 1)}
        self.send("textDocument/didOpen", {"textDocument": item})
        self.receive()

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self):
        length, *_ = takewhile(bytes.strip, self.server.stdout)
        return json.loads(self.server.stdout.read(int(length.split(b":")[1])))

    def edit(self, verdict, letter="Y"):
        """The seconds until the new step's verdict is known. A proved step has no diagnostic, but a hover."""
        self.version += 1
        uri = self.path.as_uri()
        change = {"text": edited(self.path, self.text, verdict, self.version + 10, letter)}
        place = {"line": self.text[: self.text.index("@")].count("\n"), "character": 10}
        started = time.perf_counter()
        identifier = {"uri": uri, "version": self.version}
        self.send("textDocument/didChange", {"textDocument": identifier, "contentChanges": [change]})
        while not (self.is_refuted(place) if verdict == "refuted" else self.is_proved(uri, place)):
            pass
        return time.perf_counter() - started

    def is_refuted(self, place):
        params = self.receive().get("params", {})
        lines = [found["range"]["start"]["line"] for found in params.get("diagnostics", [])]
        return params.get("version") == self.version and place["line"] in lines

    def is_proved(self, uri, place):
        time.sleep(0.005)
        self.send("textDocument/hover", {"textDocument": {"uri": uri}, "position": place}, id=1)
        while "id" not in (answer := self.receive()):
            pass
        return "proved" in str(answer["result"])

    def megabytes(self):
        """Of the server and all its descendants, with shared pages counted once."""
        family, total = [self.server.pid], 0
        for pid in family:
            with suppress(OSError, IndexError):  # a worker may have just ended
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    family += children.read_text().split()
                total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        return total // 1024

    def close(self):
        self.server.communicate()


def editor(name, _, path, text, numpy):
    session = Editor(path, text)
    print(f"{name} in the editor: the first verdict after {session.edit('refuted'):.1f} s")
    for verdict in STEPS:
        times = sorted(time.sleep(0.3) or session.edit(verdict) for _ in range(21))
        print(
            f"  {verdict}: median {times[10]:.3f} s ({times[10] / numpy:.1f}x numpy), worst {times[-1]:.3f} s"
        )
    times = sorted(time.sleep(1) or session.edit("refuted", letter) for letter in "ZWVUTSR")
    print(f"  refuted, with a new letter: median {times[3]:.3f} s ({times[3] / numpy:.1f}x numpy)")
    session.close()


def memory(name, _, path, text, numpy):
    session, sizes = Editor(path, text), []
    for number in range(1001):
        session.edit("refuted")
        if number % 200 == 0:
            sizes.append(session.megabytes())
    print(f"{name}: MB after 0, 200, ..., 1,000 edits: {sizes}")
    session.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CACHE_HOME": scratch, "XDG_STATE_HOME": scratch}
        numpy = median(seconds(sys.executable, "-c", "import numpy") for _ in range(7))
        print(f"import numpy: {numpy:.3f} s")
        for subject in subjects(Path(scratch)):
            for part in (command, editor, memory):
                if part.__name__ in sys.argv or len(sys.argv) == 1:
                    part(*subject, numpy)
