/* A whole schedule in plain English. */
#include "base/text.h"
#include "calendar/form.h"
#include "calendar/wording.h"

typedef struct {
    PeriodUnit unit;
    int length;
    const char *name;
} PeriodName;

static const PeriodName PERIOD_NAMES[] = {
    {UNIT_MONTH, 12, "year"},   {UNIT_MONTH, 1, "month"},      {UNIT_WEEK, 1, "week"},
    {UNIT_DAY, 1, "day"},       {UNIT_SECOND, HOUR_S, "hour"}, {UNIT_SECOND, MINUTE_S, "minute"},
    {UNIT_SECOND, 1, "second"},
};

/* In the largest unit that divides it: "90 seconds". After "every", a count of 1 goes unsaid. */
static void write_period(GString *text, const Interval *interval, bool every)
{
    const PeriodName *name = PERIOD_NAMES;
    while (name->unit != interval->unit || interval->period % name->length != 0)
        name++;
    int64_t count = interval->period / name->length;
    g_string_append(text, every ? "every " : "");
    if (count > 1 || !every)
        g_string_append_printf(text, "%" G_GINT64_FORMAT " ", count);
    g_string_append_printf(text, "%s%s", name->name, text_plural(count));
}

static void write_window(GString *text, const Schedule *schedule)
{
    const Interval *interval = schedule->interval;
    if (interval->has_hours) {
        bool all_day = interval->closes_s - interval->opens_s == DAY_S - 1;
        g_string_append(text, all_day ? " counting from " : " between ");
        wording_time(text, interval->opens_s);
        if (!all_day) {
            g_string_append(text, " and ");
            wording_time(text, interval->closes_s % DAY_S);
        }
    }
    wording_days(text, &schedule->pattern, false, NULL);
}

static void write_interval(GString *text, const Schedule *schedule)
{
    const Interval *interval = schedule->interval;
    write_period(text, interval, schedule->kind != KIND_AFTER_RUN);
    if (schedule->kind == KIND_AFTER_RUN)
        g_string_append(text, " after each run ends");
    if (schedule->kind == KIND_WINDOWED)
        write_window(text, schedule);
    if (schedule->kind == KIND_CYCLE) {
        wording_days(text, &schedule->pattern, false, "the month");
        g_string_append_c(text, ' ');
        wording_times(text, &schedule->pattern.times);
    }
    if (interval->has_origin) {
        g_string_append(text, ", starting on ");
        wording_reading(text, interval->origin.reading);
    } else if (interval->origin.is_due) {
        g_string_append(text, ", starting at once");
    }
}

char *schedule_describe(const Schedule *schedule)
{
    GString *text = g_string_new(NULL);
    if (schedule->kind == KIND_PATTERN) {
        bool named_times = wording_times(text, &schedule->pattern.times);
        wording_days(text, &schedule->pattern, named_times, "every month");
    } else if (schedule->kind == KIND_BOOT) {
        g_string_append(text, "when the host starts");
    } else if (schedule->kind == KIND_ONCE) {
        g_string_append(text, "once, on ");
        wording_reading(text, schedule->interval->origin.reading);
    } else {
        write_interval(text, schedule);
    }
    if (schedule->names_zone)
        g_string_append_printf(text, " (%s)", zone_name(schedule->zone));
    text->str[0] = g_ascii_toupper(text->str[0]);
    return g_string_free(text, FALSE);
}
