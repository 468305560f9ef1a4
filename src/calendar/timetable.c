#include "calendar/timetable.h"

#include "base/duration.h"
#include "base/text.h"
#include "calendar/due.h"
#include "calendar/exceptions.h"
#include "calendar/wording.h"

#include <string.h>

struct Timetable {
    Zone *zone;
    Schedule **schedules;
    size_t schedule_count;
    Exceptions *exceptions; /* NULL without any */
    int64_t start_s, end_s; /* inclusive */
    int64_t jitter_s;
    unsigned traits;
};

Timetable *timetable_new(Zone *zone)
{
    Timetable *timetable = g_new0(Timetable, 1);
    timetable->zone = zone_ref(zone);
    timetable_set_bounds(timetable, 0, DULY_NEVER);
    return timetable;
}

void timetable_free(Timetable *timetable)
{
    if (!timetable)
        return;
    for (size_t i = 0; i < timetable->schedule_count; i++)
        schedule_free(timetable->schedules[i]);
    g_free(timetable->schedules);
    exceptions_free(timetable->exceptions);
    zone_unref(timetable->zone);
    g_free(timetable);
}

void timetable_add_schedule(Timetable *timetable, Schedule *schedule)
{
    timetable->schedules = g_renew(Schedule *, timetable->schedules, timetable->schedule_count + 1);
    timetable->schedules[timetable->schedule_count++] = schedule;
    timetable->traits |= schedule_traits(schedule);
}

void timetable_set_bounds(Timetable *timetable, DulyTime start, DulyTime end)
{
    timetable->start_s = seconds_ceiling(start);
    timetable->end_s = seconds_floor(end);
}

void timetable_set_jitter(Timetable *timetable, int64_t most_us, const char *job_name)
{
    uint64_t choices = CLAMP(most_us, 0, DURATION_MAX_US) / DULY_SECOND + 1;
    timetable->jitter_s =
        choices > 1 ? (int64_t)(text_stable_hash(job_name, strlen(job_name)) % choices) : 0;
}

bool timetable_add_exception(Timetable *timetable, const char *text, const char *label,
                             GError **error)
{
    if (!timetable->exceptions)
        timetable->exceptions = exceptions_new(timetable->zone);
    return exceptions_add(timetable->exceptions, text, label ? label : text, error);
}

const Zone *timetable_zone(const Timetable *timetable)
{
    return timetable->zone;
}

size_t timetable_schedule_count(const Timetable *timetable)
{
    return timetable->schedule_count;
}

const Schedule *timetable_schedule(const Timetable *timetable, size_t index)
{
    return timetable->schedules[index];
}

unsigned timetable_traits(const Timetable *timetable)
{
    return timetable->traits;
}

static Past past_within_bounds(const Timetable *timetable, const Rhythm *rhythm)
{
    Past past = past_from_rhythm(rhythm);
    if (timetable->start_s > past.anchor_s) {
        past.anchor_s = MIN(timetable->start_s, HORIZON_S);
        past.due_at_anchor = true;
    }
    return past;
}

static int64_t next_free(const Timetable *timetable, int64_t time_s)
{
    return timetable->exceptions ? exceptions_next_free(timetable->exceptions, time_s) : time_s;
}

/* A schedule that follows runs has one due time, and would end for good if an exception dropped
 * it, so it waits for the exception to end. */
static int64_t next_delayed(const Timetable *timetable, const Schedule *schedule, const Past *past,
                            int64_t after_s)
{
    bool waits = schedule->kind == KIND_AFTER_RUN;
    int64_t due_s = due_next(schedule, past, waits ? -1 : after_s - timetable->jitter_s);
    if (due_s == NEVER_S)
        return NEVER_S;
    due_s += timetable->jitter_s;
    if (waits)
        due_s = next_free(timetable, due_s);
    return due_s > after_s ? due_s : NEVER_S;
}

/* The first due time in (after_s, until_s], or NEVER_S. */
static int64_t next_until(const Timetable *timetable, const Past *past, int64_t after_s,
                          int64_t until_s)
{
    after_s = MAX(after_s, timetable->start_s - 1);
    until_s = MIN(until_s, timetable->end_s);
    while (after_s < until_s) {
        int64_t due_s = NEVER_S;
        for (size_t i = 0; i < timetable->schedule_count; i++) {
            int64_t next_s = next_delayed(timetable, timetable->schedules[i], past, after_s);
            due_s = MIN(due_s, next_s);
        }
        if (due_s > until_s)
            break;
        int64_t free_s = next_free(timetable, due_s);
        if (free_s == due_s)
            return due_s;
        after_s = free_s - 1;
    }
    return NEVER_S;
}

DulyTime timetable_next(const Timetable *timetable, const Rhythm *rhythm, DulyTime after)
{
    Past past = past_within_bounds(timetable, rhythm);
    return time_from_seconds(next_until(timetable, &past, seconds_floor(after), NEVER_S));
}

static Beat delayed_beat(const Timetable *timetable, const Schedule *schedule, const Past *past,
                         int64_t due_s)
{
    if (schedule->kind == KIND_AFTER_RUN)
        return (Beat){due_s, NEVER_S, NEVER_S};
    Beat beat = due_beat(schedule, past, due_s - timetable->jitter_s);
    beat.first_s += timetable->jitter_s;
    beat.end_s += timetable->jitter_s;
    return beat;
}

/* Finds the beats that make up all due times from `first_s`, which is one, to before `*end_s`,
 * which it brings forward as far as needed. */
static size_t gather_beats(const Timetable *timetable, const Past *past, int64_t first_s,
                           int64_t *end_s, Beat *beats)
{
    if (timetable->exceptions) {
        int64_t free_until_s = exceptions_free_until(timetable->exceptions, first_s);
        *end_s = MIN(*end_s, free_until_s);
    }
    if (timetable->schedule_count > 1)
        *end_s = MIN(*end_s, first_s + DAY_S);
    size_t found = 0, kept = 0;
    for (size_t i = 0; i < timetable->schedule_count; i++) {
        int64_t due_s = next_delayed(timetable, timetable->schedules[i], past, first_s - 1);
        if (due_s >= *end_s)
            continue;
        beats[found] = delayed_beat(timetable, timetable->schedules[i], past, due_s);
        *end_s = MIN(*end_s, beats[found].end_s);
        found++;
    }
    for (size_t i = 0; i < found; i++)
        if (beats[i].first_s < *end_s)
            beats[kept++] = beats[i];
    return kept;
}

/* The last due time before `end_s`, given one: each step halves what is left to search. */
static int64_t last_before(const Timetable *timetable, const Past *past, int64_t due_s,
                           int64_t end_s)
{
    while (due_s + 1 < end_s) {
        int64_t middle_s = due_s + (end_s - due_s) / 2;
        int64_t later_s = next_until(timetable, past, middle_s - 1, end_s - 1);
        if (later_s == NEVER_S)
            end_s = middle_s;
        else
            due_s = later_s;
    }
    return due_s;
}

/* Adds the due times from `due_s`, which is one, to `until_s`. */
static void extend_span(const Timetable *timetable, const Past *past, int64_t due_s,
                        int64_t until_s, DueSpan *span)
{
    g_auto(BeatCounter) counter = {0};
    g_autofree Beat *beats = g_new(Beat, timetable->schedule_count);
    int64_t first_s, end_s;
    do {
        first_s = due_s;
        end_s = until_s + 1;
        size_t count = gather_beats(timetable, past, first_s, &end_s, beats);
        span->count += beats_count(&counter, beats, count, end_s);
        due_s = next_until(timetable, past, end_s - 1, until_s);
    } while (due_s != NEVER_S);
    span->last = last_before(timetable, past, first_s, end_s) * DULY_SECOND;
}

DueSpan timetable_span(const Timetable *timetable, const Rhythm *rhythm, DulyTime after,
                       DulyTime until)
{
    Past past = past_within_bounds(timetable, rhythm);
    int64_t until_s = MIN(seconds_floor(until), timetable->end_s);
    int64_t first_s = next_until(timetable, &past, seconds_floor(after), until_s);
    if (first_s == NEVER_S)
        return (DueSpan){0};
    DueSpan span = {1, first_s * DULY_SECOND, first_s * DULY_SECOND};
    int64_t second_s = next_until(timetable, &past, first_s, until_s);
    if (second_s != NEVER_S)
        extend_span(timetable, &past, second_s, until_s, &span);
    return span;
}

const char *timetable_exception_at(const Timetable *timetable, DulyTime time)
{
    return timetable->exceptions ? exceptions_label_at(timetable->exceptions, seconds_floor(time))
                                 : NULL;
}

/* The earliest opening among the schedules that are due at `due_s`. Jitter moves their hours too.
 */
static int64_t next_opening(const Timetable *timetable, const Past *past, int64_t due_s,
                            int64_t now_s)
{
    int64_t jitter_s = timetable->jitter_s, earliest_s = INT64_MAX;
    for (size_t i = 0; i < timetable->schedule_count; i++) {
        const Schedule *schedule = timetable->schedules[i];
        if (next_delayed(timetable, schedule, past, due_s - 1) != due_s)
            continue;
        int64_t opening_s = due_opening(schedule, due_s - jitter_s, now_s - jitter_s) + jitter_s;
        earliest_s = MIN(earliest_s, opening_s);
    }
    return earliest_s == INT64_MAX ? now_s : earliest_s;
}

DulyTime timetable_next_opening(const Timetable *timetable, const Rhythm *rhythm, DulyTime due,
                                DulyTime now)
{
    Past past = past_within_bounds(timetable, rhythm);
    for (int64_t time_s = seconds_floor(now); time_s < HORIZON_S;) {
        int64_t opening_s = next_opening(timetable, &past, seconds_floor(due), time_s);
        if (opening_s >= HORIZON_S)
            break;
        time_s = next_free(timetable, opening_s);
        if (time_s == opening_s)
            return MAX(now, time_s * DULY_SECOND);
    }
    return DULY_NEVER;
}

static void describe_limits(const Timetable *timetable, GString *text)
{
    if (timetable->jitter_s > 0)
        g_string_append_printf(text, ", delayed by %s",
                               duration_format(timetable->jitter_s * DULY_SECOND).text);
    if (timetable->start_s > 0) {
        g_string_append(text, ", from ");
        wording_reading(text, zone_reading(timetable->zone, timetable->start_s));
    }
    if (timetable->end_s < HORIZON_S) {
        g_string_append(text, ", until ");
        wording_reading(text, zone_reading(timetable->zone, timetable->end_s));
    }
    if (timetable->exceptions) {
        g_autofree char *labels = exceptions_describe(timetable->exceptions);
        g_string_append_printf(text, "%s%s", *labels ? ", except " : "", labels);
    }
}

char *timetable_describe(const Timetable *timetable)
{
    if (timetable->schedule_count == 0)
        return g_strdup("Only when asked");
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < timetable->schedule_count; i++) {
        const Schedule *schedule = timetable->schedules[i];
        g_autofree char *description = schedule_describe(schedule);
        if (i > 0)
            description[0] = g_ascii_tolower(description[0]);
        g_string_append_printf(text, "%s%s", i > 0 ? "; " : "", description);
    }
    describe_limits(timetable, text);
    return g_string_free(text, FALSE);
}
