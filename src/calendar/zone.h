/* IANA time zones, read from the system's TZif files. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* Immutable and reference-counted; any thread may use one. */
typedef struct Zone Zone;

Zone *zone_ref(Zone *zone);
void zone_unref(Zone *zone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zone, zone_unref)

const char *zone_name(const Zone *zone);

/* Changes when the zone's file does. Never 0. */
uint64_t zone_fingerprint(const Zone *zone);

/* What the zone's clocks show at an instant. */
typedef struct {
    int year, month, day, hour, minute, second;
    int weekday; /* 0 is Sunday */
    int offset_s;
    char abbreviation[8];
} LocalTime;

LocalTime zone_local_time(const Zone *zone, DulyTime time);

/* "2027-03-01 02:30:00 CET" */
TimeText zone_format_time(const Zone *zone, DulyTime time);

/* The zones that one thread has loaded. */
typedef struct Zones Zones;

/* `folder` may be NULL for $TZDIR or the system's folder. "UTC" needs no file. */
Zones *zones_new(const char *folder);
void zones_free(Zones *zones);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zones, zones_free)

/* Borrowed until the next zones_refresh. An unknown name is DULY_ERROR_INVALID. */
Zone *zones_get(Zones *zones, const char *name, GError **error);

/* Forgets each zone whose file has changed or gone, and says whether there was one. */
bool zones_refresh(Zones *zones);

/* The name of the host's zone, from $TZ or /etc/localtime; "UTC" if it has none. */
char *zones_host_name(Zones *zones);
