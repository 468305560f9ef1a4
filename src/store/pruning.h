/* Finding and removing what has been kept long enough. Finding needs no write transaction. Ids are
 * in arrays of int64_t. */
#pragma once

#include "store/db.h"

/* What the store's settings let a job keep. */
typedef struct {
    int64_t most_runs, least_runs;
    int64_t aged_id; /* see store_pruning_id_at */
} PruningSieve;

/* Of the next `limit` jobs that have history, also those that were removed, the ones that may have
 * runs to lose. It replaces `*after`: "" at first, and NULL once it has seen all. */
char **store_pruning_next_jobs(Db *db, const PruningSieve *sieve, char **after, int64_t limit);

/* The id of the run that has `count` newer ones in its job's history, or 0. */
int64_t store_pruning_id_behind(Db *db, const char *job, int64_t count);

/* The id of a run that was due just before `time`, or 0: runs that ended by then are hardly newer.
 */
int64_t store_pruning_id_at(Db *db, DulyTime time);

/* A run goes if it is at or below `surplus_id`, or ended before `ended_before` and is at or below
 * `aged_id`. */
typedef struct {
    int64_t surplus_id, aged_id;
    DulyTime ended_before;
} Cutoff;

typedef struct {
    const char *job;
    Cutoff ordinary, failures;
    DulyTime now;
    int64_t after_id, limit;
} RunPruning;

GArray *store_pruning_find_runs(Db *db, const RunPruning *pruning);

/* With all that belongs to it; but not if it has been retried meanwhile. */
void store_pruning_remove_run(Db *db, int64_t id);

/* The runs in (after_id, last_id] that have a log. */
GArray *store_pruning_find_logs(Db *db, int64_t after_id, int64_t last_id, int64_t limit);
void store_pruning_remove_log(Db *db, int64_t run_id);

/* Those that nothing refers to, and so nothing ever will. */
GArray *store_pruning_find_definitions(Db *db);
void store_pruning_remove_definition(Db *db, int64_t id);

/* Forgets nodes that have no process and have not been seen since then. */
void store_pruning_remove_nodes(Db *db, DulyTime seen_before);
