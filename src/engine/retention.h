/* Removing the history that has been kept long enough. It is found in read transactions and removed
 * in short write ones, so scheduling goes on meanwhile. */
#pragma once

#include "engine/turn.h"

/* Failures and missed times stay this many times as long, and as many times more of them. */
#define FAILURES_KEPT_FACTOR 4

/* However old they are, unless the job is gone or `keep.runs_per_job` is lower. */
#define LAST_RUNS_KEPT 5

typedef struct Retention Retention;
struct Retention {
    Scheduler scheduler;

    /* Called after each batch, with how long to leave the store alone. False stops the work. */
    bool (*rest)(Retention *retention, int64_t pause_us, GError **error);

    int64_t removed_runs, removed_logs, removed_uploads;
    int64_t seen_runs;
    bool left_to_another; /* a run on another node was pruning already */
};

/* Sets `*waits_until` if nothing may be removed yet, because the clock has jumped and may be wrong;
 * else to 0. */
bool retention_check_clock(Retention *retention, DulyTime *waits_until, GError **error);

/* `run_id` is the run of housekeeping that does it. */
bool retention_prune(Retention *retention, int64_t run_id, GError **error);

/* After a batch that has just ended: as long as it took, or until the jobs of the coming second
 * have had a head start. */
int64_t retention_pause_us(DulyTime now, int64_t worked_us);

/* Whether the files of a run may go. `changed_at` stands in for a run that is no longer on record.
 */
bool retention_files_are_due(Turn *turn, int64_t run_id, DulyTime changed_at);
