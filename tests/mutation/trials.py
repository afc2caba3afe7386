"""Runs collected tests against one mutant at a time, each in a forked process."""

import gc
import mmap
import os
import resource
import signal
import sys
import time
import traceback
from collections import Counter, defaultdict

import pytest

from tests.mutation.mutants import functions_of, plant

# A test counts as stuck after this many seconds of CPU, beyond twice what it took while it was traced.
GRACE = 0.3
MAX_MEMORY = 4 << 30  # a mutant may build numbers without end
SURVIVED, KILLED, NOT_PLANTED = 0, 1, 2  # how a mutant's process exits
LIBRARY = "proofcheck.kernel.derivation.library"  # slow to read, and untouched by mutants of other modules


class Trials:
    def __init__(self, session, modules):
        self.session, self.failure = session, None
        session.config.pluginmanager.register(self)
        self.functions = {module: functions_of(module) for module in modules}
        self.reaching = {module.__file__: defaultdict(set) for module in modules}  # the tests, by line
        self.seconds = {item: self._trace(item) for item in session.items}
        self.kills = defaultdict(Counter)  # by top-level statement, and under None in all
        self.running = memoryview(mmap.mmap(-1, 8)).cast("q")  # shared: the position of the test under way
        _forget()
        gc.freeze()  # or each child's collector would copy every page

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        """Spares pytest the writing of a traceback, which costs more than most mutants do."""
        if call.excinfo:
            self.failure, call.excinfo = call.excinfo.value, None

    def pytest_report_teststatus(self):
        return "", "", ""

    def killer(self, mutant, module, last_killer):
        """The id of a test that fails or is stuck, or None."""
        by_line = self.reaching[module.__file__]
        nearby, overall = self.kills[mutant.path[0]], self.kills[None]

        def promise(item):
            return item.nodeid == last_killer, (1 + overall[item] + 30 * nearby[item]) / self.seconds[item]

        reaching = set().union(*(by_line.get(line, ()) for line in mutant.lines or by_line))
        if mutant.lines is None and not reaching:
            reaching = self.seconds.keys()  # the module has no lines but those that run on import
        items = sorted(reaching, key=promise, reverse=True)
        if not items:
            return None
        sys.stdout.flush()
        if not (child := os.fork()):
            os._exit(self._try(mutant, module, items))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == NOT_PLANTED:
            pytest.exit(f"cannot plant {mutant.name}", 2)
        if status == SURVIVED:
            return None
        killer = items[self.running[0]]
        nearby[killer] += 1
        overall[killer] += 1
        return killer.nodeid

    def _try(self, mutant, module, items):
        self.running[0] = 0
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
        try:
            plant(mutant, module, self.functions[module])
        except Exception:
            if mutant.lines is None:
                return KILLED  # the module could not even be imported
            traceback.print_exc()
            return NOT_PLANTED
        _forget(module)
        for self.running[0], item in enumerate(items):
            signal.setitimer(signal.ITIMER_PROF, GRACE + 2 * self.seconds[item])
            if not self._passes(item):
                return KILLED
        return SURVIVED

    def _passes(self, item):
        item.ihook.pytest_runtest_protocol(item=item, nextitem=self.session)
        return self.failure is None

    def _trace(self, item):
        """Notes the lines that a test reaches, and gives its time."""

        def on_call(frame, event, arg):
            return on_line if frame.f_code.co_filename in self.reaching else None

        def on_line(frame, event, arg):
            self.reaching[frame.f_code.co_filename][frame.f_lineno].add(item)

        _forget()
        start = time.process_time()
        sys.settrace(on_call)
        passed = self._passes(item)
        sys.settrace(None)
        if not passed:
            pytest.exit(f"{item.nodeid} fails with no mutant: {self.failure!r}", 2)
        return time.process_time() - start


def _forget(*modules):
    """Empties the kernel's caches, which would hide its lines from later tests, and mutants from all."""
    kernel = [module for name, module in sys.modules.items() if name.startswith("proofcheck.kernel")]
    for module in modules or [module for module in kernel if module.__name__ != LIBRARY]:
        for value in vars(module).values():
            if hasattr(value, "cache_clear") and value.__module__ == module.__name__:
                value.cache_clear()
