/* Finding all jobs of which something is true, by looking at one of each set that are alike. */
#pragma once

#include "engine/turn.h"
#include "store/marks.h"

/* What there is to say about a job that is on, to be freed; or NULL. `job` is NULL if the
 * definition cannot be used. */
typedef char *(*CensusQuestion)(Turn *turn, const JobRecord *record, const Job *job, void *context);

typedef struct {
    int64_t count;
    json_t *first; /* names, in order, each with what was said */
} Census;

/* `likeness` is MARK_NEEDS or MARK_SETTING, and must cover all that the question looks at. */
Census census_take(Turn *turn, const char *likeness, CensusQuestion question, void *context,
                   int shown);

void census_clear(Census *census);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Census, census_clear)
