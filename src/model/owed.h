/* Which of a job's past due times still make runs. */
#pragma once

#include "model/job.h"

typedef enum {
    MISSED_TOO_LATE,    /* later than `grace` */
    MISSED_SUPERSEDED,  /* `catch_up: latest` */
    MISSED_NO_CATCH_UP, /* `catch_up: none` */
    MISSED_TOO_MANY,    /* `catch_up: all`, past JOB_MAX_WAITING */
} MissedCause;

/* The missed times all come before those to fire. */
typedef struct {
    DueSpan missed, fire;
    MissedCause cause; /* of the last missed time */
} Owed;

typedef struct {
    DulyTime settled_at; /* every due time up to here is on record */
    DulyTime now;

    /* Since when a scheduler has been watching the clock; DULY_NEVER for a tick, which only looks
     * now and then. It tells a time that is merely being served late from one that was missed. */
    DulyTime watched_since;

    bool is_page_request; /* pages are visited when they are, so by default nothing is too late */
} OwedPeriod;

int64_t job_grace_us(const Job *job, bool is_page_request);

Owed job_owed(const Job *job, const Rhythm *rhythm, const OwedPeriod *period);

/* The sentence for the record of `owed.missed`. */
char *owed_explain(const Job *job, MissedCause cause);
