/* Times of day in plain English. */
#include "calendar/wording.h"

#define MOST_TIMES_NAMED 6

/* The step of a set that starts at 0 and goes evenly round a cycle, or 0. */
static int cyclic_step(uint64_t set, int cycle)
{
    int step = wording_step(set);
    return bits_have(set, 0) && step * bits_count(set) == cycle ? step : 0;
}

static void write_frequency(GString *text, int step, const char *unit)
{
    if (step == 1)
        g_string_append_printf(text, "every %s", unit);
    else
        g_string_append_printf(text, "every %d %ss", step, unit);
}

static void write_values(GString *text, const char *lead, const char *unit, uint64_t set)
{
    g_string_append_printf(text, "%s%s%s ", lead, unit, bits_count(set) > 1 ? "s" : "");
    wording_set(text, set, wording_number);
}

static void write_extent(GString *text, const DayTimes *times, int first_hour, int last_hour)
{
    g_string_append(text, " from ");
    wording_time(text, day_times_next(times, first_hour * HOUR_S));
    g_string_append(text, " to ");
    wording_time(text, last_hour * HOUR_S + bits_last(times->minutes) * MINUTE_S +
                           bits_last(times->seconds));
}

/* Whether the hours are one run, which may cross midnight. */
static bool write_run_of_hours(GString *text, const DayTimes *times)
{
    uint64_t hours = times->hours;
    uint64_t starts = hours & ~(hours << 1 | hours >> 23);
    if (bits_count(starts) == 1)
        write_extent(text, times, bits_first(starts),
                     (bits_first(starts) + bits_count(hours) - 1) % 24);
    return bits_count(starts) <= 1;
}

static void write_within_hours(GString *text, const DayTimes *times)
{
    int second_step = cyclic_step(times->seconds, 60);
    if (second_step) {
        write_frequency(text, second_step, "second");
        bool one_stretch = bits_count(times->hours) == 1 &&
                           (bits_count(times->minutes) == 1 || wording_step(times->minutes) == 1);
        if (times->minutes != EVERY_SIXTIETH && !one_stretch)
            write_values(text, " during ", "minute", times->minutes);
    } else {
        write_frequency(text, cyclic_step(times->minutes, 60), "minute");
        if (times->seconds != 1)
            write_values(text, " at ", "second", times->seconds);
    }
    if (!write_run_of_hours(text, times))
        write_values(text, " during ", "hour", times->hours);
}

static void write_past_the_hour(GString *text, const char *lead, const DayTimes *times)
{
    if (times->seconds != 1)
        write_values(text, lead, "second", times->seconds);
    write_values(text, times->seconds != 1 ? " of " : lead, "minute", times->minutes);
}

static void write_by_hours(GString *text, const DayTimes *times)
{
    g_autoptr(GString) extent = g_string_new(NULL);
    int step = write_run_of_hours(extent, times) ? 1 : wording_step(times->hours);
    if (step == 0 || bits_count(times->hours) <= 2) {
        write_past_the_hour(text, "at ", times);
        write_values(text, " of ", "hour", times->hours);
        return;
    }
    if (step > 1 && !cyclic_step(times->hours, 24))
        write_extent(extent, times, bits_first(times->hours), bits_last(times->hours));
    write_frequency(text, step, "hour");
    int per_hour = bits_count(times->minutes) * bits_count(times->seconds);
    if (per_hour > 1 || (extent->len == 0 && (times->minutes != 1 || times->seconds != 1)))
        write_past_the_hour(text, " at ", times);
    g_string_append(text, extent->str);
}

bool wording_times(GString *text, const DayTimes *times)
{
    int count = day_times_count_before(times, DAY_S);
    if (times->list || count <= MOST_TIMES_NAMED) {
        for (int i = 0, time_s = -1; i < count; i++) {
            time_s = day_times_next(times, time_s + 1);
            g_string_append(text, i == 0 ? "at " : i == count - 1 ? " and " : ", ");
            wording_time(text, time_s);
        }
        return true;
    }
    if (cyclic_step(times->seconds, 60) || cyclic_step(times->minutes, 60))
        write_within_hours(text, times);
    else
        write_by_hours(text, times);
    return false;
}
