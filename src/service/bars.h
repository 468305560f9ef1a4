/* A job's runs as bars on a time axis. Runs that look alike and start too close together to be told
 * apart share a bar, so the size of a picture does not grow with their number. */
#pragma once

#include "service/forecast.h"

typedef struct {
    DulyTime from, to;
    int64_t count;
    const char *state;         /* a run's, or "planned" */
    int64_t run_id;            /* of its first run, or 0 */
    const PlannedRun *planned; /* its first, or NULL */
} Bar;

/* {"from", "to", "count", "state"}, and "run" or else "peak" and "collision". `bars` has one Bar
 * for each run, and is reordered. */
json_t *bars_view(GArray *bars, int64_t least_gap_us);
