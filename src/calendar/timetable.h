/* All that decides when one job is due: its schedules, bounds, exceptions and jitter. */
#pragma once

#include "calendar/schedule.h"

typedef struct Timetable Timetable;

/* With no schedules: never due. Exceptions are read in `zone`. */
Timetable *timetable_new(Zone *zone);
void timetable_free(Timetable *timetable);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timetable, timetable_free)

/* Takes the schedule. Due times that several schedules share count once. */
void timetable_add_schedule(Timetable *timetable, Schedule *schedule);

/* The first and last moments, inclusive; 0 and DULY_NEVER for none. An interval without `from`
 * counts from a `start` that is later than its anchor, and is first due at it. */
void timetable_set_bounds(Timetable *timetable, DulyTime start, DulyTime end);

/* Delays every due time by a whole number of seconds up to `most_us`, hashed from `job_name`.
 * Bounds and exceptions apply to the delayed times. */
void timetable_set_jitter(Timetable *timetable, int64_t most_us, const char *job_name);

/* Adds a date, a range of dates or times ("2027-12-24..2027-12-26") or a daily window
 * ("17:00-22:00") in which nothing is due. `label` is how timetable_exception_at names it. */
bool timetable_add_exception(Timetable *timetable, const char *text, const char *label,
                             GError **error);

const Zone *timetable_zone(const Timetable *timetable);
size_t timetable_schedule_count(const Timetable *timetable);
const Schedule *timetable_schedule(const Timetable *timetable, size_t index);

/* The union of its schedules' traits. */
unsigned timetable_traits(const Timetable *timetable);

/* The first due time strictly after `after`, or DULY_NEVER. */
DulyTime timetable_next(const Timetable *timetable, const Rhythm *rhythm, DulyTime after);

/* The due times in (after, until]. The cost does not grow with their number, only with the days
 * between. `first` and `last` are 0 when there is none. */
typedef struct {
    int64_t count;
    DulyTime first, last;
} DueSpan;

DueSpan timetable_span(const Timetable *timetable, const Rhythm *rhythm, DulyTime after,
                       DulyTime until);

/* The label of an exception that covers `time`, or NULL. */
const char *timetable_exception_at(const Timetable *timetable, DulyTime time);

/* The first instant from `now` at which a run that was due at `due` may start: outside every
 * exception and, if it came from an interval, inside that interval's hours and days. */
DulyTime timetable_next_opening(const Timetable *timetable, const Rhythm *rhythm, DulyTime due,
                                DulyTime now);

/* The schedules in plain English, with bounds and exceptions; "Only when asked" without any. */
char *timetable_describe(const Timetable *timetable);
