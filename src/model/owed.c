#include "model/owed.h"

#include "base/duration.h"

/* A tick from a crontab comes every minute, and a little late. */
#define ON_TIME_US (65 * DULY_SECOND)

static bool is_on_time(const DueSpan *due, const OwedPeriod *period)
{
    int64_t late_us = period->now - due->last;
    if (period->watched_since == DULY_NEVER)
        return late_us < (due->count == 1 ? ON_TIME_US : DULY_SECOND);
    return late_us < ON_TIME_US && due->last > period->watched_since - DULY_SECOND;
}

/* The last JOB_MAX_WAITING due times in (after, until], of which there are more. */
static DueSpan latest_that_fit(const Job *job, const Rhythm *rhythm, DulyTime after, DulyTime until)
{
    DulyTime fits = until;
    while (fits - after >= DULY_SECOND) {
        DulyTime middle = after + (fits - after) / 2;
        if (timetable_span(job->timetable, rhythm, middle, until).count > JOB_MAX_WAITING)
            after = middle;
        else
            fits = middle;
    }
    return timetable_span(job->timetable, rhythm, fits, until);
}

int64_t job_grace_us(const Job *job, bool is_page_request)
{
    return is_page_request && job->has_default_grace && !job->is_ping ? DULY_FOREVER
                                                                      : job->grace_us;
}

Owed job_owed(const Job *job, const Rhythm *rhythm, const OwedPeriod *period)
{
    DueSpan due = timetable_span(job->timetable, rhythm, period->settled_at, period->now);
    int64_t grace_us = job_grace_us(job, period->is_page_request);
    DulyTime earliest = time_whole_second(period->now) - MIN(grace_us, period->now);
    if (due.count == 0 || due.last < earliest)
        return (Owed){.missed = due, .cause = MISSED_TOO_LATE};
    if (job->catch_up == CATCH_UP_NONE && !is_on_time(&due, period))
        return (Owed){.missed = due, .cause = MISSED_NO_CATCH_UP};

    Owed owed = {.fire = {1, due.last, due.last}, .cause = MISSED_SUPERSEDED};
    if (due.count == 1)
        return owed;
    if (job->catch_up == CATCH_UP_NONE)
        owed.cause = MISSED_NO_CATCH_UP;
    if (job->catch_up == CATCH_UP_ALL) {
        DulyTime after = MAX(period->settled_at, earliest - 1);
        owed.fire = timetable_span(job->timetable, rhythm, after, period->now);
        if (owed.fire.count > JOB_MAX_WAITING) {
            owed.fire = latest_that_fit(job, rhythm, after, period->now);
            owed.cause = MISSED_TOO_MANY;
        }
    }
    owed.missed = timetable_span(job->timetable, rhythm, period->settled_at, owed.fire.first - 1);
    if (owed.missed.last < earliest)
        owed.cause = MISSED_TOO_LATE;
    return owed;
}

char *owed_explain(const Job *job, MissedCause cause)
{
    switch (cause) {
    case MISSED_TOO_LATE:
        return g_strdup_printf("No scheduler got to it within its grace of %s",
                               duration_format(job->grace_us).text);
    case MISSED_SUPERSEDED:
        return g_strdup("No scheduler got to it before the next due time (catch_up: latest)");
    case MISSED_NO_CATCH_UP:
        return g_strdup("No scheduler got to it on time (catch_up: none)");
    default:
        return g_strdup_printf("More than %d due times were owed", JOB_MAX_WAITING);
    }
}
