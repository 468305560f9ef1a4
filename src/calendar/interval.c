#include "calendar/interval.h"

/* Day 0 was a Thursday, and weeks begin on Monday. */
#define DAYS_SINCE_MONDAY 3

int64_t progression_next(int64_t first_s, int64_t step_s, int64_t after_s)
{
    int64_t next_s = after_s < first_s ? first_s : after_s + step_s - (after_s - first_s) % step_s;
    return next_s < HORIZON_S ? next_s : NEVER_S;
}

Window window_from(const Schedule *schedule, int64_t time_s)
{
    const Interval *interval = schedule->interval;
    int64_t day = floor_div(zone_reading(schedule->zone, time_s), DAY_S) - 1;
    for (; day * DAY_S < HORIZON_S; day++) {
        if (!bits_have(schedule->pattern.weekdays, day_weekday(day)))
            continue;
        int64_t opens_s = zone_instant(schedule->zone, day * DAY_S + interval->opens_s);
        int64_t closed_s = zone_instant(schedule->zone, day * DAY_S + interval->closes_s + 1);
        /* Hours that the clocks skip still open for a moment, as a fixed time still fires. */
        int64_t closes_s = MAX(closed_s - 1, interval->has_hours ? opens_s : closed_s - 1);
        if (closes_s >= MAX(time_s, opens_s))
            return (Window){opens_s, closes_s};
    }
    return (Window){NEVER_S, NEVER_S};
}

int64_t window_next_due(const Schedule *schedule, int64_t after_s)
{
    const Interval *interval = schedule->interval;
    if (interval->has_origin)
        after_s = MAX(after_s, interval->origin.time_s - 1);
    bool keeps_rhythm = interval->has_origin && !interval->has_hours;
    for (;;) {
        Window window = window_from(schedule, after_s + 1);
        int64_t first_s = keeps_rhythm ? interval->origin.time_s : window.opens_s;
        int64_t due_s =
            progression_next(first_s, interval->period, MAX(after_s, window.opens_s - 1));
        if (due_s <= window.closes_s)
            return due_s;
        if (window.closes_s >= HORIZON_S)
            return NEVER_S;
        after_s = window.closes_s;
    }
}

/* Numbers the days, weeks or months. */
static int64_t unit_at(PeriodUnit unit, int64_t reading)
{
    int64_t day = floor_div(reading, DAY_S);
    if (unit != UNIT_MONTH)
        return unit == UNIT_WEEK ? floor_div(day + DAYS_SINCE_MONDAY, 7) : day;
    Date date = date_from_day(day);
    return date.year * 12 + date.month - 1;
}

static Date month_start(int64_t number)
{
    return (Date){(int)(number / 12), (int)(number % 12) + 1, 1};
}

static int64_t unit_start(PeriodUnit unit, int64_t number)
{
    if (unit == UNIT_MONTH)
        return day_from_date(month_start(number)) * DAY_S;
    return (unit == UNIT_WEEK ? number * 7 - DAYS_SINCE_MONDAY : number) * DAY_S;
}

static int64_t same_day_in_month(int64_t reading, int64_t month_number)
{
    Date date = month_start(month_number);
    int wanted = date_from_day(floor_div(reading, DAY_S)).day;
    date.day = MIN(wanted, month_length(date.year, date.month));
    return day_from_date(date) * DAY_S + floor_mod(reading, DAY_S);
}

int64_t stride_next_reading(const Interval *interval, Origin origin, int64_t from)
{
    if (interval->unit != UNIT_MONTH) {
        int64_t step_s = interval->period * DAY_S * (interval->unit == UNIT_WEEK ? 7 : 1);
        return progression_next(origin.reading + step_s, step_s, from - 1);
    }
    int64_t first = unit_at(UNIT_MONTH, origin.reading) + interval->period;
    int64_t month = progression_next(first, interval->period, unit_at(UNIT_MONTH, from) - 1);
    int64_t reading = same_day_in_month(origin.reading, month);
    if (reading < from)
        reading = same_day_in_month(origin.reading, month + interval->period);
    return reading < HORIZON_S ? reading : NEVER_S;
}

int64_t cycle_next_reading(const Schedule *schedule, Origin origin, int64_t from)
{
    const Interval *interval = schedule->interval;
    int64_t first = pattern_next(&schedule->pattern, origin.reading + !origin.is_due);
    if (first >= from)
        return first;
    int64_t first_unit = unit_at(interval->unit, first);
    for (int64_t reading; (reading = pattern_next(&schedule->pattern, from)) != NEVER_S;) {
        int64_t unit = unit_at(interval->unit, reading);
        int64_t wanted = progression_next(first_unit, interval->period, unit - 1);
        if (wanted == unit)
            return reading;
        from = unit_start(interval->unit, wanted);
    }
    return NEVER_S;
}
