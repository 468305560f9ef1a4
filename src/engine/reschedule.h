/* Working out due times afresh, when what they depend on has changed. */
#pragma once

#include "engine/turn.h"

/* After a smaller step back of the clock, jobs simply wait for it to catch up. */
#define LARGE_STEP_BACK_US DULY_HOUR

/* Makes a job count from now, passing over due times that are on record. With `restart_rhythm`, its
 * intervals start again too. What it owed must have been fired. The caller saves it. */
void reschedule_job(Turn *turn, JobRecord *record, const Job *job, bool restart_rhythm);

/* Has the job's intervals count from now, whatever they counted from, and saves it. */
void reschedule_from_now(Turn *turn, JobRecord *record, const Job *job);

/* Each does reschedule_job, after a change, for the jobs that may use what has changed. */
void reschedule_for_declaration(Turn *turn, const char *name);
void reschedule_for_store_zone(Turn *turn);

/* Does so if the clock has stepped far back since the store was last written. */
void reschedule_after_step_back(Turn *turn);

/* Looks at every job again if a zone's file is not the one that due times were worked out with.
 * `known` holds what this process saw last, so that nodes with different files do not take turns at
 * it. */
void reschedule_for_zone_files(Turn *turn, json_t *known);
