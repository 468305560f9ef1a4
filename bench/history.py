"""Fills a store with more past runs than there is time to make."""

import time

RUNS_PER_SECOND = 2


def add_history(store, jobs, runs):
    """For the jobs job-0, job-1 and so on. Returns the second at which the first run was due.

    One in 1,000 runs has failed and one in 100,000 has timed out; one node has hardly any.
    """
    first_second = int(time.time()) - runs // RUNS_PER_SECOND - 3600
    due = f"({first_second} + n / {RUNS_PER_SECOND}) * 1000000"
    zeros = ("dry_run tie priority position wake_at has_turn lock_ticket definition_id process_id "
             "token lease_us failures chunk confirmed has_files has_warned exit_code cpu_us "
             "peak_memory_bytes log_size progress_done progress_total kept_error_count error_count")
    columns = dict.fromkeys(zeros.split(), "0") | {
        "id": "n", "job": f"'job-' || (n % {jobs})", "target": "''", "origin": "'schedule'",
        "due_at": due, "last_due_at": due, "created_at": due, "started_at": due,
        "attempt_started_at": due, "finished_at": f"{due} + 5000", "due_count": "1", "attempt": "1",
        "stage": "'filed'",
        "state": "CASE WHEN n % 100000 = 7 THEN 'timed_out' WHEN n % 1000 = 1 THEN 'failed'"
                 " ELSE 'succeeded' END",
        "node": "CASE WHEN n % 100000 = 9 THEN 'rare' ELSE 'node-' || (n % 3) END",
    }
    numbers = f"generate_series(1, {runs})" + (" AS value" if store.url else "")
    store.sql(f"INSERT INTO run ({', '.join(columns)}) SELECT {', '.join(columns.values())}"
              f" FROM (SELECT CAST(value AS BIGINT) AS n FROM {numbers}) AS numbers",
              "INSERT INTO run_block SELECT id / 1024, min(due_at), max(due_at) FROM run"
              " GROUP BY 1",
              f"UPDATE job SET last_run_id = {runs - jobs} + id WHERE id <= {jobs}",
              "UPDATE job SET last_fell_short = 1"
              " WHERE (SELECT state FROM run WHERE run.id = last_run_id) <> 'succeeded'",
              f"UPDATE duly_store SET last_run_id = {runs}",
              *(["VACUUM ANALYZE", "CHECKPOINT"] if store.url else []))
    return first_second
