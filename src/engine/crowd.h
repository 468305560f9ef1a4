/* Many jobs that are due in the same second. Shortly before, their definitions are parsed. If
 * nearly all would then stand in one queue for this process's slots, they are at first fired only
 * as slots come free, which spares their runs the queue and changes no order.
 *
 * All this is a guess. At worst, a due time is put on record CROWD_PATIENCE_US late or, if the
 * process stops meanwhile, is left to the next one like any other that is late. */
#pragma once

#include "engine/claim.h"

#define CROWD_MIN_JOBS 64
#define CROWD_LEAD_US (800 * DULY_MILLISECOND)

/* Under a second, so that no job's next due time comes first. */
#define CROWD_PATIENCE_US (750 * DULY_MILLISECOND)

/* If no slot comes free for this long, the rest are queued. */
#define CROWD_STANDSTILL_US (100 * DULY_MILLISECOND)

typedef struct {
    DulyTime due_at; /* 0 if none is known */

    /* While it is being read. */
    GPtrArray *jobs;
    int64_t last_id;
    bool is_unknown; /* a definition was not in the catalog */

    char *group;          /* of the queue; NULL if the jobs are too unlike */
    GPtrArray *outsiders; /* the names of those that do not belong in it, until they are fired */
    DulyTime moved_at;    /* when it last found a free slot */
} Crowd;

void crowd_clear(Crowd *crowd);

/* Reads some more of the jobs that are due at `due_at`, if that is near. Returns when to go on, or
 * `due_at`. */
DulyTime crowd_prepare(Crowd *crowd, Turn *turn, const Claiming *claiming, DulyTime due_at);

/* Up to `limit` jobs to fire now, of those due by `until`. It may fire a few itself. */
GPtrArray *crowd_take_due_jobs(Crowd *crowd, Turn *turn, const Claiming *claiming, DulyTime until,
                               int64_t limit);

/* When to fire the jobs that crowd_take_due_jobs has left, unless a slot comes free before. */
DulyTime crowd_held_until(const Crowd *crowd, const Turn *turn, const Claiming *claiming);
