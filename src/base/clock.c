#include "base/clock.h"

#include <glib.h>
#include <string.h>
#include <time.h>

static TimeText format_with_ending(DulyTime time, const char *ending)
{
    TimeText result = {""};
    time_t seconds = time / DULY_SECOND;
    struct tm fields;
    gmtime_r(&seconds, &fields);
    strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S", &fields);
    g_strlcat(result.text, ending, sizeof result.text);
    return result;
}

TimeText time_format(DulyTime time)
{
    return format_with_ending(time, "Z");
}

TimeText time_format_precise(DulyTime time)
{
    char ending[16];
    g_snprintf(ending, sizeof ending, ".%06dZ", (int)(time % DULY_SECOND));
    return format_with_ending(time, ending);
}

static DulyTime system_wall(const Clock *clock G_GNUC_UNUSED)
{
    return g_get_real_time();
}

static int64_t system_monotonic_us(const Clock *clock G_GNUC_UNUSED)
{
    return g_get_monotonic_time();
}

const Clock SYSTEM_CLOCK = {system_wall, system_monotonic_us};
