#include "store/worker_calls.h"

WorkerCall store_worker_calls_find(Db *db, int64_t run_id)
{
    WorkerCall call = {0};
    db_query(db, "SELECT started_at, last_report, is_received FROM worker_call WHERE run_id = $1",
             DB_ARGS(DB_INT(run_id)));
    while (db_next_row(db))
        call = (WorkerCall){run_id, db_integer(db, 0), db_integer(db, 1), db_integer(db, 2) != 0};
    return call;
}

void store_worker_calls_put(Db *db, const WorkerCall *call)
{
    db_execute(db,
               "INSERT INTO worker_call VALUES ($1, $2, $3, $4) ON CONFLICT (run_id) DO UPDATE SET"
               " started_at = excluded.started_at, last_report = excluded.last_report,"
               " is_received = excluded.is_received",
               DB_ARGS(DB_INT(call->run_id), DB_INT(call->started_at), DB_INT(call->sequence),
                       DB_INT(call->is_received)));
}

void store_worker_calls_remove(Db *db, int64_t run_id)
{
    db_execute(db, "DELETE FROM worker_call WHERE run_id = $1", DB_ARGS(DB_INT(run_id)));
}

void store_worker_calls_prune(Db *db)
{
    db_execute(
        db,
        "DELETE FROM worker_call WHERE run_id NOT IN (SELECT id FROM run WHERE stage = 'running')",
        DB_NO_ARGS);
}
