/* Finding and removing what has been kept long enough. Finding needs no write transaction. Ids are
 * in arrays of int64_t. */
#pragma once

#include "store/db.h"

/* What the store's settings let a job keep. */
typedef struct {
    int64_t most_runs, least_runs;
    int64_t aged_id;   /* see store_pruning_id_at */
    int64_t seen_runs; /* counted as it is used */
} PruningSieve;

/* Of the next `limit` jobs that have history, also those that were removed, the ones that may have
 * runs to lose. It replaces `*after`: "" at first, and NULL once it has seen all. */
char **store_pruning_next_jobs(Db *db, PruningSieve *sieve, char **after, int64_t limit);

typedef struct {
    const int64_t *values;
    size_t count;
} Ids;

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

/* With all that belongs to them; but not those that have been retried meanwhile. */
void store_pruning_remove_runs(Db *db, Ids ids);

/* The rows of run_block whose runs are all gone. */
GArray *store_pruning_find_blocks(Db *db);
void store_pruning_remove_blocks(Db *db, Ids ids);

/* The runs in (after_id, last_id] that have a log. */
GArray *store_pruning_find_logs(Db *db, int64_t after_id, int64_t last_id, int64_t limit);
void store_pruning_remove_logs(Db *db, Ids run_ids);

/* Those that no job has and no audit entry shows, and so no new run will get. */
GArray *store_pruning_find_old_definitions(Db *db);

/* Takes out of the set those that the next `limit` runs have. Returns the id of the last of these
 * runs, or 0 if there was none. */
int64_t store_pruning_strike_used(Db *db, GHashTable *definition_ids, int64_t after_id,
                                  int64_t limit);
void store_pruning_remove_definitions(Db *db, Ids ids);

/* Forgets nodes that have no process and have not been seen since then. */
void store_pruning_remove_nodes(Db *db, DulyTime seen_before);
