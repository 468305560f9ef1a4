#include "support.h"

Zones *system_zones(void)
{
    static Zones *zones;
    if (!zones)
        zones = zones_new(NULL);
    return zones;
}

Zone *zone_named(const char *name)
{
    g_autoptr(GError) error = NULL;
    Zone *zone = zones_get(system_zones(), name, &error);
    g_assert_no_error(error);
    return zone;
}

Schedule *parsed(const char *text, const char *zone)
{
    g_autoptr(GError) error = NULL;
    Schedule *schedule =
        schedule_parse(text, DIALECT_ANY, zone_named(zone), system_zones(), NULL, &error);
    if (!schedule)
        g_error("\"%s\" was refused: %s", text, error->message);
    return schedule;
}

char *next_times(const Schedule *schedule, const Rhythm *rhythm, DulyTime after, int count)
{
    GString *times = g_string_new(NULL);
    while (count-- > 0 && (after = schedule_next(schedule, rhythm, after)) != DULY_NEVER)
        g_string_append_printf(times, "%s%s", times->len ? " " : "", time_format(after).text);
    return g_string_free(times->len ? times : g_string_append(times, "NEVER"), FALSE);
}
