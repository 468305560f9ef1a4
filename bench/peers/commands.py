"""The command that starts each peer, with all that it needs set up."""

import functools
import subprocess
import sys
import urllib.parse
import zipfile
from pathlib import Path

from harness import postgres_server

HERE = Path(__file__).resolve().parent
JARS = [f"/usr/share/java/{name}.jar"
        for name in ("quartz2", "slf4j-api", "slf4j-nop", "postgresql", "HikariCP", "c3p0")]

# A mount namespace hides the machine's own crontabs, which needs root.
PRIVATE_CRON = """
set -e
for folder in /etc/cron.d /var/spool/cron/crontabs /run; do
    mount -t tmpfs -o mode=755 none $folder
done
mount --bind /dev/null /etc/crontab
install -m 644 "$1"/* /etc/cron.d
exec cron -f
"""


def cron(folder, lines):
    """Debian's cron refuses very long files, so `folder` gets one for each 1,000 lines."""
    folder.mkdir()
    for first in range(0, len(lines), 1000):
        (folder / f"bench-{first}").write_text('MAILTO=""\n' + "".join(lines[first:first + 1000]))
    return ["unshare", "--mount", "sh", "-c", PRIVATE_CRON, "sh", folder]


def java(source):
    return ["java", "-cp", ":".join(JARS), source]


def quartz(count, rounds, threads, url=None):
    command = [*java(HERE / "QuartzBurst.java"), count, rounds, threads]
    if not url:
        return command
    with zipfile.ZipFile(JARS[0]) as jar:
        script = jar.read("org/quartz/impl/jdbcjobstore/tables_postgres.sql").decode()
    # Its threads race to make these rows, and the loser's transaction fails.
    locks = ("INSERT INTO qrtz_locks VALUES ('QuartzScheduler', 'TRIGGER_ACCESS'),"
             " ('QuartzScheduler', 'STATE_ACCESS')")
    postgres_server.sql(url, script[script.lower().index("create table"):], locks)
    parts = urllib.parse.urlsplit(url)
    return [*command, f"jdbc:postgresql://{parts.hostname}:{parts.port}{parts.path}"
                      f"?user={parts.username}&password={parts.password}"]


def apscheduler(folder, mode, count):
    command = [sys.executable, HERE / "with_apscheduler.py", folder / "apscheduler.db"]
    subprocess.run([*command, "load", str(count)], check=True)
    return [*command, mode, count]


@functools.cache
def install_node_packages():
    subprocess.run(["npm", "ci", "--silent", "--ignore-scripts"], cwd=HERE, check=True)


def graphile(url, mode, count):
    install_node_packages()
    return ["node", HERE / "with_graphile.mjs", url, mode, count]


def croner(count):
    install_node_packages()
    return ["node", HERE / "with_croner.mjs", count]
