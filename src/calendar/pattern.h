/* A set of clock readings: certain times on certain days. Every dialect comes down to one. */
#pragma once

#include "calendar/day_times.h"

#define EVERY_DAY (bits_below(32) - 1)
#define EVERY_MONTH (bits_below(13) - 1)

enum {
    LAST_DAY_BIT = 31,
    LAST_WEEK = 5, /* weeks 0 to 4 count from the month's start */
    YEAR_WORDS = (LAST_YEAR - FIRST_YEAR) / 64 + 1,
};

/* Days of a month, counted from either end. */
typedef struct {
    uint32_t from_start; /* bit 1 is the 1st */
    uint32_t from_end;   /* LAST_DAY_BIT is the last day, and the bit below it the day before */
} MonthDays;

typedef struct {
    DayTimes times;
    uint64_t *years;         /* bit 0 is FIRST_YEAR; NULL for every year */
    uint64_t nth_weekdays;   /* see nth_weekday_bit */
    MonthDays dates;         /* these days themselves */
    MonthDays workdays_near; /* the Monday to Friday nearest to each, within the month */
    uint16_t months;         /* bit 1 is January */
    uint8_t weekdays;
    bool either_day : 1;  /* the date or the weekday suffices; otherwise both must match */
    bool clamps_days : 1; /* a date that a month lacks becomes its last day */
    bool wildcard : 1;    /* follows the clock through daylight saving, unlike a fixed time */
} Pattern;

static inline uint64_t nth_weekday_bit(int week, int weekday)
{
    return bit(7 * week + weekday);
}

/* Midnight of every day. */
Pattern pattern_daily(void);
void pattern_clear(Pattern *pattern);

bool pattern_has_year(const Pattern *pattern, int year);

/* The first reading from `from` on, or NEVER_S. */
int64_t pattern_next(const Pattern *pattern, int64_t from);
