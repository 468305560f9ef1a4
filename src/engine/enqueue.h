/* Making runs, under the job's `overlap` and `run_on`. */
#pragma once

#include "engine/turn.h"

typedef struct {
    RunTrigger trigger;
    DulyTime due_at;
    bool dry_run;
    const char *message; /* or NULL */
    const char *target;  /* NULL leaves it to `run_on` */
    GPtrArray *made;     /* if set, gets the runs, skipped ones too */
} RunRequest;

/* Queues a run, or one for each matching node, or records why it is skipped. Says whether any was
 * queued. */
bool enqueue(Turn *turn, const Job *job, JobRecord *record, const RunRequest *request);

/* Reads the queues of many jobs that are about to be fired, until enqueue_forget. A query for each
 * would make a scheduler that has fallen behind fall further behind. `records` has JobRecord. */
void enqueue_foresee(Turn *turn, const GPtrArray *records);
void enqueue_forget(Turn *turn);

/* Gives a new run its id. Only a due time of a schedule is used up, and only if `uses_due_time`. */
Run *enqueue_new_run(Turn *turn, const char *job, RunTrigger trigger, DulyTime due_at,
                     bool uses_due_time);

/* Inserts a run that never starts. */
void enqueue_record(Turn *turn, Run *run, RunState state, const char *message);

/* Puts a run at the back of its lane, or to sleep until `wake_at`. The caller saves it. */
void enqueue_again(Turn *turn, Run *run, const Job *job, RunStage stage, DulyTime wake_at);
