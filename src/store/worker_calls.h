/* What a node would keep in memory of a call, for the calls that workers carry out: their next
 * request may reach any node. */
#pragma once

#include "store/db.h"

typedef struct {
    int64_t run_id;
    DulyTime started_at;
    int64_t sequence; /* of the last report that was stored */
    bool is_received; /* the worker has shown that it has the call */
} WorkerCall;

/* All zeros if there is none. */
WorkerCall store_worker_calls_find(Db *db, int64_t run_id);
void store_worker_calls_put(Db *db, const WorkerCall *call);
void store_worker_calls_remove(Db *db, int64_t run_id);

/* Removes those whose runs were given up. */
void store_worker_calls_prune(Db *db);
