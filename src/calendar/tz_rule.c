/* The POSIX TZ rule that says how a zone goes on after the last transition that its file lists. */
#include "calendar/scanner.h"
#include "calendar/tzif.h"

#include <string.h>

#define LATEST_CHANGE_S (168 * HOUR_S)

/* When in the year a change happens: "M3.5.0/2", "J60" (29 February is not counted) or "59". */
typedef struct {
    char form;
    int month, week, day;
    int time_s;
} Change;

static bool read_abbreviation(Scanner *scanner, Era *era)
{
    bool quoted = scan_char(scanner, '<');
    const char *start = scanner->at;
    while (g_ascii_isalpha(scan_peek(scanner)) ||
           (quoted && g_ascii_isgraph(scan_peek(scanner)) && scan_peek(scanner) != '>'))
        scanner->at++;
    size_t length = scanner->at - start;
    memcpy(era->abbreviation, start, MIN(length, sizeof era->abbreviation - 1));
    return length > 0 && (!quoted || scan_char(scanner, '>'));
}

static bool read_between(Scanner *scanner, int least, int most, int *value)
{
    return scan_number(scanner, value) && *value >= least && *value <= most;
}

static bool read_signed_time(Scanner *scanner, int most_s, int *time_s)
{
    bool negative = !scan_char(scanner, '+') && scan_char(scanner, '-');
    int hours, minutes = 0, seconds = 0;
    if (!read_between(scanner, 0, most_s / HOUR_S - 1, &hours) ||
        (scan_char(scanner, ':') && !read_between(scanner, 0, 59, &minutes)) ||
        (scan_char(scanner, ':') && !read_between(scanner, 0, 59, &seconds)))
        return false;
    *time_s = (negative ? -1 : 1) * (hours * HOUR_S + minutes * MINUTE_S + seconds);
    return true;
}

/* POSIX counts offsets westwards. */
static bool read_offset(Scanner *scanner, Era *era)
{
    int west_s;
    if (!read_signed_time(scanner, ZONE_MAX_OFFSET_S - HOUR_S, &west_s))
        return false;
    era->offset_s = -west_s;
    return true;
}

static bool read_change_day(Scanner *scanner, Change *change)
{
    change->form = scan_peek(scanner);
    if (!scan_char(scanner, 'M'))
        return read_between(scanner, scan_char(scanner, 'J'), 365, &change->day);
    return read_between(scanner, 1, 12, &change->month) && scan_char(scanner, '.') &&
           read_between(scanner, 1, 5, &change->week) && scan_char(scanner, '.') &&
           read_between(scanner, 0, 6, &change->day);
}

static bool read_change(Scanner *scanner, Change *change)
{
    change->time_s = 2 * HOUR_S;
    return scan_char(scanner, ',') && read_change_day(scanner, change) &&
           (!scan_char(scanner, '/') ||
            read_signed_time(scanner, LATEST_CHANGE_S, &change->time_s));
}

static int64_t change_day(const Change *change, int year)
{
    if (change->form == 'M') {
        int64_t first = day_from_date((Date){year, change->month, 1});
        int64_t later = floor_mod(change->day - day_weekday(first), 7) + 7 * (change->week - 1);
        return first + (later < month_length(year, change->month) ? later : later - 7);
    }
    int64_t day = day_from_date((Date){year, 1, 1}) + change->day;
    if (change->form == 'J')
        day -= change->day < 60 || month_length(year, 2) == 28;
    return day;
}

/* Summer time all year is written as an end that coincides with the next start. */
static void append_era(GArray *eras, int64_t listed_until_s, const Era *era)
{
    Era *last = &g_array_index(eras, Era, eras->len - 1);
    if (era->start_s > last->start_s)
        g_array_append_vals(eras, era, 1);
    else if (era->start_s == last->start_s && era->start_s > listed_until_s)
        *last = *era;
}

static void append_years(GArray *eras, Era standard, Era summer, const Change changes[2])
{
    int64_t listed_until_s = g_array_index(eras, Era, eras->len - 1).start_s;
    int first_year = date_from_day(CLAMP(listed_until_s, 0, HORIZON_S) / DAY_S).year - 1;
    for (int year = first_year; year <= LAST_YEAR + 1; year++) {
        summer.start_s =
            change_day(&changes[0], year) * DAY_S + changes[0].time_s - standard.offset_s;
        standard.start_s =
            change_day(&changes[1], year) * DAY_S + changes[1].time_s - summer.offset_s;
        bool summer_first = summer.start_s < standard.start_s;
        append_era(eras, listed_until_s, summer_first ? &summer : &standard);
        append_era(eras, listed_until_s, summer_first ? &standard : &summer);
    }
}

bool tz_rule_extend(const char *rule, GArray *eras)
{
    Scanner scanner = scanner_start(rule, NULL, NULL);
    Era standard = {0}, summer = {0};
    if (!read_abbreviation(&scanner, &standard) || !read_offset(&scanner, &standard))
        return false;
    if (scan_done(&scanner))
        return true;
    summer.offset_s = standard.offset_s + HOUR_S;
    Change changes[2] = {{0}};
    if (!read_abbreviation(&scanner, &summer) ||
        (scan_peek(&scanner) != ',' && !read_offset(&scanner, &summer)) ||
        !read_change(&scanner, &changes[0]) || !read_change(&scanner, &changes[1]) ||
        !scan_done(&scanner))
        return false;
    append_years(eras, standard, summer, changes);
    return true;
}
