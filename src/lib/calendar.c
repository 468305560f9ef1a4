/* The calendar by itself. */
#include "calendar/schedule.h"
#include "lib/errors.h"
#include "lib/process.h"

/* 2200-01-01, where the calendar ends. */
#define LAST_SECOND INT64_C(7258118400)

struct DulySchedule {
    Schedule *schedule;
    char *description;
};

static Schedule *parse(const char *text, const char *zone_name, const char *dialect_name,
                       GError **error)
{
    Dialect dialect = DIALECT_ANY;
    if (dialect_name && !dialect_parse(dialect_name, &dialect, error))
        return NULL;
    g_autoptr(Zones) zones = zones_new(NULL);
    g_autofree char *name = zone_name ? g_strdup(zone_name) : zones_host_name(zones);
    Zone *zone = zones_get(zones, name, error);
    return zone ? schedule_parse(text, dialect, zone, zones, NULL, error) : NULL;
}

DulySchedule *duly_schedule_parse(const char *text, const char *zone, const char *dialect,
                                  DulyError *error)
{
    if (!process_is_usable(error))
        return NULL;
    g_autoptr(GError) failure = NULL;
    Schedule *schedule = parse(text, zone, dialect, &failure);
    if (schedule)
        return g_memdup2(&(DulySchedule){schedule, schedule_describe(schedule)},
                         sizeof(DulySchedule));
    errors_pass(error, failure);
    return NULL;
}

int64_t duly_schedule_next(const DulySchedule *schedule, int64_t after)
{
    DulyTime from = CLAMP(after, 0, LAST_SECOND) * DULY_SECOND;
    DulyTime next = schedule_next(schedule->schedule, &(Rhythm){from}, from);
    return next == DULY_NEVER ? DULY_NO_TIME : next / DULY_SECOND;
}

const char *duly_schedule_describe(const DulySchedule *schedule)
{
    return schedule->description;
}

void duly_schedule_free(DulySchedule *schedule)
{
    if (!schedule)
        return;
    schedule_free(schedule->schedule);
    g_free(schedule->description);
    g_free(schedule);
}
