/* Choosing the runs that a process starts. It claims only what it can start at once. */
#pragma once

#include "engine/engine.h"

typedef struct {
    const EngineOptions *options;
    Executor *executor;

    /* Groups to the number of slots in use on this node. Updated. */
    GHashTable *slots_used;

    /* Run ids to the number of calls that this process has given them. Updated; NULL without
     * limits. */
    GHashTable *calls_given;

    GPtrArray *calls;   /* gets a Call for each run claimed */
    int64_t most_calls; /* in all groups together; 0 for no limit */
    bool left_ready;    /* set if ready runs remain, which another process might take */
    bool unfinished;    /* set if more runs may be claimable than this turn has looked at */
    bool takes_none;    /* the process is only to say what is left ready */
    bool made_way;      /* a run has given up its turn since the candidates were read */
} Claiming;

/* Makes ready the runs whose sleep is over, and cancels those that waited too long for an answer.
 * Returns false if there are more. */
bool claim_wake_runs(Turn *turn);

void claim_runs(Turn *turn, Claiming *claiming);

/* Claims and stores a ready run that is not stored yet, and takes it, unless slots, limits or the
 * clock hold it. It must need no lock, and its job must have no other live run. */
bool claim_new_run(Turn *turn, Claiming *claiming, const Job *job, const JobRecord *record,
                   Run **run);

/* Forgets the call at `index` of `calls`, whose run is not in the store. */
void claim_take_back(Claiming *claiming, guint index);

bool claim_takes_lane(const Turn *turn, const Claiming *claiming, const Lane *lane);
int64_t claim_free_slots(const Turn *turn, const Claiming *claiming, const char *group);

/* Whether a process's limits let it give the run another call. */
bool claim_is_within_limits(const EngineOptions *options, GHashTable *calls_given, const Run *run);

/* Takes out of the lines for locks the runs that no live process could take, unless their work is
 * half done, so that a node that is gone holds up no other job. */
void claim_clear_lock_lines(Turn *turn);

/* Adds to a run's count in `calls_given`, which may be NULL. */
void claim_count_call(GHashTable *calls_given, int64_t run_id, int change);

/* Adds to a count in `slots_used`. */
void claim_count_slot(GHashTable *slots_used, const char *group, int change);
