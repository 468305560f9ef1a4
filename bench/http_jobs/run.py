"""HTTP jobs that are all due in the same second, beside libcurl by itself.

The server says when the last request came, so neither client times itself.
"""

import contextlib
import http.client
import subprocess
import time
from pathlib import Path

from harness import fresh_store, once_at, wait_for


@contextlib.contextmanager
def web_server(build_dir):
    server = subprocess.Popen([Path(build_dir) / "bench/bench-http-server"], stdout=subprocess.PIPE)
    try:
        yield f"127.0.0.1:{int(server.stdout.readline())}"
    finally:
        server.terminate()
        server.wait()


def last_request_at(address, count):
    with contextlib.closing(http.client.HTTPConnection(address)) as connection:
        connection.request("GET", "/count")
        seen, last = connection.getresponse().read().split()
    return int(seen) >= count and float(last)


def bare_seconds(build_dir, count, slots):
    with web_server(build_dir) as address:
        began = subprocess.check_output([Path(build_dir) / "bench/bench-http-bare",
                                         f"http://{address}/", str(count), str(slots)])
        return last_request_at(address, count) - float(began)


def duly_seconds(build_dir, count, slots, method):
    with web_server(build_dir) as address, fresh_store(build_dir) as store:
        due = int(time.time()) + 3 + count // 10000
        job = {"schedule": once_at(due), "http": {"url": f"http://{address}/", "method": method}}
        store.apply({f"job-{number}": job for number in range(count)})
        with store.serving("--slots", str(slots)):
            seconds = wait_for(lambda: last_request_at(address, count)) - due
        assert len(store.json("runs", "--status", "succeeded", "--limit", 0)) == count
        return seconds


def measure(build_dir, count=10000, slots=100):
    return {
        "jobs": count,
        "at once": slots,
        "seconds until the last request": {
            "bare libcurl, GET": bare_seconds(build_dir, count, slots),
            "duly, GET": duly_seconds(build_dir, count, slots, "GET"),
            "duly, POST": duly_seconds(build_dir, count, slots, "POST"),
        },
    }
