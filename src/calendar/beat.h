/* Due times that follow one simple rule for a while, so that they can be counted in bulk. */
#pragma once

#include "calendar/day_times.h"

#include <glib.h>

/* From `first_s`, which is one of them, to just before `end_s`. */
typedef struct {
    int64_t first_s, end_s;
    int64_t step_s;        /* they are this far apart, */
    const DayTimes *times; /* or, if set, they are these times within one day, */
    int first_time_s;      /* of which this is the first */
} Beat;

/* Remembers the counts of overlapping beats, which come round day after day. Starts zeroed. */
typedef struct {
    GHashTable *counts;
} BeatCounter;

void beat_counter_clear(BeatCounter *counter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BeatCounter, beat_counter_clear)

/* The due times before `end_s`, each counted once. Every beat starts before `end_s` and lasts until
 * then. If there are several, none starts more than a day earlier. */
int64_t beats_count(BeatCounter *counter, const Beat *beats, size_t count, int64_t end_s);
