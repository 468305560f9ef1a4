/* `expect`: noticing that a job has had no success for too long, or that a run is taking too long.
 * Runs do not report to it; it looks when something could next be late. */
#pragma once

#include "engine/turn.h"

/* Follows a change of the job's definition. */
void expectations_note_job(Turn *turn, const Job *job, bool is_new);

/* Tells of what has become late since the last look. */
void expectations_look(Turn *turn);

/* What is late about a job now, as a sentence; or NULL. */
char *expectations_complaint(Turn *turn, const JobRecord *record, const Job *job);
