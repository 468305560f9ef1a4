/* The queue and the locks' lines, for people to look at. Lists of runs own their Run. */
#pragma once

#include "model/run.h"
#include "store/db.h"

/* The first `limit` live runs in a state: by priority, and then in the order of their coming. */
GPtrArray *store_lines_runs(Db *db, RunState state, int64_t limit);

typedef struct {
    char *name;
    int64_t length;
} LockLine;

/* An array that owns the `limit` longest lines. */
GPtrArray *store_lines_locks(Db *db, int64_t limit);
int64_t store_lines_count_locks(Db *db);

/* The first `limit` runs in a lock's line, in order. */
GPtrArray *store_lines_of_lock(Db *db, const char *name, int64_t limit);
