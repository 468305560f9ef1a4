#include "calendar/wording.h"

#include "calendar/scanner.h"

#define FEWEST_IN_RUN 3
#define FEWEST_IN_STEPS 5

void wording_time(GString *text, int time_s)
{
    g_string_append_printf(text, "%02d:%02d", time_s / HOUR_S, time_s / MINUTE_S % 60);
    if (time_s % 60 != 0)
        g_string_append_printf(text, ":%02d", time_s % 60);
}

void wording_reading(GString *text, int64_t reading)
{
    Date date = date_from_day(floor_div(reading, DAY_S));
    g_string_append_printf(text, "%d %s %d at ", date.day, MONTH_NAMES[date.month - 1], date.year);
    wording_time(text, (int)floor_mod(reading, DAY_S));
}

void wording_number(GString *text, int value)
{
    g_string_append_printf(text, "%d", value);
}

void wording_ordinal(GString *text, int value)
{
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    bool regular = value % 10 > 3 || value / 10 % 10 == 1;
    g_string_append_printf(text, "%d%s", value, endings[regular ? 0 : value % 10]);
}

static int list_step(const int *values, int count)
{
    for (int i = 2; i < count; i++)
        if (values[i] - values[i - 1] != values[1] - values[0])
            return 0;
    return count > 1 ? values[1] - values[0] : 0;
}

static int set_members(uint64_t set, int *values)
{
    int count = 0;
    for (; set; set &= set - 1)
        values[count++] = bits_first(set);
    return count;
}

int wording_step(uint64_t set)
{
    int values[64];
    return list_step(values, set_members(set, values));
}

static void write_range(GString *text, int first, int last, WordingMember *member)
{
    member(text, first);
    if (last == first)
        return;
    g_string_append(text, " to ");
    member(text, last);
}

void wording_list(GString *text, const int *values, int count, WordingMember *member)
{
    int step = list_step(values, count);
    bool numeric = member == wording_number || member == wording_ordinal;
    if (numeric && step > 1 && count >= FEWEST_IN_STEPS) {
        write_range(text, values[0], values[count - 1], member);
        g_string_append_printf(text, " in steps of %d", step);
        return;
    }
    for (int first = 0, length; first < count; first += length) {
        for (length = 1;
             first + length < count && values[first + length] == values[first] + length;)
            length++;
        length = length < FEWEST_IN_RUN ? 1 : length;
        if (first > 0)
            g_string_append(text, first + length == count ? " and " : ", ");
        write_range(text, values[first], values[first + length - 1], member);
    }
}

void wording_set(GString *text, uint64_t set, WordingMember *member)
{
    int values[64];
    wording_list(text, values, set_members(set, values), member);
}

static void write_weekday(GString *text, int value)
{
    g_string_append(text, WEEKDAY_NAMES[value % 7]);
}

/* From Monday, unless that would split a run of days such as Friday to Monday. */
void wording_weekdays(GString *text, unsigned weekdays)
{
    uint64_t two_weeks = weekdays | weekdays << 7;
    int first = 1;
    for (int start = 2; start <= 7; start++)
        if ((two_weeks >> start & EVERY_WEEKDAY) == bits_below(bits_count(weekdays)) &&
            weekdays != EVERY_WEEKDAY)
            first = start;
    wording_set(text, two_weeks & (uint64_t)EVERY_WEEKDAY << first, write_weekday);
}
