/* When a job's past runs were at work, without the rest of their records. */
#pragma once

#include "model/run.h"
#include "store/db.h"

typedef struct {
    int64_t id;
    RunState state;
    DulyTime due_at, last_due_at, started_at, finished_at;
    int64_t due_count;
} RunSpan;

/* From `first` to before `end`. */
typedef struct {
    int64_t first, end;
} RunIds;

/* Ids among which are all the filed runs that were due in a period, and maybe others. */
RunIds store_spans_ids(Db *db, DulyTime from, DulyTime to);

/* The RunSpan of a job's newest `limit` filed runs that have one of `ids` and were due by `until`,
 * newest first. Dry runs are left out. */
GArray *store_spans_of_job(Db *db, const char *job, RunIds ids, DulyTime until, int64_t limit);
