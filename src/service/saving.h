/* Checking and saving definitions, for the operations that do. */
#pragma once

#include "engine/edit.h"
#include "service/operation.h"

/* Saves one job, or appends its problems. `record` is the job as stored, or NULL for a new one. */
JobChange saving_put(Edit *edit, const char *name, const json_t *definition, JobRecord *record,
                     const JobOrigin *origin, GPtrArray *problems);

json_t *saving_view_problems(const GPtrArray *problems);

/* Fails with every error among the problems, a line each. */
bool saving_refuse_errors(const GPtrArray *problems, GError **error);

/* Refuses a schedule whose times have all passed, unless `record`, which may be NULL, has it. */
bool saving_check_future(const Turn *turn, const Job *job, const JobRecord *record,
                         GPtrArray *problems);
