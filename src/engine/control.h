/* What an operator does to jobs and runs. Runs that are made are appended to `made`. */
#pragma once

#include "engine/turn.h"

typedef struct {
    bool dry_run;
    bool reset_interval; /* the job's intervals count from now */
} ManualRun;

bool control_run(Turn *turn, JobRecord *record, const ManualRun *options, GPtrArray *made,
                 GError **error);

/* Queues, in order, the due times in [from, to] that are past and have not run. */
bool control_backfill(Turn *turn, JobRecord *record, DulyTime from, DulyTime to, GPtrArray *made,
                      GError **error);

/* Records the job's next due time as skipped. */
bool control_skip(Turn *turn, JobRecord *record, const char *reason, GPtrArray *made,
                  GError **error);

/* Pauses a job or, if `record` is NULL, all jobs. A pause until now resumes. */
void control_pause(Turn *turn, JobRecord *record, DulyTime until);

bool control_cancel(Turn *turn, Run *run, const char *reason, GError **error);
bool control_confirm(Turn *turn, Run *run, GError **error);
bool control_reject(Turn *turn, Run *run, const char *reason, GError **error);

/* Gives a run that ended badly another attempt, from its last cursor. */
bool control_retry(Turn *turn, Run *run, GError **error);
