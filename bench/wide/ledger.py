"""The figures of one store, and the least that each piece of work could cost."""

import collections
import contextlib
import time

# `surface` is the cheapest way in that the work has to take, such as a process that commits.
# `rows` is how many jobs or runs it has to read or write, or None if it is slow on purpose.
Figure = collections.namedtuple("Figure", "wall_ms cpu_ms peak_mb surface rows")


def cpu_ms_of(pid):
    """Of all threads of a live process. This is the clock that clock_getcpuclockid names."""
    return 1e3 * time.clock_gettime(~pid << 3 | 2)


class Ledger:
    def __init__(self):
        self.figures = {}

    def note(self, name, figure):
        """Other work on the machine only ever adds, so the least of several rounds counts."""
        known = self.figures.get(name, figure)
        self.figures[name] = Figure(*map(min, zip(known[:3], figure[:3])), *figure[3:])

    @contextlib.contextmanager
    def watching(self, pid, name, surface, rows):
        """Notes what a live process spends meanwhile."""
        with open(f"/proc/{pid}/clear_refs", "w") as peak:
            peak.write("5")
        began, spent = time.perf_counter(), cpu_ms_of(pid)
        yield
        wall_ms, cpu_ms = 1e3 * (time.perf_counter() - began), cpu_ms_of(pid) - spent
        self.note(name, Figure(wall_ms, cpu_ms, peak_mb_of(pid), surface, rows))

    def floors(self, cost):
        """For each surface, the cost of the cheapest work that takes it."""
        floors = collections.defaultdict(lambda: float("inf"))
        for figure in self.figures.values():
            floors[figure.surface] = min(floors[figure.surface], getattr(figure, cost))
        return floors


def peak_mb_of(pid):
    with open(f"/proc/{pid}/status") as status:
        return int(status.read().partition("VmHWM:")[2].split()[0]) / 1024


def require(covered, wanted, what):
    if not wanted or set(wanted) - set(covered):
        raise RuntimeError(f"no case for these {what}: {sorted(set(wanted) - set(covered))}")
