/* Claiming runs as their due times make them, so that each is written once, as running. Only a run
 * that claim_runs would start in the same turn takes this way; the rest queue as usual. */
#pragma once

#include "engine/claim.h"

/* Fires the jobs, whose records it borrows from an array, and claims what it can of their runs. */
void shortcut_fire(Turn *turn, Claiming *claiming, const GPtrArray *records);

/* For a new, ready run that is not stored yet, while `turn->shortcut` is set. If it can start at
 * once, this takes it and stores it. */
bool shortcut_take(Turn *turn, const Job *job, const JobRecord *record, Run **run);
