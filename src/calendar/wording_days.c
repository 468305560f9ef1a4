/* Days, months and years in plain English. */
#include "base/text.h"
#include "calendar/scanner.h"
#include "calendar/wording.h"

#define ODD_DAYS 0xaaaaaaaaU

static void write_month(GString *text, int value)
{
    g_string_append(text, MONTH_NAMES[value - 1]);
}

static void add_part(GPtrArray *parts, GString *part)
{
    g_ptr_array_add(parts, g_string_free(part, FALSE));
}

/* "the last day", "the 2nd last day" */
static void write_from_end(GString *text, uint32_t from_end)
{
    uint64_t places = 0;
    for (uint64_t rest = from_end; rest; rest &= rest - 1)
        places |= bit(LAST_DAY_BIT + 1 - bits_first(rest));
    if (places == bit(1)) {
        g_string_append(text, "the last day");
    } else if (places == bits_below(bits_count(places)) << 1) {
        g_string_append_printf(text, "the last %d days", bits_count(places));
    } else {
        g_string_append(text, "the ");
        wording_set(text, places, wording_ordinal);
        g_string_append(text, bits_count(places) > 1 ? " last days" : " last day");
    }
}

static void add_month_days(GPtrArray *parts, const char *lead, MonthDays days)
{
    if (days.from_start == ODD_DAYS || days.from_start == (EVERY_DAY & ~ODD_DAYS)) {
        g_ptr_array_add(parts, g_strdup_printf("%sthe %s days", lead,
                                               days.from_start == ODD_DAYS ? "odd" : "even"));
    } else if (days.from_start) {
        GString *part = g_string_append(g_string_new(lead), "the ");
        wording_set(part, days.from_start, wording_ordinal);
        add_part(parts, part);
    }
    if (days.from_end) {
        GString *part = g_string_new(lead);
        write_from_end(part, days.from_end);
        add_part(parts, part);
    }
}

static void write_parts(GString *text, GPtrArray *parts, const char *last_word)
{
    g_ptr_array_add(parts, NULL);
    g_autofree char *joined = text_join_words((const char *const *)parts->pdata, last_word);
    g_string_append(text, joined);
}

static void write_dates(GString *text, const Pattern *pattern)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    add_month_days(parts, "", pattern->dates);
    MonthDays near = pattern->workdays_near;
    if (bits_have(near.from_start, 1))
        g_ptr_array_add(parts, g_strdup("the first weekday"));
    add_month_days(parts, "the weekday nearest ",
                   (MonthDays){near.from_start & ~bit(1), near.from_end & ~bit(LAST_DAY_BIT)});
    if (bits_have(near.from_end, LAST_DAY_BIT))
        g_ptr_array_add(parts, g_strdup("the last weekday"));
    write_parts(text, parts, "and");
}

static void write_weekdays(GString *text, const Pattern *pattern, const char *last_word)
{
    static const char *const weeks[] = {"first", "second", "third", "fourth", "fifth", "last"};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    if (pattern->weekdays) {
        GString *part = g_string_new(NULL);
        wording_weekdays(part, pattern->weekdays);
        g_string_replace(part, "and", last_word, 0);
        add_part(parts, part);
    }
    for (uint64_t nth = pattern->nth_weekdays; nth; nth &= nth - 1)
        g_ptr_array_add(parts, g_strdup_printf("the %s %s", weeks[bits_first(nth) / 7],
                                               WEEKDAY_NAMES[bits_first(nth) % 7]));
    write_parts(text, parts, last_word);
}

static void write_months(GString *text, const char *lead, const Pattern *pattern,
                         const char *any_month)
{
    if (pattern->months == EVERY_MONTH && !any_month)
        return;
    g_string_append(text, lead);
    if (pattern->months == EVERY_MONTH)
        g_string_append(text, any_month);
    else
        wording_set(text, pattern->months, write_month);
}

static void write_by_weekday(GString *text, const Pattern *pattern, bool named_times,
                             const char *any_month)
{
    bool nth = pattern->nth_weekdays != 0;
    bool is_run = wording_step(pattern->weekdays) == 1 && bits_count(pattern->weekdays) > 2;
    g_string_append(text, named_times && !nth && !is_run ? " every " : " on ");
    write_weekdays(text, pattern, "and");
    write_months(text, nth ? " of " : " in ", pattern, nth ? any_month : NULL);
}

static void write_by_date(GString *text, const Pattern *pattern, const char *any_month)
{
    g_string_append(text, " on ");
    write_dates(text, pattern);
    write_months(text, " of ", pattern, any_month);
    if (pattern->clamps_days && bits_from(pattern->dates.from_start, 29))
        g_string_append(text, " (or a shorter month's last day)");
}

static void write_years(GString *text, const Pattern *pattern)
{
    int years[LAST_YEAR - FIRST_YEAR + 1], count = 0;
    for (int year = FIRST_YEAR; year <= LAST_YEAR; year++)
        if (pattern_has_year(pattern, year))
            years[count++] = year;
    if (count == G_N_ELEMENTS(years))
        return;
    g_string_append(text, " in ");
    wording_list(text, years, count, wording_number);
}

void wording_days(GString *text, const Pattern *pattern, bool named_times, const char *any_month)
{
    bool by_date = pattern->dates.from_start != EVERY_DAY;
    bool by_weekday = pattern->weekdays != EVERY_WEEKDAY;
    if (pattern->either_day ? !by_date || !by_weekday : !by_date && !by_weekday) {
        g_string_append(text, named_times ? " every day" : "");
        write_months(text, " in ", pattern, NULL);
    } else if (!by_date) {
        write_by_weekday(text, pattern, named_times, any_month);
    } else {
        write_by_date(text, pattern, any_month);
        if (by_weekday && pattern->either_day) {
            g_string_append(text, ", and also");
            write_by_weekday(text, pattern, true, any_month);
        } else if (by_weekday) {
            g_string_append(text, pattern->weekdays ? " if it is a " : " if it is ");
            write_weekdays(text, pattern, "or");
        }
    }
    write_years(text, pattern);
}
