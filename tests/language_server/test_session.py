import asyncio
import multiprocessing

import pytest

from proofcheck.language_server.session import Session
from proofcheck.options import Options
from proofcheck.source import Source

# Neither proved nor refuted, so its search takes the whole budget.
ENDLESS = """claim endless:
  integer n >= 1
  real x[i] in [0,1] for i in 1..n
  sum(x[i]^i for i in 1..n) <= prod(1 + x[i]^(i-1/2) + x[i]^(i+1/2) for i in 1..n)
"""


@pytest.mark.asyncio
async def test_an_edit_cancels_stale_work(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    published = asyncio.Queue()
    others = set(multiprocessing.active_children())
    session = Session(Options(budget=3600), lambda _, document: published.put_nowait(document.marks()))
    serving = asyncio.create_task(session.serve())
    session.edit("a", Source("a.claims", ENDLESS))
    assert await published.get() == []
    await asyncio.sleep(0.1)
    [first] = set(multiprocessing.active_children()) - others
    session.edit("a", Source("a.claims", "claim quick: H(X) <= 0"))
    async with asyncio.timeout(120):
        while not (marks := await published.get()):
            pass
    serving.cancel()
    assert [mark.rule for mark in marks] == ["refuted"]
    first.join(120)
    assert first.exitcode == -9
