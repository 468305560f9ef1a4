/* Turns a schedule into instants. The daylight-saving rule lives here. */
#include "calendar/due.h"

#include "calendar/interval.h"

Past past_from_rhythm(const Rhythm *rhythm)
{
    if (!rhythm)
        return (Past){0};
    return (Past){MIN(seconds_floor(rhythm->anchor), HORIZON_S), seconds_ceiling(rhythm->last_end),
                  .is_reset = rhythm->is_reset};
}

static bool can_be_reset(const Schedule *schedule)
{
    return schedule->kind == KIND_ELAPSED || schedule->kind == KIND_STRIDE ||
           schedule->kind == KIND_AFTER_RUN;
}

static Origin origin_of(const Schedule *schedule, const Past *past)
{
    const Interval *interval = schedule->interval;
    bool is_reset = past->is_reset && can_be_reset(schedule);
    if (interval->has_origin && !is_reset)
        return interval->origin;
    return (Origin){past->anchor_s, zone_reading(schedule->zone, past->anchor_s),
                    (interval->origin.is_due && !is_reset) || past->due_at_anchor};
}

/* For the kinds that go by the wall clock. */
static int64_t next_reading(const Schedule *schedule, const Past *past, int64_t from)
{
    if (schedule->kind == KIND_PATTERN)
        return pattern_next(&schedule->pattern, from);
    if (schedule->kind == KIND_CYCLE)
        return cycle_next_reading(schedule, origin_of(schedule, past), from);
    return stride_next_reading(schedule->interval, origin_of(schedule, past), from);
}

/* A fixed time fires once, when the clocks first show it or jump past it. */
static int64_t next_fixed(const Schedule *schedule, const Past *past, int64_t after_s)
{
    const Era *era = zone_era(schedule->zone, after_s);
    int64_t unseen = MAX(after_s + era->offset_s + 1, era->unseen_reading);
    int64_t reading = next_reading(schedule, past, unseen);
    return reading == NEVER_S ? NEVER_S : era_instant(era, reading);
}

/* A wildcard fires whenever the clocks show a reading that matches. */
static int64_t next_wildcard(const Schedule *schedule, int64_t after_s)
{
    int64_t searched_from = NEVER_S, reading = NEVER_S;
    for (const Era *era = zone_era(schedule->zone, after_s + 1);; era++) {
        int64_t from = MAX(after_s + 1, era->start_s) + era->offset_s;
        if (from < searched_from || from > reading) {
            searched_from = from;
            reading = pattern_next(&schedule->pattern, from);
        }
        if (reading != NEVER_S && reading - era->offset_s < era->end_s)
            return reading - era->offset_s;
        if (era->end_s == NEVER_S)
            return NEVER_S;
    }
}

static int64_t due_after_run(const Schedule *schedule, Origin origin, int64_t last_end_s)
{
    if (origin.is_due && last_end_s <= origin.time_s)
        return origin.time_s;
    int64_t from_s = CLAMP(last_end_s, origin.time_s, HORIZON_S);
    if (schedule->interval->unit == UNIT_SECOND)
        return from_s + schedule->interval->period;
    Origin from = {from_s, zone_reading(schedule->zone, from_s)};
    int64_t reading = stride_next_reading(schedule->interval, from, from.reading);
    return reading == NEVER_S ? NEVER_S : zone_instant(schedule->zone, reading);
}

static int64_t next_from_origin(const Schedule *schedule, const Past *past, int64_t after_s)
{
    Origin origin = origin_of(schedule, past);
    int64_t period = schedule->interval->period;
    if (schedule->kind == KIND_AFTER_RUN) {
        int64_t due_s = due_after_run(schedule, origin, past->last_end_s);
        return due_s > after_s && due_s < HORIZON_S ? due_s : NEVER_S;
    }
    if (origin.is_due && origin.time_s > after_s)
        return origin.time_s;
    if (schedule->kind == KIND_ELAPSED)
        return progression_next(origin.time_s + period, period, after_s);
    return schedule->kind == KIND_STRIDE ? next_fixed(schedule, past, after_s) : NEVER_S;
}

int64_t due_next(const Schedule *schedule, const Past *past, int64_t after_s)
{
    if (after_s >= HORIZON_S + ZONE_MAX_OFFSET_S)
        return NEVER_S;
    after_s = MAX(after_s, -1);
    switch (schedule->kind) {
    case KIND_PATTERN:
    case KIND_CYCLE:
        return schedule->pattern.wildcard ? next_wildcard(schedule, after_s)
                                          : next_fixed(schedule, past, after_s);
    case KIND_WINDOWED:
        return window_next_due(schedule, after_s);
    case KIND_BOOT:
        return NEVER_S;
    default:
        return next_from_origin(schedule, past, after_s);
    }
}

DulyTime schedule_next(const Schedule *schedule, const Rhythm *rhythm, DulyTime after)
{
    Past past = past_from_rhythm(schedule->kind == KIND_PATTERN ? NULL : rhythm);
    return time_from_seconds(due_next(schedule, &past, seconds_floor(after)));
}

Beat due_beat(const Schedule *schedule, const Past *past, int64_t due_s)
{
    if (schedule->kind == KIND_ELAPSED)
        return (Beat){due_s, HORIZON_S, schedule->interval->period};
    if (schedule->kind == KIND_WINDOWED) {
        int64_t closed_s = window_from(schedule, due_s).closes_s + 1;
        return (Beat){due_s, MIN(closed_s, HORIZON_S), schedule->interval->period};
    }
    const Era *era = zone_era(schedule->zone, due_s);
    /* The first instant of an era may stand in for a reading that is not its own. */
    if ((schedule->kind != KIND_PATTERN && schedule->kind != KIND_CYCLE) || due_s == era->start_s) {
        int64_t next_s = due_next(schedule, past, due_s);
        return (Beat){due_s, next_s, next_s - due_s};
    }
    int time_s = (int)floor_mod(due_s + era->offset_s, DAY_S);
    return (Beat){due_s, MIN(due_s - time_s + DAY_S, era->end_s), 0, &schedule->pattern.times,
                  time_s};
}

int64_t due_opening(const Schedule *schedule, int64_t due_s, int64_t now_s)
{
    if (schedule->kind != KIND_WINDOWED)
        return now_s;
    /* A run that is due as the window closes at 22:00 has until the clock shows 22:01. */
    if (schedule->interval->closes_s % MINUTE_S == 0 && now_s >= due_s &&
        now_s < due_s + MINUTE_S && window_from(schedule, due_s).closes_s == due_s)
        return now_s;
    int64_t opens_s = window_from(schedule, now_s).opens_s;
    return MAX(opens_s, now_s);
}

static bool stands_in_for_skipped(const Schedule *schedule, const Past *past, const Era *era)
{
    if (schedule->kind == KIND_BOOT)
        return false;
    int64_t gap_end = era->start_s + era->offset_s;
    const Interval *interval = schedule->interval;
    if (schedule->kind != KIND_PATTERN && schedule->kind != KIND_CYCLE && interval->has_origin &&
        interval->origin.time_s == era->start_s)
        return interval->origin.reading < gap_end;
    bool fixed = schedule->kind == KIND_STRIDE || schedule->kind == KIND_CYCLE ||
                 (schedule->kind == KIND_PATTERN && !schedule->pattern.wildcard);
    return fixed && next_reading(schedule, past, era->unseen_reading) < gap_end;
}

ScheduleShift schedule_shift(const Schedule *schedule, const Rhythm *rhythm, DulyTime due)
{
    int64_t due_s = seconds_floor(due);
    const Era *era = zone_era(schedule->zone, due_s);
    Past past = past_from_rhythm(rhythm);
    if (due_s == era->start_s && stands_in_for_skipped(schedule, &past, era))
        return SHIFT_MOVED;
    int64_t reading = due_s + era->offset_s;
    if (reading < era->unseen_reading)
        return SHIFT_SECOND_PASS;
    bool repeats = era->end_s != NEVER_S && reading >= era->end_s + era[1].offset_s;
    return repeats ? SHIFT_FIRST_PASS : SHIFT_NONE;
}

const Zone *schedule_zone(const Schedule *schedule)
{
    return schedule->zone;
}

unsigned schedule_traits(const Schedule *schedule)
{
    if (schedule->kind == KIND_BOOT)
        return SCHEDULE_AT_BOOT;
    unsigned traits = schedule->pattern.either_day ? SCHEDULE_EITHER_DAY : 0;
    if (pattern_next(&schedule->pattern, 0) == NEVER_S)
        traits |= SCHEDULE_IMPOSSIBLE;
    const Interval *interval = schedule->interval;
    if (!interval)
        return traits;
    if (!interval->has_origin && schedule->kind != KIND_WINDOWED)
        traits |= SCHEDULE_ANCHORED | (interval->origin.is_due ? SCHEDULE_STARTS_NOW : 0);
    if (schedule->kind == KIND_AFTER_RUN)
        traits |= SCHEDULE_FOLLOWS_RUNS;
    return traits | SCHEDULE_PATIENT | (can_be_reset(schedule) ? SCHEDULE_INTERVAL : 0);
}
