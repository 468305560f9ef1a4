/* What is declared once, beside the jobs, and named by many of them. */
#pragma once

#include "model/job.h"

#define CALENDAR_MAX_ENTRIES 10000
#define GROUP_MAX_SLOTS 100000

/* Each appends every problem with one entry and returns its canonical form, or NULL if any is an
 * error. A problem's `key` starts at the entry's value. */

/* A date, range or daily window, or a list of them; canonically a list. */
json_t *calendar_check(const char *name, const json_t *entries, const JobContext *context,
                       GPtrArray *problems);

/* {"slots": N}, or N for short. */
json_t *group_check(const char *name, const json_t *settings, const JobContext *context,
                    GPtrArray *problems);
