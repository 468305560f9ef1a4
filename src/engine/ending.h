/* What follows when a run stops running: it ends, rests between chunks, backs off or asks. */
#pragma once

#include "engine/turn.h"

#define MESSAGE_ABANDONED "The run stopped without finishing"

/* A run waits this long for confirmation. */
#define CONFIRMATION_PATIENCE_US (7 * DULY_DAY)

/* A job that always resumes does so this often in one run, in case it is what brings nodes down. */
#define MAX_RESUMPTIONS 100

/* Past this many in one turn, runs are filed later, so that a burst does not pay for it. */
#define MAX_FILED_AT_ONCE 16

/* How one call of a job came out. */
typedef struct {
    RunState state; /* a final one */
    DulyTime ended_at;
    const char *cursor;   /* there is more to do, from here */
    const char *question; /* it wants confirmation */
    bool was_interrupted; /* it failed because its node died or its lease ended */
    bool was_refused;     /* see Outcome */
} Verdict;

/* Moves a running run on and saves it. `job` may be NULL if its definition cannot be used. */
void ending_conclude(Turn *turn, Run *run, const Job *job, const Verdict *verdict);

/* Ends a stored run for good, lets those that wait for it go on, and sets off its followers. */
void ending_finish(Turn *turn, Run *run, RunState state, const char *message, DulyTime ended_at);

/* Ends a run as cancelled or, if it is running, asks its process to. */
void ending_cancel(Turn *turn, Run *run, const char *reason);

/* Takes a run out of the lines for its locks. The caller saves it. */
void ending_release_locks(Turn *turn, Run *run);

/* Makes a run wait until an earlier one of its job makes way. The caller saves it. */
void ending_put_behind(Turn *turn, Run *run);

/* Saves a run without its locks and its turn, and lets those that wait for them go on. */
void ending_make_way(Turn *turn, Run *run);

/* Gives a run its final state, without writing it. */
void ending_mark(Turn *turn, Run *run, RunState state, DulyTime ended_at);
