/* The table of a job's keys as data, for those who build forms from it. */
#pragma once

#include "model/job.h"

/* {"keys", "remote_keys"}: those of a job, and of a file on a server. Each is {"name", "help",
 * "type", "required"}, with "choices" or "members" where it has them. A job's own keys also have
 * "is_kind", and the "kinds" of job that they fit. */
json_t *job_outline_keys(void);

/* What holds for the job, whether it says so or by default: texts, by JSON pointer. */
json_t *job_outline_values(const Job *job);

/* Writes out the short forms of mappings, so that `retry: 3` becomes `retry: {attempts: 3}`. */
void job_outline_expand(json_t *definition);
