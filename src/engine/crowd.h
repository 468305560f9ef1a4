/* Many jobs that are due in the same second. Shortly before, their definitions are parsed. If
 * nearly all would then stand in one queue for this process's slots, they are at first fired only
 * as slots come free, which spares their runs the queue and changes no order.
 *
 * All this is a guess. At worst, a due time is put on record CROWD_PATIENCE_US late. */
#pragma once

#include "engine/claim.h"

#define CROWD_MIN_JOBS 64
#define CROWD_LEAD_US (500 * DULY_MILLISECOND)

/* Under a second, so that no job's next due time comes first. */
#define CROWD_PATIENCE_US (500 * DULY_MILLISECOND)

typedef struct {
    DulyTime due_at; /* 0 if none is known */

    /* While it is being read. */
    GPtrArray *jobs;
    int64_t last_id;

    char *group;          /* of the queue; NULL if the jobs are too unlike */
    GPtrArray *outsiders; /* the names of those that do not belong in it, until they are fired */
} Crowd;

void crowd_clear(Crowd *crowd);

/* Reads some more of the jobs that are due at `due_at`, if that is near. Returns when to go on, or
 * `due_at`. */
DulyTime crowd_prepare(Crowd *crowd, Turn *turn, const Claiming *claiming, DulyTime due_at);

/* Whether due jobs are now being fired only as slots of the crowd's group come free. */
bool crowd_is_passing(const Crowd *crowd, const Turn *turn);

/* Once it is passing. */
void crowd_fire_outsiders(Crowd *crowd, Turn *turn);
