/* Runs and jobs as JSON. */
#pragma once

#include "service/operation.h"

json_t *view_run(const Run *run);

/* Also says, in "waiting_for", what a queued run waits for. */
json_t *view_run_explained(const Request *request, const Run *run);
json_t *view_runs(const Request *request, const GPtrArray *runs);

/* The definition, with the job's switch as "enabled". */
json_t *view_definition(const JobRecord *record);

/* Why a job cannot be used, or NULL for NULL. It may quote the definition, so only admins get it.
 */
const char *view_fault(const Request *request, const char *fault);

/* The definition's keys, and the job's state beside them. */
json_t *view_job(const Request *request, const JobRecord *record);
void view_foresee_job(const Request *request, const JobRecord *record);
