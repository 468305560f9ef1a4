#include "calendar/pattern.h"

#include <glib.h>

/* Multiplying a week's seven bits by this repeats them for six weeks. */
#define SIX_WEEKS UINT64_C(0x810204081)

typedef struct {
    int length, first_weekday;
} Month;

Pattern pattern_daily(void)
{
    return (Pattern){
        .times = {.seconds = 1, .minutes = 1, .hours = 1},
        .dates = {.from_start = EVERY_DAY},
        .months = EVERY_MONTH,
        .weekdays = EVERY_WEEKDAY,
    };
}

void pattern_clear(Pattern *pattern)
{
    g_clear_pointer(&pattern->times.list, g_free);
    g_clear_pointer(&pattern->years, g_free);
}

bool pattern_has_year(const Pattern *pattern, int year)
{
    int index = year - FIRST_YEAR;
    return !pattern->years || (index >= 0 && bits_have(pattern->years[index / 64], index % 64));
}

static uint64_t all_days(Month month)
{
    return bits_below(month.length) << 1;
}

static uint64_t resolve(MonthDays days, Month month)
{
    return (days.from_start | days.from_end >> (LAST_DAY_BIT - month.length)) & all_days(month);
}

static uint64_t days_on(uint64_t weekdays, Month month)
{
    return (weekdays * SIX_WEEKS) >> month.first_weekday << 1;
}

static int nearest_workday(int day, Month month)
{
    int weekday = (month.first_weekday + day - 1) % 7;
    if (weekday == 6)
        return day == 1 ? 3 : day - 1;
    if (weekday == 0)
        return day == month.length ? day - 2 : day + 1;
    return day;
}

static uint64_t days_by_date(const Pattern *pattern, Month month)
{
    uint64_t days = resolve(pattern->dates, month);
    if (pattern->clamps_days && bits_from(pattern->dates.from_start, month.length))
        days |= bit(month.length);
    for (uint64_t near = resolve(pattern->workdays_near, month); near; near &= near - 1)
        days |= bit(nearest_workday(bits_first(near), month));
    return days;
}

static uint64_t days_by_weekday(const Pattern *pattern, Month month)
{
    uint64_t days = days_on(pattern->weekdays, month);
    for (uint64_t nth = pattern->nth_weekdays; nth; nth &= nth - 1) {
        int week = bits_first(nth) / 7;
        int week_start = week == LAST_WEEK ? month.length - 6 : 7 * week + 1;
        days |= days_on(bit(bits_first(nth) % 7), month) & bits_below(7) << week_start;
    }
    return days & all_days(month);
}

static uint64_t days_in(const Pattern *pattern, Month month)
{
    uint64_t by_date = days_by_date(pattern, month), by_weekday = days_by_weekday(pattern, month);
    return pattern->either_day ? by_date | by_weekday : by_date & by_weekday;
}

static int64_t next_day(const Pattern *pattern, int64_t from_day)
{
    Date from = date_from_day(from_day);
    for (int year = from.year; year <= LAST_YEAR; year++) {
        uint64_t months = pattern_has_year(pattern, year) ? pattern->months : 0;
        for (months = bits_from(months, year == from.year ? from.month : 1); months;
             months &= months - 1) {
            int number = bits_first(months);
            bool current = year == from.year && number == from.month;
            int64_t first =
                current ? from_day - from.day + 1 : day_from_date((Date){year, number, 1});
            uint64_t days =
                days_in(pattern, (Month){month_length(year, number), day_weekday(first)});
            days = bits_from(days, current ? from.day : 1);
            if (days)
                return first + bits_first(days) - 1;
        }
    }
    return NEVER_S;
}

int64_t pattern_next(const Pattern *pattern, int64_t from)
{
    if (from >= HORIZON_S)
        return NEVER_S;
    int64_t today = floor_div(from, DAY_S);
    int time_s = day_times_next(&pattern->times, (int)(from - today * DAY_S));
    int64_t day = next_day(pattern, today + (time_s == DAY_S));
    if (day == NEVER_S)
        return NEVER_S;
    return day * DAY_S + (day == today ? time_s : day_times_next(&pattern->times, 0));
}
