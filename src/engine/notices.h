/* Which events make a notice, under a job's `notify`. A job is in trouble from its first failure to
 * its next success: each sort of failure is told once, repeats make spaced reminders, and the
 * success is told as a recovery. `job` is NULL where the definition cannot be used. */
#pragma once

#include "engine/turn.h"

/* A run has ended, or asks for confirmation. For the success of a job that is not in trouble and
 * wants no notice of it, this does not touch the store. */
void notices_of_run(Turn *turn, const Job *job, const Run *run);

/* Due times have been added to the record `run_id` as missed. */
void notices_of_missed(Turn *turn, const Job *job, int64_t run_id, const char *why);

/* A job has fallen due whose definition cannot be used. */
void notices_of_unusable(Turn *turn, const char *name, const char *why);

/* A due time was skipped, since the run `ahead_id` had not ended. */
void notices_of_skip(Turn *turn, const Job *job, int64_t ahead_id);

/* The job is overdue or, with a `run`, that run has gone on too long. It may be said again at any
 * rate while it is true. It does not wait for `after`, and only `when: never` silences it. */
void notices_alert(Turn *turn, const Job *job, const Run *run, const char *sentence);
