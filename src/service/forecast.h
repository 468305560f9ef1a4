/* The coming runs of some jobs: when each will start, for how long, and what it will meet. */
#pragma once

#include "service/operation.h"

/* One coming run. */
typedef struct {
    DulyTime start, end;
    guint job; /* its place in Forecast.jobs */
    bool is_peak;

    /* The job of a run that it collides with, and what both want ("the lock db"); or NULL. */
    const char *rival, *over;
} PlannedRun;

typedef struct {
    Job *job;
    int64_t usual_us;   /* 0 if it has never succeeded */
    guint first, count; /* its runs in Forecast.runs, in order */
    DulyTime more_from; /* the first due time that was left out, or 0 */
} PlannedJob;

typedef struct {
    DulyTime from, to; /* the end is not part of it */
} Period;

typedef struct {
    Turn *turn;
    DulyTime from, to; /* the runs that are due after the one, and up to the other */
    GArray *jobs, *runs;
    GArray *peaks;         /* Period, in order */
    GHashTable *resources; /* owns the texts in `over` */
} Forecast;

/* For the input's "from" and "span". Without "from", `past_share` of the span lies before now. */
Forecast *forecast_new(const Request *request, double past_share, GError **error);
void forecast_free(Forecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecast, forecast_free)

/* Adds a job, as the last of `jobs`, with at most `most_runs` of its runs. */
const PlannedJob *forecast_add(Forecast *forecast, const JobRecord *record, Job *job,
                               guint most_runs);

/* Says which job will be added, after those that are foreseen already. */
void forecast_foresee(const Forecast *forecast, const JobRecord *record);

/* Once, after all jobs have been added. */
void forecast_find_collisions(Forecast *forecast);

static inline const PlannedRun *forecast_run(const Forecast *forecast, const PlannedJob *job,
                                             guint index)
{
    return &g_array_index(forecast->runs, PlannedRun, job->first + index);
}

/* {"job", "over"}, or null. */
json_t *forecast_view_collision(const PlannedRun *run);

/* Seconds, or null. */
json_t *forecast_view_usual_duration(const PlannedJob *job);
