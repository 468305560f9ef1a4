/* A schedule from the inside, and the readers of the forms in which one can be written. */
#pragma once

#include "calendar/era.h"
#include "calendar/pattern.h"
#include "calendar/scanner.h"

typedef enum {
    KIND_PATTERN,   /* the pattern's readings */
    KIND_ELAPSED,   /* every `period` seconds */
    KIND_WINDOWED,  /* the same inside a daily window, on the pattern's weekdays */
    KIND_STRIDE,    /* the origin's reading, moved on by `period` units at a time */
    KIND_CYCLE,     /* the pattern's readings in one unit out of every `period` */
    KIND_AFTER_RUN, /* `period` seconds after the last run */
    KIND_ONCE,      /* the origin */
    KIND_BOOT,
} ScheduleKind;

typedef enum {
    UNIT_SECOND,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
} PeriodUnit;

/* Where an interval counts from. */
typedef struct {
    int64_t time_s;
    int64_t reading; /* as written, so possibly one that the clocks skip */
    bool is_due;
} Origin;

/* What every kind but a plain pattern needs. */
typedef struct {
    int64_t period;
    PeriodUnit unit;
    Origin origin; /* only `is_due` counts unless `has_origin` */
    bool has_origin;
    bool has_hours; /* without them the window is the whole day */
    int opens_s;    /* into the day */
    int closes_s;   /* inclusive; from DAY_S on, in the next day */
} Interval;

struct Schedule {
    Zone *zone;
    Pattern pattern;
    Interval *interval; /* NULL for KIND_PATTERN and KIND_BOOT */
    ScheduleKind kind;
    bool names_zone;
};

/* Each reads all of `scanner` into a schedule that starts as pattern_daily(). */

/* DIALECT_ANY tells cron from Quartz. */
bool cron_read(Scanner *scanner, Dialect dialect, Schedule *schedule);

/* "@daily", "@reboot" */
bool macro_read(Scanner *scanner, Schedule *schedule);
bool systemd_read(Scanner *scanner, Zones *zones, Schedule *schedule);

/* "hour=23 minute=0" */
bool assignments_read(Scanner *scanner, Schedule *schedule);

/* Presets, intervals and `once`. */
bool phrase_read(Scanner *scanner, Zones *zones, Schedule *schedule);

/* Reads one word as the schedule's own zone. */
bool zone_name_read(Scanner *scanner, Zones *zones, Schedule *schedule);

/* Whether the next word is written as the names of zones are. */
bool looks_like_zone(const Scanner *scanner);
