/* The parts of the status that the overview has too. */
#pragma once

#include "service/operation.h"

/* All but "healthy", and "stranded", which reads every job. "problems" names single jobs only
 * through `job_problems`, which may be NULL.
 */
json_t *status_summarize(const Request *request, json_t *job_problems);

/* The JobRecords of up to `limit` jobs that fall short of their `expect`. */
GPtrArray *status_overdue_jobs(Turn *turn, guint limit);
