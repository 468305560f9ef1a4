"""Page triggers: the URL when idle and during a long job, and an idle tick as a whole process."""

import http.client
import os
import re
import statistics
import time

from harness import fresh_store, wait_for

SMALL = {"jobs": 10, "requests": 10, "ticks": 1}


def time_requests(port, path, count):
    client = http.client.HTTPConnection("127.0.0.1", port)
    times_ms = []
    for _ in range(count):
        began = time.perf_counter()
        client.request("GET", path)
        answer = client.getresponse()
        answer.read()
        times_ms.append((time.perf_counter() - began) * 1e3)
        if answer.status != 200:
            raise RuntimeError(f"the URL answered {answer.status}")
    client.close()
    return {"median_ms": statistics.median(times_ms),
            "p99_ms": statistics.quantiles(times_ms, n=100)[-1]}


def time_process(command, count, **variables):
    wall_ms, cpu_ms = [], []
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    environment = os.environ | variables
    for _ in range(count):
        began = time.perf_counter()
        _, status, usage = os.wait4(
            os.posix_spawn(command[0], command, environment, file_actions=silence), 0)
        wall_ms.append((time.perf_counter() - began) * 1e3)
        cpu_ms.append((usage.ru_utime + usage.ru_stime) * 1e3)
        if status:
            raise RuntimeError(f"{command} failed")
    return {"median_ms": statistics.median(wall_ms), "cpu_ms": statistics.median(cpu_ms)}


def time_url(store, path, requests):
    started, gate = store.folder / "started", store.folder / "gate"
    os.mkfifo(gate)
    store.run("config", "set", "service.interval", "0")
    with store.serving():
        log = store.folder / "serve.log"
        port = int(wait_for(lambda: re.search(r"Listening on \S+:(\d+)", log.read_text()))[1])
        idle = time_requests(port, path, requests)
        store.run("add", "long", "every 1h starting now", "--", "sh", "-c",
                  f"touch {started}; cat {gate}")
        wait_for(lambda: time_requests(port, path, 2) and started.exists())
        during = time_requests(port, path, requests)
        gate.write_text("")
    return {"url_idle": idle, "url_during_a_long_job": during}


def measure(build_dir, jobs=10000, requests=5000, ticks=100):
    far_off = time.gmtime(time.time() + 12 * 3600).tm_hour
    with fresh_store(build_dir) as store:
        store.apply({f"job-{number}": {"schedule": f"{number % 60} {far_off} * * *",
                                       "timezone": "UTC", "command": "true"}
                     for number in range(jobs)})
        path = "/tick/" + store.json("token", "create", "pages", "--role", "tick")["token"]
        store.run("tick", "--page")
        return {
            "idle_tick": time_process([*store.command, "tick"], ticks),
            "idle_page_tick": time_process([*store.command, "tick", "--page"], ticks),
            "idle_cgi": time_process([*store.command, "cgi"], ticks, REQUEST_METHOD="GET",
                                     PATH_INFO=path),
        } | time_url(store, path, requests)
