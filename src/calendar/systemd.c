/* systemd's calendar events: [weekdays] [[year-]month-day] [hour:minute[:second]] [zone]. */
#include "calendar/form.h"
#include "calendar/time_field.h"

/* Every month has this many days to count back from its end. */
static const TimeField DAY_FROM_END = {"day from the end", FIELD_DAY, 1, 28, 28};

static bool scan_separator(Scanner *scanner)
{
    return scan_spaces(scanner) || scan_done(scanner);
}

/* Weeks run from Monday, 1, to Sunday, 7. */
static bool read_weekday(Scanner *scanner, int *weekday)
{
    Scanner name = *scanner;
    if (!scan_name(&name, WEEKDAY_NAMES, weekday) || g_ascii_isalpha(scan_peek(&name)))
        return scan_expected(scanner, "a weekday (Mon-Sun)");
    *scanner = name;
    *weekday = *weekday ? *weekday : 7;
    return true;
}

static bool read_weekdays(Scanner *scanner, Pattern *pattern)
{
    pattern->weekdays = 0;
    do {
        const char *start = scanner->at;
        Range range = {.step = 1};
        if (!read_weekday(scanner, &range.first))
            return false;
        range.last = range.first;
        if ((scan_text(scanner, "..") || scan_char(scanner, '-')) &&
            !read_weekday(scanner, &range.last))
            return false;
        if (range.last < range.first)
            return scan_fail(scanner, start, "the weekday range %s runs backwards (Mon..Sun)",
                             scan_excerpt(scanner, start).text);
        time_field_add(&TIME_FIELDS[FIELD_WEEKDAY], range, pattern);
    } while (scan_char(scanner, ',') && !scan_done(scanner) && scan_peek(scanner) != ' ');
    return scan_separator(scanner) || scan_expected(scanner, "a space after the weekdays");
}

static bool refuse_fraction(const TimeField *field, Scanner *scanner)
{
    if (field->id != FIELD_SECOND || scan_peek(scanner) != '.' ||
        !g_ascii_isdigit(scan_ahead(scanner, 1)))
        return true;
    const char *start = scanner->at++;
    int fraction = 0;
    scan_number(scanner, &fraction);
    return fraction == 0 || scan_fail(scanner, start, "a schedule takes only whole seconds");
}

static bool read_value(const TimeField *field, Scanner *scanner, int *value)
{
    if (!scan_number(scanner, value))
        return time_field_expected(field, scanner);
    if (field->id == FIELD_YEAR && *value < 100)
        *value += *value < 70 ? 2000 : 1900;
    return refuse_fraction(field, scanner);
}

static bool read_step(const TimeField *field, Scanner *scanner, int *step)
{
    const char *start = scanner->at;
    if (!scan_number(scanner, step))
        return scan_expected(scanner, "a step");
    return refuse_fraction(field, scanner) &&
           (*step > 0 || scan_fail(scanner, start, "%s step 0 is out of range (1-%d)", field->name,
                                   field->most - field->least));
}

/* After the dots of "a..b" or "a..b/n". Only the values that the steps reach need be in range. */
static bool read_range(const TimeField *field, Scanner *scanner, const char *start, Range *range)
{
    const char *last = scanner->at;
    if (!read_value(field, scanner, &range->last))
        return false;
    Scanner after_last = *scanner;
    bool stepped = scan_char(scanner, '/');
    if (stepped && !read_step(field, scanner, &range->step))
        return false;
    if (range->last < range->first + (field->id == FIELD_SECOND && !stepped))
        return scan_fail(scanner, start, "the %s range %s must end after it starts", field->name,
                         scan_excerpt(scanner, start).text);
    range->last -= (range->last - range->first) % range->step;
    return scan_check_range(&after_last, last, field->name, range->last, field->least, field->most);
}

/* After the slash of "a/n", which steps towards the end of the month even when counting back. */
static bool read_repetition(const TimeField *field, Scanner *scanner, const char *start,
                            Range *range)
{
    if (!read_step(field, scanner, &range->step))
        return false;
    if (field == &DAY_FROM_END)
        range->first = (range->first - 1) % range->step + 1;
    else
        range->last = field->most;
    return range->first + range->step <= range->last ||
           scan_fail(scanner, start, "%s %s never repeats within the range (%d-%d)", field->name,
                     scan_excerpt(scanner, start).text, field->least, field->most);
}

static bool read_item(const TimeField *field, Scanner *scanner, Pattern *pattern)
{
    const char *start = scanner->at;
    Range range = {.step = 1};
    if (!read_value(field, scanner, &range.first) ||
        !scan_check_range(scanner, start, field->name, range.first, field->least, field->most))
        return false;
    range.last = range.first;
    if (scan_char(scanner, '/')) {
        if (!read_repetition(field, scanner, start, &range))
            return false;
        pattern->wildcard |= range.first == 0 && field->id != FIELD_SECOND;
    } else if (scan_text(scanner, "..") && !read_range(field, scanner, start, &range)) {
        return false;
    }
    if (field != &DAY_FROM_END)
        time_field_add(field, range, pattern);
    for (int day = range.first; field == &DAY_FROM_END && day <= range.last; day += range.step)
        pattern->dates.from_end |= bit(LAST_DAY_BIT + 1 - day);
    return true;
}

static bool read_component(const TimeField *field, Scanner *scanner, Pattern *pattern)
{
    const char *start = scanner->at;
    if (scan_char(scanner, '*')) {
        if (field->id <= FIELD_HOUR)
            time_field_add(field, (Range){field->least, field->most, 1}, pattern);
        pattern->wildcard |= field->id == FIELD_HOUR || field->id == FIELD_MINUTE;
        return !scan_char(scanner, '/') ||
               scan_fail(scanner, start, "systemd writes a step in the %s as %d/n, not */n",
                         field->name, field->least);
    }
    time_field_clear(field, pattern);
    do {
        if (!read_item(field, scanner, pattern))
            return false;
    } while (scan_char(scanner, ','));
    return true;
}

/* How many of `separators` the next word has. */
static int count_separators(Scanner scanner, const char *separators)
{
    int count = 0;
    for (; !scan_done(&scanner) && !g_ascii_isspace(*scanner.at); scanner.at++)
        for (const char *separator = separators; *separator; separator++)
            count += *scanner.at == *separator;
    return count;
}

static bool read_date(Scanner *scanner, Pattern *pattern)
{
    if (count_separators(*scanner, "-~") > 1) {
        if (!read_component(&TIME_FIELDS[FIELD_YEAR], scanner, pattern))
            return false;
        if (!scan_char(scanner, '-'))
            return scan_expected(scanner, "\"-\" and the month");
    }
    if (!read_component(&TIME_FIELDS[FIELD_MONTH], scanner, pattern))
        return false;
    bool from_end = scan_char(scanner, '~');
    if (!from_end && !scan_char(scanner, '-'))
        return scan_expected(scanner, "\"-\" and the day");
    return read_component(from_end ? &DAY_FROM_END : &TIME_FIELDS[FIELD_DAY], scanner, pattern) &&
           (scan_separator(scanner) || scan_expected(scanner, "a space after the date"));
}

static bool read_time(Scanner *scanner, Pattern *pattern)
{
    if (!read_component(&TIME_FIELDS[FIELD_HOUR], scanner, pattern))
        return false;
    if (!scan_char(scanner, ':'))
        return scan_expected(scanner, "\":\" and the minute");
    return read_component(&TIME_FIELDS[FIELD_MINUTE], scanner, pattern) &&
           (!scan_char(scanner, ':') ||
            read_component(&TIME_FIELDS[FIELD_SECOND], scanner, pattern));
}

/* After the "@" of a Unix time. */
static bool read_timestamp(Scanner *scanner, Zones *zones, Schedule *schedule)
{
    char *end = NULL;
    guint64 time_s = g_ascii_strtoull(scanner->at, &end, 10);
    if (!g_ascii_isdigit(scan_peek(scanner)) || time_s >= HORIZON_S)
        return scan_expected(scanner, "a Unix time before the year 2200");
    scanner->at = end;
    Date date = date_from_day((int64_t)time_s / DAY_S);
    Pattern *pattern = &schedule->pattern;
    time_field_add(&TIME_FIELDS[FIELD_YEAR], (Range){date.year, date.year, 1}, pattern);
    pattern->months = bit(date.month);
    pattern->dates.from_start = bit(date.day);
    day_times_add(&pattern->times, (int)(time_s % DAY_S));
    Scanner utc = scanner_start("UTC", NULL, NULL);
    return (!looks_like_zone(scanner) || zone_name_read(scanner, zones, schedule)) &&
           scan_check_end(scanner, "the Unix time") && zone_name_read(&utc, zones, schedule);
}

static bool read_ending(Scanner *scanner, Zones *zones, Schedule *schedule)
{
    if (scan_peek(scanner) == ' ' && scan_ahead(scanner, 1) != ' ' && looks_like_zone(scanner))
        return zone_name_read(scanner, zones, schedule) && scan_check_end(scanner, "the zone");
    if (looks_like_zone(scanner) && scan_peek(scanner) == ' ')
        return scan_fail(scanner, scanner->at, "systemd takes just one space before the zone");
    return scan_check_end(scanner, "the calendar event");
}

static const char *scan_shorthand(Scanner *scanner)
{
    static const struct {
        const char *names, *meaning;
    } shorthands[] = {
        {"minutely", "*:*"},
        {"hourly", "*:0"},
        {"daily", "0:0"},
        {"weekly", "Mon"},
        {"monthly", "*-1"},
        {"quarterly", "1/3-1"},
        {"semiannually|semi-annually|biannually|bi-annually", "1,7-1"},
        {"yearly|annually|anually", "1-1"},
    };
    for (size_t i = 0; g_ascii_isalpha(scan_peek(scanner)) && i < G_N_ELEMENTS(shorthands); i++)
        if (scan_word(scanner, shorthands[i].names))
            return shorthands[i].meaning;
    return NULL;
}

bool systemd_read(Scanner *scanner, Zones *zones, Schedule *schedule)
{
    const char *shorthand = scan_shorthand(scanner);
    if (shorthand) {
        Scanner meaning = scanner_start(shorthand, NULL, NULL);
        return systemd_read(&meaning, zones, schedule) && read_ending(scanner, zones, schedule);
    }
    Pattern *pattern = &schedule->pattern;
    if (g_ascii_isalpha(scan_peek(scanner)) && !read_weekdays(scanner, pattern))
        return false;
    if (scan_char(scanner, '@'))
        return read_timestamp(scanner, zones, schedule);
    if (!looks_like_zone(scanner) && count_separators(*scanner, "-~") > 0 &&
        count_separators(*scanner, ":") == 0 && !read_date(scanner, pattern))
        return false;
    if (looks_like_zone(scanner))
        return zone_name_read(scanner, zones, schedule) && scan_check_end(scanner, "the zone");
    return scan_done(scanner) ||
           (read_time(scanner, pattern) && read_ending(scanner, zones, schedule));
}
