/* The Gregorian calendar, without zones. A "reading" is what a wall clock shows, as seconds since
 * it showed 1970-01-01 00:00; a "day" is a number of days since then. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

enum {
    MINUTE_S = 60,
    HOUR_S = 3600,
    DAY_S = 86400,
    FIRST_YEAR = 1970,
    LAST_YEAR = 2199,
    EVERY_WEEKDAY = 0x7f, /* sets of weekdays have Sunday as bit 0 */
    MONDAY_TO_FRIDAY = 0x3e,
};

/* 2200-01-01 00:00, where every search stops. */
#define HORIZON_S INT64_C(7258118400)

/* Later than every instant and reading, with room left for arithmetic. */
#define NEVER_S (INT64_MAX / 4)

typedef struct {
    int year, month, day;
} Date;

static inline int64_t floor_div(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static inline int64_t floor_mod(int64_t value, int64_t divisor)
{
    return value - floor_div(value, divisor) * divisor;
}

static inline int64_t seconds_floor(DulyTime time)
{
    return floor_div(time, DULY_SECOND);
}

static inline int64_t seconds_ceiling(DulyTime time)
{
    return time / DULY_SECOND + (time % DULY_SECOND > 0);
}

static inline DulyTime time_from_seconds(int64_t time_s)
{
    return time_s < DULY_NEVER / DULY_SECOND ? time_s * DULY_SECOND : DULY_NEVER;
}

static inline int month_length(int year, int month)
{
    if (month == 2)
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return 30 + (month + month / 8) % 2;
}

/* Years are counted from March here, which puts the leap day last and gives every five months 153
 * days. */
enum {
    DAYS_FROM_YEAR_0 = 719468,
    DAYS_IN_400_YEARS = 146097,
    DAYS_IN_4_YEARS = 1461,
};

static inline int64_t day_from_date(Date date)
{
    unsigned year = date.year - (date.month <= 2);
    unsigned month = (date.month + 9U) % 12;
    unsigned days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
    return (int64_t)days + date.day - 1 - DAYS_FROM_YEAR_0;
}

static inline Date date_from_day(int64_t day)
{
    unsigned quarter_days = 4 * (unsigned)(day + DAYS_FROM_YEAR_0) + 3;
    unsigned in_century = quarter_days % DAYS_IN_400_YEARS | 3;
    unsigned year = quarter_days / DAYS_IN_400_YEARS * 100 + in_century / DAYS_IN_4_YEARS;
    unsigned in_year = in_century % DAYS_IN_4_YEARS / 4;
    unsigned month = (5 * in_year + 2) / 153;
    return (Date){(int)(year + (month >= 10)), (int)((month + 2) % 12 + 1),
                  (int)(in_year - (153 * month + 2) / 5 + 1)};
}

/* 0 is Sunday. */
static inline int day_weekday(int64_t day)
{
    return (int)floor_mod(day + 4, 7);
}
