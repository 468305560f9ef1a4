/* `ping` jobs: work done elsewhere, which reports in. A due time makes a run that no node takes. It
 * listens for the job's grace, and fails if it hears nothing. */
#pragma once

#include "engine/turn.h"

typedef enum {
    PING_SUCCESS,
    PING_START,
    PING_FAILURE
} PingSignal;

/* Until when a run that has just been made, or put back, listens. */
DulyTime pings_deadline(const Turn *turn, const Job *job, const Run *run);

/* Fails a run that has listened, or run elsewhere, for too long. */
void pings_give_up(Turn *turn, Run *run);

/* Returns the run that the signal was taken to be about. `message` may be NULL. */
Run *pings_hear(Turn *turn, JobRecord *record, PingSignal signal, const char *message,
                GError **error);
