"""HTTP jobs that are all due in the same second, beside libcurl by itself.

The server says when the last request came, so neither client times itself.
"""

import contextlib
import http.client
import statistics
import time
from pathlib import Path

from disks import slow_disk
from harness import daily_at, fresh_store, numbers_from, running, wait_for

SMALL = {"count": 10, "rounds": 1}


@contextlib.contextmanager
def web_server(build_dir):
    with running([Path(build_dir) / "bench/bench-http-server"]) as server:
        yield f"127.0.0.1:{int(server.stdout.readline())}"


def last_request_at(address, count):
    with contextlib.closing(http.client.HTTPConnection(address)) as connection:
        connection.request("GET", "/count")
        seen, last = connection.getresponse().read().split()
    return int(seen) >= count and float(last)


def time_bare(build_dir, count, slots):
    with web_server(build_dir) as address:
        began, = numbers_from([Path(build_dir) / "bench/bench-http-bare", f"http://{address}/",
                               count, slots])
        return last_request_at(address, count) - began


def time_duly(build_dir, count, slots, method, environment):
    with web_server(build_dir) as address, fresh_store(build_dir) as store:
        with store.serving("--slots", str(slots), environment=environment):
            due = int(time.time()) + 3 + count // 10000
            job = {"schedule": daily_at(due), "timezone": "UTC",
                   "http": {"url": f"http://{address}/", "method": method}}
            store.apply({f"job-{number}": job for number in range(count)})
            seconds = wait_for(lambda: last_request_at(address, count)) - due
        assert len(store.json("runs", "--status", "succeeded", "--limit", 0)) == count
        return seconds


def measure(build_dir, count=10000, slots=256, rounds=3, flush_ms=0):
    """Medians, in seconds until the last request. Both clients have `slots` requests going."""
    with slow_disk(build_dir, flush_ms) as disk:
        timings = [(time_bare(build_dir, count, slots),
                    time_duly(build_dir, count, slots, "GET", disk.environment),
                    time_duly(build_dir, count, slots, "POST", disk.environment))
                   for _ in range(rounds)]
    return dict(zip(("bare_s", "duly_s", "duly_post_s"), map(statistics.median, zip(*timings))))
