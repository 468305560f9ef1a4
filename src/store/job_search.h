/* Finding jobs for people. The built-in job is never among them. Lists are NULL-terminated. */
#pragma once

#include "store/db.h"

#include <jansson.h>

typedef enum {
    STANDING_ON,
    STANDING_OFF,
    STANDING_PAUSED,
    STANDING_FAILING, /* its last run failed, timed out or had errors, and it is switched on */
    STANDING_ANY,
} JobStanding;

/* Without STANDING_ANY. */
extern const char *const JOB_STANDING_NAMES[];

typedef struct {
    JobStanding standing;
    DulyTime now;
    const char *text;   /* in the name, description or tags, in any case; or NULL */
    const json_t *tags; /* it has one of these, unless there are none */
} JobSearch;

/* The names that follow `after_name`, in order. */
char **store_job_search(Db *db, const JobSearch *search, const char *after_name, int64_t limit);

int64_t store_job_search_count_failing(Db *db);

/* Those whose failure is newest. */
char **store_job_search_failing(Db *db, int64_t limit);

/* Those that are on and not paused, soonest first. */
char **store_job_search_upcoming(Db *db, DulyTime now, int64_t limit);

/* Up to `limit` of the tags that jobs have, in order. */
char **store_job_search_tags(Db *db, size_t limit);
