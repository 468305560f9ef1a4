#include "calendar/moment_reader.h"

#define MERIDIEM_AM "am|a.m.|a.m"
#define MERIDIEM_PM "pm|p.m.|p.m"
#define NAMED_TIMES "noon|midday|midnight"

static ptrdiff_t count_digits(const Scanner *scanner, ptrdiff_t from)
{
    ptrdiff_t count = 0;
    while (g_ascii_isdigit(scan_ahead(scanner, from + count)))
        count++;
    return count;
}

bool looks_like_date(const Scanner *scanner)
{
    Scanner ahead = *scanner;
    scan_spaces(&ahead);
    ptrdiff_t first = count_digits(&ahead, 0);
    char separator = scan_ahead(&ahead, first);
    if (first == 0 || (separator != '-' && separator != '.' && separator != '/'))
        return first == 8;
    ptrdiff_t second = count_digits(&ahead, first + 1);
    return second > 0 && scan_ahead(&ahead, first + 1 + second) == separator;
}

bool looks_like_time(const Scanner *scanner)
{
    Scanner ahead = *scanner;
    int number;
    scan_spaces(&ahead);
    if (!scan_number(&ahead, &number))
        return scan_word(&ahead, NAMED_TIMES);
    if (scan_char(&ahead, '.'))
        scan_number(&ahead, &number);
    return scan_char(&ahead, ':') || scan_word(&ahead, MERIDIEM_AM "|" MERIDIEM_PM "|o'clock");
}

/* Exactly `width` digits, or any number of them if `width` is 0. */
static bool read_part(Scanner *scanner, int width, const char *name, int least, int most,
                      int *value)
{
    const char *start = scanner->at;
    if (count_digits(scanner, 0) < MAX(width, 1)) {
        g_autofree char *what =
            g_strdup_printf("the %s%s", name, width == 2 ? " in two digits" : "");
        return scan_expected(scanner, what);
    }
    Scanner digits = *scanner;
    if (width > 0)
        digits.end = start + width;
    scan_number(&digits, value);
    scanner->at = digits.at;
    return scan_check_range(scanner, start, name, *value, least, most);
}

static bool scan_minute_separator(Scanner *scanner)
{
    return scan_char(scanner, ':') || (count_digits(scanner, 1) > 0 && scan_char(scanner, '.'));
}

static bool read_clock(Scanner *scanner, int *time_s)
{
    int hour = 0, minute = 0, second = 0;
    const char *start = scanner->at;
    if (!scan_number(scanner, &hour))
        return scan_expected(scanner, "a time of day such as 09:30");
    Scanner after_hour = *scanner;
    if (scan_minute_separator(scanner) &&
        (!read_part(scanner, count_digits(scanner, 0) > 2 ? 0 : 2, "minute", 0, 59, &minute) ||
         (scan_char(scanner, ':') && !read_part(scanner, 0, "second", 0, 59, &second))))
        return false;
    bool afternoon = scan_word(scanner, MERIDIEM_PM);
    bool twelve_hours = afternoon || scan_word(scanner, MERIDIEM_AM);
    if (!scan_check_range(&after_hour, start, twelve_hours ? "am/pm hour" : "hour", hour,
                          twelve_hours, twelve_hours ? 12 : 23))
        return false;
    if (twelve_hours)
        hour = hour % 12 + (afternoon ? 12 : 0);
    scan_word(scanner, "o'clock");
    *time_s = hour * HOUR_S + minute * MINUTE_S + second;
    return true;
}

bool read_time_of_day(Scanner *scanner, int *time_s)
{
    scan_spaces(scanner);
    Scanner named = *scanner;
    scan_word(&named, "12:00|12");
    bool midnight = scan_word(&named, "midnight");
    if (!midnight && !scan_word(&named, NAMED_TIMES))
        return read_clock(scanner, time_s);
    *scanner = named;
    *time_s = midnight ? 0 : 12 * HOUR_S;
    return true;
}

bool read_closing_time(Scanner *scanner, int *time_s)
{
    Scanner ahead = *scanner;
    if (!scan_word(&ahead, "24:00:00|24:00|24") || scan_peek(&ahead) == ':' ||
        g_ascii_isdigit(scan_peek(&ahead)))
        return read_time_of_day(scanner, time_s);
    *scanner = ahead;
    *time_s = DAY_S;
    return true;
}

static bool read_year(Scanner *scanner, int width, Date *date)
{
    return read_part(scanner, width, "year", FIRST_YEAR, LAST_YEAR, &date->year);
}

static bool read_month(Scanner *scanner, int width, Date *date)
{
    return read_part(scanner, width, "month", 1, 12, &date->month);
}

static bool read_day(Scanner *scanner, int width, Date *date)
{
    return read_part(scanner, width, "day", 1, 31, &date->day);
}

static bool read_date_parts(Scanner *scanner, Date *date)
{
    if (!looks_like_date(scanner))
        return scan_expected(scanner, "a date such as 2027-03-01 or 01.03.2027");
    switch (scan_ahead(scanner, count_digits(scanner, 0))) {
    case '/':
        return scan_fail(scanner, scanner->at,
                         "a date with slashes is ambiguous; write yyyy-mm-dd or dd.mm.yyyy");
    case '-':
        return read_year(scanner, 0, date) && scan_char(scanner, '-') &&
               read_month(scanner, 0, date) && scan_char(scanner, '-') &&
               read_day(scanner, 0, date);
    case '.':
        return read_day(scanner, 0, date) && scan_char(scanner, '.') &&
               read_month(scanner, 0, date) && scan_char(scanner, '.') &&
               read_year(scanner, 0, date);
    default:
        return read_year(scanner, 4, date) && read_month(scanner, 2, date) &&
               read_day(scanner, 2, date);
    }
}

static bool read_date(Scanner *scanner, int64_t *day)
{
    const char *start = scanner->at;
    Date date = {0};
    if (!read_date_parts(scanner, &date))
        return false;
    int length = month_length(date.year, date.month);
    if (date.day > length)
        return scan_fail(scanner, start, "day %d is out of range (1-%d) in %s %d", date.day, length,
                         MONTH_NAMES[date.month - 1], date.year);
    *day = day_from_date(date);
    return true;
}

/* ISO 8601's "0930" or "093015". */
static bool read_compact_time(Scanner *scanner, int *time_s)
{
    int hour = 0, minute = 0, second = 0;
    if (!read_part(scanner, 2, "hour", 0, 23, &hour) ||
        !read_part(scanner, 2, "minute", 0, 59, &minute) ||
        (count_digits(scanner, 0) > 0 && !read_part(scanner, 2, "second", 0, 59, &second)))
        return false;
    *time_s = hour * HOUR_S + minute * MINUTE_S + second;
    return true;
}

static void scan_fraction(Scanner *scanner, int *microsecond)
{
    if (count_digits(scanner, 1) == 0 || !scan_char(scanner, '.'))
        return;
    for (int worth = DULY_SECOND / 10; g_ascii_isdigit(scan_peek(scanner)); worth /= 10)
        *microsecond += worth * (*scanner->at++ - '0');
}

static bool read_offset(Scanner *scanner, Moment *moment)
{
    moment->has_offset = scan_word(scanner, "Z");
    Scanner ahead = *scanner;
    scan_spaces(&ahead);
    bool west = scan_char(&ahead, '-');
    if (moment->has_offset || !(west || scan_char(&ahead, '+')) || count_digits(&ahead, 0) == 0)
        return true;
    *scanner = ahead;
    int hours = 0, minutes = 0;
    if (!read_part(scanner, 2, "offset's hour", 0, 23, &hours) ||
        ((scan_char(scanner, ':') || count_digits(scanner, 0) > 0) &&
         !read_part(scanner, 2, "offset's minute", 0, 59, &minutes)))
        return false;
    moment->has_offset = true;
    moment->offset_s = (west ? -1 : 1) * (hours * HOUR_S + minutes * MINUTE_S);
    return true;
}

static bool scan_time_separator(Scanner *scanner)
{
    if (count_digits(scanner, 1) > 0 && scan_char(scanner, 'T'))
        return true;
    Scanner ahead = *scanner;
    scan_char(&ahead, ',');
    if (!scan_word(&ahead, "at") && !looks_like_time(&ahead))
        return false;
    *scanner = ahead;
    return true;
}

bool read_moment(Scanner *scanner, Moment *moment)
{
    *moment = (Moment){0};
    scan_spaces(scanner);
    int64_t day = 0;
    if (!read_date(scanner, &day))
        return false;
    moment->reading = day * DAY_S;
    moment->has_time = scan_time_separator(scanner);
    if (!moment->has_time)
        return true;
    int time_s = 0;
    if (!(count_digits(scanner, 0) >= 4 ? read_compact_time : read_closing_time)(scanner, &time_s))
        return false;
    moment->reading += time_s;
    scan_fraction(scanner, &moment->microsecond);
    return read_offset(scanner, moment);
}

int64_t moment_instant(const Moment *moment, const Zone *zone)
{
    return moment->has_offset ? moment->reading - moment->offset_s
                              : zone_instant(zone, moment->reading);
}
