#include "base/duration.h"

#include <string.h>

typedef struct {
    int64_t length_us;
    const char *names[6]; /* the first is the one printed */
} Unit;

static const Unit UNITS[] = {
    {7 * DULY_DAY, {"w", "week", "weeks"}},
    {DULY_DAY, {"d", "day", "days"}},
    {DULY_HOUR, {"h", "hr", "hrs", "hour", "hours"}},
    {DULY_MINUTE, {"m", "min", "mins", "minute", "minutes"}},
    {DULY_SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {DULY_MILLISECOND, {"ms", "millisecond", "milliseconds"}},
};

/* Weeks are read but not printed: "14d" is the more usual spelling. */
static const Unit *const LARGEST_PRINTED = &UNITS[1];
static const Unit *const UNITS_END = UNITS + G_N_ELEMENTS(UNITS);

static const Unit *find_unit(const char *name, size_t length)
{
    for (const Unit *unit = UNITS; unit < UNITS_END; unit++)
        for (const char *const *known = unit->names; *known; known++)
            if (strlen(*known) == length && g_ascii_strncasecmp(*known, name, length) == 0)
                return unit;
    return NULL;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

bool duration_parse(const char *text, int64_t *duration_us, GError **error)
{
    double total_us = 0;
    const char *next = skip_spaces(text);
    do {
        size_t digits = strspn(next, "0123456789.");
        char *end = NULL;
        double amount = g_ascii_strtod(next, &end);
        if (digits == 0 || end != next + digits)
            return error_set(error, DULY_ERROR_INVALID,
                             "\"%.40s\" is not a duration; write it like 30s, 10m or 1h30m", text);
        const char *name = skip_spaces(end);
        for (next = name; g_ascii_isalpha(*next);)
            next++;
        const Unit *unit = find_unit(name, next - name);
        if (!unit && !(amount == 0 && total_us == 0 && *name == '\0'))
            return error_set(error, DULY_ERROR_INVALID,
                             "the duration \"%.40s\" needs a unit: ms, s, m, h, d or w", text);
        total_us += unit ? amount * (double)unit->length_us : 0;
        next = skip_spaces(next);
    } while (*next);

    if (total_us > DURATION_MAX_US)
        return error_set(error, DULY_ERROR_INVALID, "\"%.40s\" is longer than 100 years", text);
    *duration_us = (int64_t)(total_us / DULY_MILLISECOND + 0.5) * DULY_MILLISECOND;
    return true;
}

static DurationText format_units(int64_t left_us, int most_units, const char *separator)
{
    DurationText result = {"0s"};
    size_t used = 0;
    for (const Unit *unit = LARGEST_PRINTED; unit < UNITS_END && most_units > 0; unit++) {
        if (left_us >= unit->length_us)
            used += g_snprintf(result.text + used, sizeof result.text - used,
                               "%s%" G_GINT64_FORMAT "%s", used ? separator : "",
                               left_us / unit->length_us, unit->names[0]);
        left_us %= unit->length_us;
        most_units -= used > 0;
    }
    return result;
}

DurationText duration_format(int64_t duration_us)
{
    if (duration_us == DULY_FOREVER)
        return (DurationText){"forever"};
    return format_units(duration_us, G_N_ELEMENTS(UNITS), "");
}

DurationText duration_format_rough(int64_t duration_us)
{
    if (duration_us < DULY_SECOND)
        return format_units(MAX(duration_us, DULY_MILLISECOND), 1, "");
    int tenths = (int)(duration_us % DULY_SECOND / (DULY_SECOND / 10));
    if (duration_us >= 10 * DULY_SECOND || tenths == 0)
        return format_units(time_whole_second(duration_us), 2, " ");
    DurationText result;
    g_snprintf(result.text, sizeof result.text, "%d.%ds", (int)(duration_us / DULY_SECOND), tenths);
    return result;
}
