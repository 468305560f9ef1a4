/* Single dates and times as people type them. */
#pragma once

#include "calendar/zone.h"

/* Which instant a date without a time of day stands for. */
typedef enum {
    MOMENT_DAY_START,
    MOMENT_DAY_END, /* the day's last microsecond */
} MomentDefault;

/* Reads ISO 8601 or "dd.mm.yyyy hh:mm", in `zone` unless the text has an offset. A date with
 * slashes is refused as ambiguous. */
bool moment_parse(const char *text, const Zone *zone, MomentDefault day_part, DulyTime *time,
                  GError **error);

/* Also reads "now", "today", "yesterday" and "tomorrow" (the last three with an optional time),
 * a time of day alone (today's), "2h ago" and "in 2h". */
bool moment_parse_relative(const char *text, const Zone *zone, MomentDefault day_part, DulyTime now,
                           DulyTime *time, GError **error);
