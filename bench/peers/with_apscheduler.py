"""APScheduler on SQLite, with a write-ahead log, full syncs and pooled connections.

Usage: with_apscheduler.py FILE load|burst|idle COUNT
"""

import datetime
import itertools
import pickle
import signal
import sys
import threading
import time

import sqlalchemy
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler

path, mode, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
calls, all_called = itertools.count(1), threading.Event()
engine = sqlalchemy.create_engine(f"sqlite:///{path}", poolclass=sqlalchemy.pool.QueuePool,
                                  connect_args={"check_same_thread": False})
scheduler = BackgroundScheduler(jobstores={"default": SQLAlchemyJobStore(engine=engine)},
                                job_defaults={"misfire_grace_time": None}, timezone="UTC")


@sqlalchemy.event.listens_for(engine, "connect")
def make_durable(connection, _):
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")


def nothing():
    if next(calls) == count:
        all_called.set()


def load():
    hour = (time.gmtime().tm_hour + 12) % 24
    for number in range(count):
        scheduler.add_job("__main__:nothing", "cron", hour=hour, id=f"job-{number}")


def burst():
    """Its own calls take too long to move every job to one coming second, so SQL does it."""
    due = int(time.time()) + 3
    moved = {"next_run_time": datetime.datetime.fromtimestamp(due, datetime.timezone.utc)}
    with engine.begin() as store:
        jobs = store.exec_driver_sql("SELECT id, job_state FROM apscheduler_jobs").all()
        store.exec_driver_sql(
            "UPDATE apscheduler_jobs SET next_run_time = ?, job_state = ? WHERE id = ?",
            [(due, pickle.dumps(pickle.loads(state) | moved), name) for name, state in jobs])
    scheduler.resume()
    if time.time() >= due:
        sys.exit("the jobs were not ready by their due time")
    all_called.wait()
    print(time.time() - due)


def idle():
    scheduler.resume()
    print("ready", flush=True)
    signal.pause()


scheduler.start(paused=True)
{"load": load, "burst": burst, "idle": idle}[mode]()
scheduler.shutdown()
