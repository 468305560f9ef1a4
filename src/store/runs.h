/* Reading and writing single runs, and finding past ones. Lists are arrays that own their Run. */
#pragma once

#include "model/run.h"
#include "store/db.h"

/* Does nothing if the run would use up a due time that is on record already. */
void store_runs_insert(Db *db, const Run *run);
void store_runs_save(Db *db, const Run *run);

/* NULL if there is no such run. */
Run *store_runs_find(Db *db, int64_t id);
void store_runs_foresee_find(Db *db, int64_t id);

void store_runs_extend_stretch(Db *db, int64_t id, int64_t added, DulyTime last_due_at);

/* Stretches of missed and skipped times that reach past `time`. */
GPtrArray *store_runs_stretches_past(Db *db, DulyTime time);
void store_runs_remove(Db *db, int64_t id);

/* Lets a job's due time be used again if it was skipped. */
void store_runs_release_skipped(Db *db, const char *job, DulyTime due_at);
bool store_runs_is_used(Db *db, const char *job, DulyTime due_at);

/* Enters up to `limit` ended runs in the indexes of history. */
void store_runs_file(Db *db, int64_t limit);
int64_t store_runs_count_unfiled(Db *db, int64_t at_most);

typedef struct {
    const char *job;   /* or NULL */
    const char *node;  /* or NULL */
    unsigned states;   /* a bit for each RunState; 0 for all */
    DulyTime from, to; /* some due time of the record lies in here; 0 and DULY_NEVER for any */
    int64_t before_id; /* the last id of the page before, or 0 */
    int64_t limit;
} RunFilter;

/* Newest first. */
GPtrArray *store_runs_list(Db *db, const RunFilter *filter);

/* The median duration of a job's last successful runs, or 0. */
int64_t store_runs_usual_duration_us(Db *db, const char *job);
void store_runs_foresee_usual_duration(Db *db, const char *job);

/* Keeps the attempt that `run` has just ended as `state`, before another one replaces it. */
void store_attempts_add(Db *db, const Run *run, RunState state, DulyTime finished_at);

/* A run's earlier attempts, each as a Run with only an attempt's members. */
GPtrArray *store_attempts_list(Db *db, int64_t run_id);
