#include "calendar/era.h"

#include <string.h>

/* The index has an entry for every 194 days, so a look-up passes at most a few eras. */
#define INDEX_SHIFT 24
#define INDEX_SIZE ((HORIZON_S >> INDEX_SHIFT) + 1)

/* 9999-12-30, the last day that prints in four digits everywhere. */
#define LAST_PRINTABLE_S INT64_C(253402128000)

struct Zone {
    char *name;
    uint64_t fingerprint;
    Era *eras;
    uint16_t index[INDEX_SIZE];
};

static void link_eras(Era *eras, size_t count)
{
    eras[0].start_s = eras[0].unseen_reading = -NEVER_S;
    for (size_t i = 1; i < count; i++) {
        Era *before = &eras[i - 1];
        before->end_s = eras[i].start_s;
        eras[i].unseen_reading = MAX(before->unseen_reading, before->end_s + before->offset_s);
    }
    eras[count - 1].end_s = NEVER_S;
}

Zone *zone_new(const char *name, GArray *eras, uint64_t fingerprint)
{
    Zone *zone = g_atomic_rc_box_new0(Zone);
    zone->name = g_strdup(name);
    zone->fingerprint = fingerprint;
    link_eras((Era *)eras->data, eras->len);
    zone->eras = (Era *)g_array_free(eras, FALSE);
    uint16_t era = 0;
    for (int64_t slot = 0; slot < INDEX_SIZE; slot++) {
        while (zone->eras[era].end_s <= slot << INDEX_SHIFT)
            era++;
        zone->index[slot] = era;
    }
    return zone;
}

Zone *zone_ref(Zone *zone)
{
    return g_atomic_rc_box_acquire(zone);
}

static void zone_clear(void *data)
{
    Zone *zone = data;
    g_free(zone->name);
    g_free(zone->eras);
}

void zone_unref(Zone *zone)
{
    if (zone)
        g_atomic_rc_box_release_full(zone, zone_clear);
}

const char *zone_name(const Zone *zone)
{
    return zone->name;
}

uint64_t zone_fingerprint(const Zone *zone)
{
    return zone->fingerprint;
}

const Era *zone_era(const Zone *zone, int64_t time_s)
{
    const Era *era = zone->eras;
    if (time_s >= 0)
        era += zone->index[MIN(time_s, HORIZON_S) >> INDEX_SHIFT];
    while (era->end_s <= time_s)
        era++;
    return era;
}

int64_t zone_reading(const Zone *zone, int64_t time_s)
{
    return time_s + zone_era(zone, time_s)->offset_s;
}

int64_t zone_instant(const Zone *zone, int64_t reading)
{
    return era_instant(zone_era(zone, reading - ZONE_MAX_OFFSET_S), reading);
}

LocalTime zone_local_time(const Zone *zone, DulyTime time)
{
    int64_t time_s = CLAMP(seconds_floor(time), -HORIZON_S, LAST_PRINTABLE_S);
    const Era *era = zone_era(zone, time_s);
    int64_t day = floor_div(time_s + era->offset_s, DAY_S);
    int second = (int)(time_s + era->offset_s - day * DAY_S);
    Date date = date_from_day(day);
    LocalTime local = {
        .year = date.year,
        .month = date.month,
        .day = date.day,
        .hour = second / HOUR_S,
        .minute = second / MINUTE_S % 60,
        .second = second % 60,
        .weekday = day_weekday(day),
        .offset_s = era->offset_s,
    };
    memcpy(local.abbreviation, era->abbreviation, sizeof local.abbreviation);
    return local;
}

TimeText zone_format_time(const Zone *zone, DulyTime time)
{
    LocalTime local = zone_local_time(zone, time);
    TimeText result;
    g_snprintf(result.text, sizeof result.text, "%04d-%02d-%02d %02d:%02d:%02d %s", local.year,
               local.month, local.day, local.hour, local.minute, local.second, local.abbreviation);
    return result;
}
