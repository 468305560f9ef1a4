/* The runs that have not ended, and the lines in which they wait. No query here reads history. */
#pragma once

#include "model/run.h"
#include "store/db.h"

/* The lanes that have a ready run. */
char **store_queue_lanes(Db *db);
void store_queue_foresee_lanes(Db *db);

/* A ready run, with what deciding on it needs. */
typedef struct {
    Run *run;
    int64_t definition_id; /* the one that it started with, else the job's; 0 if the job is gone */
    char *definition;
    DulyTime paused_until, anchor_at, last_end_at, last_success_at;
    bool anchor_reset;
    bool is_behind;       /* another run of the job comes first */
    bool has_asking_runs; /* an older run of the job waits for confirmation */
} Candidate;

void candidate_free(Candidate *candidate);

/* Appends the first `limit` of a lane to `candidates`; only those of `job` if that is not NULL. */
void store_queue_candidates(Db *db, const char *lane, const char *job, int64_t limit,
                            GPtrArray *candidates);

/* A running run, as far as leases and slots are concerned. */
typedef struct {
    int64_t run_id, token, process_id, lease_us;
    DulyTime suspected_at;
    char *node, *group, *stop_reason;
} Claim;

GPtrArray *store_queue_claims(Db *db);
void store_queue_foresee_claims(Db *db);
GPtrArray *store_queue_claims_of_node(Db *db, const char *node);
int64_t store_queue_count_claims(Db *db, int64_t first_run_id);
void store_queue_suspect(Db *db, int64_t run_id, DulyTime now);

/* Arrays of Run. */
GPtrArray *store_queue_of_job(Db *db, const char *job);
GPtrArray *store_queue_waking(Db *db, DulyTime until, int64_t limit);

typedef struct {
    int64_t live;              /* queued or running */
    int64_t unstarted;         /* of those, not yet started */
    int64_t unstarted_on_time; /* of those, made by a due time that was not caught up, or `after` */
    int64_t first_id;
} QueueLength;

QueueLength store_queue_length(Db *db, const char *job, const char *target);

/* The QueueLength, by name, of those of the jobs that have runs for no node in particular. */
GHashTable *store_queue_lengths(Db *db, const char *const *jobs, size_t count);

typedef struct {
    int64_t queued, running, asking;
} QueueCounts;

QueueCounts store_queue_count(Db *db);

/* The earliest moments at which a job is due, a run wakes and an expectation needs a look; or
 * DULY_NEVER. */
typedef struct {
    DulyTime due_at, wake_at, look_at;
} NextEvents;

NextEvents store_queue_next_events(Db *db);
void store_queue_foresee_next_events(Db *db);

/* Up to `limit` of the jobs that have a run waiting behind another. */
char **store_queue_jobs_behind(Db *db, int64_t limit);

/* Makes the oldest run that waits behind another of its job ready. */
void store_queue_pass_turn(Db *db, const Run *run);

/* Makes the runs in a stage ready for another look: those of `job`, or all if that is NULL. */
void store_queue_reopen(Db *db, RunStage stage, const char *job);

/* Brings the end of every run's sleep forward, after the clock has stepped back. */
void store_queue_rewind(Db *db, int64_t step_us);

/* Writes what changes while a run is running: its message, progress, counts and log's size. */
void store_queue_save_progress(Db *db, const Run *run);

/* Each lock has a line, in the order of tickets. A run holds its locks when it is first in all its
 * lines; since all lines share one order, there is no deadlock and nobody starves. */
void store_locks_join(Db *db, const char *name, int64_t ticket, int64_t run_id);

/* Also makes those who were right behind the run ready for another look. */
void store_locks_leave(Db *db, int64_t run_id);

/* The runs that stand in a line and are ready. */
GPtrArray *store_locks_ready_runs(Db *db);

/* The name of a lock for which the run is not first, with the run that is; or NULL. */
char *store_locks_blocker(Db *db, int64_t run_id, int64_t *first_run_id);

/* The newest run of a job that has started and not ended, or 0. */
int64_t store_queue_started_id(Db *db, const char *job);
