#include "calendar/time_field.h"

const TimeField TIME_FIELDS[FIELD_COUNT] = {
    {"second", FIELD_SECOND, 0, 59, 60},
    {"minute", FIELD_MINUTE, 0, 59, 60},
    {"hour", FIELD_HOUR, 0, 23, 24},
    {"day", FIELD_DAY, 1, 31, 31},
    {"month", FIELD_MONTH, 1, 12, 12, MONTH_NAMES},
    {"weekday", FIELD_WEEKDAY, 0, 7, 7, WEEKDAY_NAMES},
    {"year", FIELD_YEAR, FIRST_YEAR, LAST_YEAR, LAST_YEAR - FIRST_YEAR + 1},
};

const TimeField QUARTZ_WEEKDAY = {"weekday", FIELD_WEEKDAY, 1, 7, 7, WEEKDAY_NAMES};

static void change_bits(TimeFieldId id, uint64_t kept, uint64_t added, Pattern *pattern)
{
    switch (id) {
    case FIELD_SECOND:
        pattern->times.seconds = (pattern->times.seconds & kept) | added;
        break;
    case FIELD_MINUTE:
        pattern->times.minutes = (pattern->times.minutes & kept) | added;
        break;
    case FIELD_HOUR:
        pattern->times.hours = (pattern->times.hours & kept) | added;
        break;
    case FIELD_DAY:
        pattern->dates.from_start = (pattern->dates.from_start & kept) | added << 1;
        break;
    case FIELD_MONTH:
        pattern->months = (pattern->months & kept) | added << 1;
        break;
    default:
        pattern->weekdays = (pattern->weekdays & kept) | added;
    }
}

void time_field_clear(const TimeField *field, Pattern *pattern)
{
    if (field->id == FIELD_YEAR)
        g_clear_pointer(&pattern->years, g_free);
    else
        change_bits(field->id, 0, 0, pattern);
}

static void add_years(Range range, Pattern *pattern)
{
    if (!pattern->years)
        pattern->years = g_new0(uint64_t, YEAR_WORDS);
    for (int year = range.first; year <= range.last; year += range.step)
        pattern->years[(year - FIRST_YEAR) / 64] |= bit((year - FIRST_YEAR) % 64);
}

void time_field_add(const TimeField *field, Range range, Pattern *pattern)
{
    if (field->id == FIELD_YEAR) {
        add_years(range, pattern);
        return;
    }
    int first = range.first - field->least;
    int last = range.last - field->least + (range.last < range.first ? field->cycle : 0);
    uint64_t added = 0;
    if (range.step == 1 && last < field->cycle)
        added = bits_from(bits_below(last + 1), first);
    else
        for (int index = first; index <= last; index += range.step)
            added |= bit(index < field->cycle ? index : index - field->cycle);
    change_bits(field->id, UINT64_MAX, added, pattern);
}

bool time_field_expected(const TimeField *field, const Scanner *scanner)
{
    char names[16] = "", what[64];
    if (field->names)
        g_snprintf(names, sizeof names, " or %.3s-%.3s", field->names[0],
                   field->names[field->cycle - 1]);
    g_snprintf(what, sizeof what, "%s %s (%d-%d%s)", field->id == FIELD_HOUR ? "an" : "a",
               field->name, field->least, field->most, names);
    return scan_expected(scanner, what);
}
