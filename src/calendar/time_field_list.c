/* One field of a cron or Quartz expression: a list of values, ranges, steps and special days. */
#include "calendar/time_field.h"

typedef struct {
    const TimeField *field;
    bool quartz;
    Scanner *scanner;
    Pattern *pattern;
    ListStyle *style;
} List;

static bool read_value(const List *list, int *value)
{
    const TimeField *field = list->field;
    Scanner *scanner = list->scanner;
    const char *start = scanner->at;
    if (scan_number(scanner, value)) {
        if (list->style->numbered_value < 0)
            list->style->numbered_value = *value;
        return scan_check_range(scanner, start, field->name, *value, field->least, field->most);
    }
    if (!field->names || !scan_name(scanner, field->names, value))
        return time_field_expected(field, scanner);
    *value += field->least;
    if (!g_ascii_isalpha(scan_peek(scanner)) || g_ascii_toupper(scan_peek(scanner)) == 'L')
        return true;
    scanner->at = start;
    return time_field_expected(field, scanner);
}

static bool read_bounded(const List *list, const char *noun, int least, int most, int *value)
{
    Scanner *scanner = list->scanner;
    const char *start = scanner->at;
    bool found = scan_number(scanner, value);
    if (found && *value >= least && *value <= most)
        return true;
    g_autofree char *name =
        g_strdup_printf("%s%s %s", found ? "" : "the ", list->field->name, noun);
    if (!found)
        return scan_expected(scanner, name);
    return scan_check_range(scanner, start, name, *value, least, MIN(most, list->field->most));
}

static bool read_step(const List *list, bool open_ended, Range *range)
{
    int most = list->quartz && open_ended ? list->field->most : SCAN_LARGEST_NUMBER;
    if (scan_char(list->scanner, '/') && !read_bounded(list, "step", 1, most, &range->step))
        return false;
    time_field_add(list->field, *range, list->pattern);
    return true;
}

/* After the L of "L", "L-3", "LW" or "L-3W". */
static bool read_last_day(const List *list)
{
    int earlier = 0;
    if (scan_char(list->scanner, '-') && !read_bounded(list, "offset", 0, 30, &earlier))
        return false;
    Pattern *pattern = list->pattern;
    MonthDays *days = scan_char(list->scanner, 'W') ? &pattern->workdays_near : &pattern->dates;
    days->from_end |= bit(LAST_DAY_BIT - earlier);
    return true;
}

/* At the suffix of "5L" or "5#2". */
static bool read_nth_weekday(const List *list, int value)
{
    int number = LAST_WEEK + 1;
    if (!scan_char(list->scanner, 'L') &&
        !(scan_char(list->scanner, '#') && read_bounded(list, "occurrence", 1, 5, &number)))
        return false;
    list->pattern->nth_weekdays |= nth_weekday_bit(number - 1, (value - list->field->least) % 7);
    return true;
}

static bool read_range_end(const List *list, const char *start, Range *range)
{
    Scanner *scanner = list->scanner;
    const char *last = scanner->at;
    if (!read_value(list, &range->last))
        return false;
    if (list->quartz && g_ascii_isdigit(*start) != g_ascii_isdigit(*last))
        return scan_fail(scanner, start, "a Quartz %s range takes two names or two numbers",
                         list->field->name);
    if (list->field->id == FIELD_YEAR && range->last < range->first)
        return scan_fail(scanner, start, "the year range %s runs backwards",
                         scan_excerpt(scanner, start).text);
    return read_step(list, false, range);
}

static bool read_from_value(const List *list)
{
    Scanner *scanner = list->scanner;
    const char *start = scanner->at;
    int value = 0;
    if (!read_value(list, &value))
        return false;
    char next = scan_peek(scanner);
    if (list->field->id == FIELD_WEEKDAY && (next == '#' || next == 'L' || next == 'l'))
        return read_nth_weekday(list, value);
    if (list->field->id == FIELD_DAY && scan_char(scanner, 'W')) {
        list->pattern->workdays_near.from_start |= bit(value);
        return true;
    }
    Range range = {value, next == '/' ? list->field->most : value, 1};
    if (scan_char(scanner, '-'))
        return read_range_end(list, start, &range);
    list->style->wildcard |= list->quartz && value == 0 && next == '/';
    return read_step(list, true, &range);
}

static bool read_item(const List *list)
{
    const TimeField *field = list->field;
    Scanner *scanner = list->scanner;
    if (scan_char(scanner, '*') || (list->quartz && scan_peek(scanner) == '/')) {
        list->style->wildcard |= list->quartz;
        return read_step(list, true, &(Range){field->least, field->most, 1});
    }
    if (field->id == FIELD_DAY && scan_char(scanner, 'L'))
        return read_last_day(list);
    if (field == &QUARTZ_WEEKDAY && scan_char(scanner, 'L')) {
        time_field_add(field, (Range){field->most, field->most, 1}, list->pattern);
        return true;
    }
    return read_from_value(list);
}

static bool check_quartz_weekdays(Scanner *scanner)
{
    const char *start = scanner->at;
    int lasts = 0, nths = 0, commas = 0;
    for (const char *next = start; next < scanner->end; next++) {
        lasts += *next == 'L' || *next == 'l';
        nths += *next == '#';
        commas += *next == ',';
    }
    if (commas > 0 && lasts > 0)
        return scan_fail(scanner, start, "Quartz takes no list of weekdays with an L in it");
    return nths < 2 || scan_fail(scanner, start, "Quartz takes only one # in the weekday field");
}

bool time_field_read_list(const TimeField *field, Dialect dialect, Scanner *scanner,
                          Pattern *pattern, ListStyle *style)
{
    List list = {field, dialect == DIALECT_QUARTZ, scanner, pattern, style};
    *style = (ListStyle){!list.quartz && scan_peek(scanner) == '*', -1};
    if (field == &QUARTZ_WEEKDAY && !check_quartz_weekdays(scanner))
        return false;
    time_field_clear(field, pattern);
    do {
        if (!read_item(&list))
            return false;
    } while (scan_char(scanner, ','));
    return scan_done(scanner) ||
           scan_fail(scanner, scanner->at, "unexpected \"%s\" in the %s field",
                     scan_excerpt(scanner, scanner->at).text, field->name);
}
