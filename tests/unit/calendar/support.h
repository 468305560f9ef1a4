/* Shared by the calendar's tests. */
#pragma once

#include "calendar/timetable.h"
#include "testing.h"

/* The system's zones, kept for the whole program. */
Zones *system_zones(void);
Zone *zone_named(const char *name);

/* Fails the test if the text is refused. */
Schedule *parsed(const char *text, const char *zone);

/* Up to `count` due times in RFC 3339, with a space between them, or "NEVER". */
char *next_times(const Schedule *schedule, const Rhythm *rhythm, DulyTime after, int count);
