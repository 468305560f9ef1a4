/* A zone from the inside: the stretches of time in which its clocks are left alone. */
#pragma once

#include "calendar/civil.h"
#include "calendar/zone.h"

#define ZONE_MAX_OFFSET_S (26 * HOUR_S)

/* A zone's eras lie side by side in one array and cover all time. */
typedef struct {
    int64_t start_s, end_s; /* the end is the next era's start, or NEVER_S */
    int64_t unseen_reading; /* earlier eras showed or skipped every reading below this */
    int offset_s;
    char abbreviation[8];
} Era;

/* Takes `eras`, of which there is at least one, in order, with their starts, offsets and
 * abbreviations set. */
Zone *zone_new(const char *name, GArray *eras, uint64_t fingerprint);

const Era *zone_era(const Zone *zone, int64_t time_s);

int64_t zone_reading(const Zone *zone, int64_t time_s);

/* The first instant at which the clocks show `reading` or jump past it. */
int64_t zone_instant(const Zone *zone, int64_t reading);

/* The same, given an era that is not later than the answer. */
static inline int64_t era_instant(const Era *era, int64_t reading)
{
    while (reading - era->offset_s >= era->end_s)
        era++;
    return MAX(reading - era->offset_s, era->start_s);
}
