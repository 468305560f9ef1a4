/* The tables of keys as a JSON Schema of job files, for editors. */
#pragma once

#include "model/job.h"

/* Draft 7. It accepts every valid file. It knows keys, types, choices and ranges, but not what a
 * text means, such as a schedule, nor which keys go together. */
json_t *job_schema(void);
