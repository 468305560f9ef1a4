/* A set of times of day, each in seconds since midnight. Never empty. */
#pragma once

#include "calendar/bits.h"
#include "calendar/civil.h"

#define EVERY_SIXTIETH bits_below(60)
#define EVERY_HOUR bits_below(24)

/* Every combination of the hours, minutes and seconds, unless there is a list. */
typedef struct {
    uint64_t seconds, minutes;
    uint32_t hours;
    int list_length;
    int *list; /* in order */
} DayTimes;

/* Turns the set into a list, if it is not one yet, and adds to that. */
void day_times_add(DayTimes *times, int time_s);

/* The first time from `from_s` on, or DAY_S if there is none. */
int day_times_next(const DayTimes *times, int from_s);

/* How many are earlier than `bound_s`, which may be DAY_S. */
int day_times_count_before(const DayTimes *times, int bound_s);

/* The times among the 60 seconds that begin at `from_s`, counted from there. */
uint64_t day_times_slice(const DayTimes *times, int from_s);
