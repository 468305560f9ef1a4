/* One schedule: a line of text in, due times out. Due times are whole seconds. */
#pragma once

#include "calendar/zone.h"

#define SCHEDULE_MAX_LENGTH 1024

typedef enum {
    DIALECT_ANY, /* recognised from the text */
    DIALECT_CRON,
    DIALECT_QUARTZ,
    DIALECT_SYSTEMD,
} Dialect;

/* Reads "cron", "quartz" or "systemd". */
bool dialect_parse(const char *name, Dialect *dialect, GError **error);

/* The bytes of a text that an error is about. */
typedef struct {
    size_t offset, length;
} TextSpan;

/* What a job's past contributes to schedules that count from it. */
typedef struct {
    DulyTime anchor;   /* where intervals without `from` count from: a whole second */
    DulyTime last_end; /* when the job's last run ended, or 0 */
    bool is_reset; /* each SCHEDULE_INTERVAL is next due a period after the anchor, `from` or not */
} Rhythm;

/* Immutable once parsed. */
typedef struct Schedule Schedule;

/* Reads `text` in `zone`, unless it names its own, which is looked up in `zones`. On failure,
 * `culprit` (optional) is the part of the text that is wrong. */
Schedule *schedule_parse(const char *text, Dialect dialect, Zone *zone, Zones *zones,
                         TextSpan *culprit, GError **error);
void schedule_free(Schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedule, schedule_free)

/* The first due time strictly after `after`, or DULY_NEVER if there is none before 2200.
 * `every P` is due at anchor + P, + 2P ..., and with `starting now` at the anchor too.
 * `P after each run` has one due time: P after the later of the anchor and the last end. */
DulyTime schedule_next(const Schedule *schedule, const Rhythm *rhythm, DulyTime after);

/* Whether `due`, one of the schedule's due times, stands in for a clock reading that daylight
 * saving skipped, or falls on one that it repeats. */
typedef enum {
    SHIFT_NONE,
    SHIFT_MOVED,
    SHIFT_FIRST_PASS,
    SHIFT_SECOND_PASS,
} ScheduleShift;

ScheduleShift schedule_shift(const Schedule *schedule, const Rhythm *rhythm, DulyTime due);

/* In plain English: "At 02:30 every day". */
char *schedule_describe(const Schedule *schedule);

/* The zone that the schedule is read in. */
const Zone *schedule_zone(const Schedule *schedule);

typedef enum {
    SCHEDULE_AT_BOOT = 1 << 0,      /* @reboot, which has no due times */
    SCHEDULE_ANCHORED = 1 << 1,     /* depends on Rhythm.anchor */
    SCHEDULE_FOLLOWS_RUNS = 1 << 2, /* depends on Rhythm.last_end */
    SCHEDULE_STARTS_NOW = 1 << 3,   /* is due at the anchor itself */
    SCHEDULE_PATIENT = 1 << 4,      /* an interval or `once`, whose grace defaults to forever */
    SCHEDULE_IMPOSSIBLE = 1 << 5,   /* matches no date in any year, like 31 February */
    SCHEDULE_EITHER_DAY = 1 << 6,   /* cron with both day fields set, so that either suffices */
    SCHEDULE_INTERVAL = 1 << 7,     /* counts periods from one moment, which can be reset */
} ScheduleTrait;

/* A set of ScheduleTrait. */
unsigned schedule_traits(const Schedule *schedule);
