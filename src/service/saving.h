/* Checking and saving definitions, for the operations that do. */
#pragma once

#include "engine/edit.h"
#include "service/operation.h"

/* Saves one job, or appends its problems. `record` is the job as stored, or NULL for a new one. */
JobChange saving_put(Edit *edit, const char *name, const json_t *definition, JobRecord *record,
                     const JobOrigin *origin, GPtrArray *problems);

json_t *saving_view_problems(const GPtrArray *problems);
