"""Importing CSV in chunks of 10,000, beside sqlite3's .import and psql's \\copy."""

import statistics
import subprocess
import time

from harness import fresh_store, new_database, postgres_server

SMALL = {"rows": 100, "rounds": 1, "large": 0}
SCHEMA = ("DROP TABLE IF EXISTS product; CREATE TABLE product (sku VARCHAR(16) PRIMARY KEY, "
          "name VARCHAR(80) NOT NULL, price NUMERIC(10,2), stock INTEGER, since DATE)")


def write_rows(path, count):
    with open(path, "w") as file:
        file.write("sku,name,price,stock,since\n")
        file.writelines(f'SKU-{row:09},"Article {row}, size {row % 50}",{row % 9000}.'
                        f"{row % 100:02},{row % 777},2027-{row % 12 + 1:02}-{row % 28 + 1:02}\n"
                        for row in range(count))


def cost(command):
    """Elapsed and processor seconds, and peak megabytes, of the client alone."""
    began = time.monotonic()
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], check=True, text=True,
                          capture_output=True)
    user_s, system_s, peak_kb = map(float, done.stderr.splitlines()[-1].split())
    return time.monotonic() - began, user_s + system_s, peak_kb / 1024


def compare(store, url, client, load, rows, rounds):
    """`client` makes the command that runs one statement."""
    store.apply({"load": {"import": {"connection": "shop", "from": "in.csv", "table": "product"},
                          "chunk": 10000}}, connections={"shop": url})

    def duly(outcome):
        figures = cost([*store.command, "run", "load", "--wait"])
        if store.json("runs", "load")[0]["counts"][outcome] != rows:
            raise RuntimeError(f"not every row was {outcome}")
        return figures

    peer, own = [], []
    for _ in range(rounds):
        cost(client(SCHEMA))
        peer.append(cost(client(load)))
        cost(client(SCHEMA))
        own.append(duly("created"))
    again = duly("unchanged")
    peer_s, peer_cpu_s, _ = map(statistics.median, zip(*peer))
    own_s, own_cpu_s, _ = map(statistics.median, zip(*own))
    return {"peer_s": peer_s, "duly_s": own_s, "duly_over_peer": own_s / peer_s,
            "peer_client_cpu_s": peer_cpu_s, "duly_client_cpu_s": own_cpu_s,
            "same_file_again_s": again[0], "peak_mb": max(run[2] for run in [*own, again])}


def measure_size(build_dir, rows, rounds):
    url = new_database()
    with fresh_store(build_dir) as store:
        source, file = store.folder / "in.csv", str(store.folder / "shop.db")
        write_rows(source, rows)
        return {
            "sqlite": compare(store, file, lambda sql: ["sqlite3", file, sql],
                              f".import --csv --skip 1 '{source}' product", rows, rounds),
            "postgres": compare(store, url, lambda sql: postgres_server.psql(url, sql),
                                f"\\copy product from '{source}' csv header", rows, rounds),
        }


def measure(build_dir, rows=1_000_000, rounds=3, large=10_000_000):
    figures = {f"{rows} rows": measure_size(build_dir, rows, rounds)}
    if large:
        figures[f"{large} rows"] = measure_size(build_dir, large, 1)
    return figures
