"""1,000 commands due together, until the last has started: Duly, Debian's cron, bare spawning.

Cron runs in a mount namespace that hides the machine's own crontabs, which needs root.
"""

import os
import statistics
import subprocess
import time
from pathlib import Path

from harness import await_stamps, fresh_store, once_at, stamp_command

COMMANDS = 1000
ROUNDS = 5

PRIVATE_CRON = """
set -e
for folder in /etc/cron.d /var/spool/cron/crontabs /run; do
    mount -t tmpfs -o mode=755 none $folder
done
mount --bind /dev/null /etc/crontab
install -m 644 "$1" /etc/cron.d/bench
exec cron -f
"""


def time_duly(build_dir, count):
    with fresh_store(build_dir) as store, store.serving():
        stamps = store.folder / "stamps"
        due = int(time.time()) + 3
        job = {"schedule": once_at(due), "command": stamp_command(stamps)}
        store.apply({f"job-{number}": job for number in range(count)})
        return await_stamps(stamps, count)[-1] - due


def time_cron(build_dir, count):
    with fresh_store(build_dir) as store:
        stamps, crontab = store.folder / "stamps", store.folder / "crontab"
        due = (int(time.time()) + 3) // 60 * 60 + 60
        local = time.localtime(due)
        command = stamp_command(stamps).replace("%", r"\%")
        line = f"{local.tm_min} {local.tm_hour} * * * root {command}\n"
        crontab.write_text('MAILTO=""\n' + line * count)
        cron = subprocess.Popen(["unshare", "--mount", "sh", "-c", PRIVATE_CRON, "sh", crontab])
        try:
            return await_stamps(stamps, count)[-1] - due
        finally:
            cron.terminate()
            cron.wait()


def time_bare(build_dir, count):
    with fresh_store(build_dir) as store:
        stamps, workers = store.folder / "stamps", os.cpu_count()
        each = -(-count // workers)
        began = time.time()
        subprocess.run([Path(build_dir) / "bench" / "bench-spawn", str(workers), str(each),
                        stamp_command(stamps)], check=True)
        return await_stamps(stamps, count)[count - 1] - began


def measure(build_dir, count=COMMANDS, rounds=ROUNDS, cron_rounds=2):
    """Medians, in seconds from the due time."""
    duly, bare = zip(*((time_duly(build_dir, count), time_bare(build_dir, count))
                       for _ in range(rounds)))
    result = {"duly_s": statistics.median(duly), "bare_s": statistics.median(bare)}
    result["times_bare"] = result["duly_s"] / result["bare_s"]
    if cron_rounds:
        result["cron_s"] = statistics.median(time_cron(build_dir, count)
                                             for _ in range(cron_rounds))
        result["times_as_soon_as_cron"] = result["cron_s"] / result["duly_s"]
    return result
