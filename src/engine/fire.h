/* Turning due times into runs, or into records of why there is none. */
#pragma once

#include "engine/turn.h"

/* Puts every due time of a job up to now on record, and saves when to look at it next. */
void fire_job(Turn *turn, JobRecord *record);

/* For whoever is about to change what due times mean: those that are owed go by the old rules. */
void fire_all_due_jobs(Turn *turn);

/* Queues the @reboot jobs for a node, unless a service has started there in this boot. */
void fire_boot_jobs(Turn *turn, const char *node, const char *tags, const char *boot);

/* Queues a run of the job `name` because `leader` has ended. */
void fire_after(Turn *turn, const char *name, const Run *leader);

/* Restarts the wait of a job that is due some time after each run. */
void fire_count_from_end(Turn *turn, const Run *ended);

/* The end of the job's pause or the store's, which is past if there is none. */
DulyTime fire_paused_until(const Turn *turn, DulyTime job_paused_until);
