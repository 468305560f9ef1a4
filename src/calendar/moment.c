#include "calendar/moment.h"

#include "base/duration.h"
#include "calendar/moment_reader.h"

static bool finish(Scanner *scanner, Moment moment, const Zone *zone, MomentDefault day_part,
                   DulyTime *time)
{
    if (!moment.has_offset)
        moment.has_offset = scan_word(scanner, "UTC|GMT");
    if (!scan_check_end(scanner, moment.has_time ? "the time" : "the date"))
        return false;
    if (!moment.has_time && day_part == MOMENT_DAY_END) {
        moment.reading += DAY_S;
        moment.microsecond = -1;
    }
    *time = moment_instant(&moment, zone) * DULY_SECOND + moment.microsecond;
    return true;
}

bool moment_parse(const char *text, const Zone *zone, MomentDefault day_part, DulyTime *time,
                  GError **error)
{
    Scanner scanner = scanner_start(text, NULL, error);
    scanner_trim(&scanner);
    if (scan_done(&scanner))
        return error_set(error, DULY_ERROR_INVALID, "the date is empty; write it like 2027-03-01");
    Moment moment;
    return read_moment(&scanner, &moment) && finish(&scanner, moment, zone, day_part, time);
}

static bool read_distance(Scanner scanner, int direction, DulyTime now, DulyTime *time)
{
    scanner_trim(&scanner);
    g_autofree char *text = g_strndup(scanner.at, scanner.end - scanner.at);
    int64_t distance_us;
    if (!duration_parse(text, &distance_us, scanner.error))
        return false;
    *time = MAX(now + direction * distance_us, 0);
    return true;
}

static bool scan_day_name(Scanner *scanner, int *days_ahead)
{
    static const char *const names[] = {"yesterday", "today", "tomorrow"};
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++) {
        if (scan_word(scanner, names[i])) {
            *days_ahead = i - 1;
            return true;
        }
    }
    return false;
}

static bool cut_ago(Scanner *scanner)
{
    Scanner last = *scanner;
    last.at = scanner->end - MIN(scanner->end - scanner->at, 4);
    if (!scan_text(&last, " ago"))
        return false;
    scanner->end -= 4;
    return true;
}

bool moment_parse_relative(const char *text, const Zone *zone, MomentDefault day_part, DulyTime now,
                           DulyTime *time, GError **error)
{
    Scanner scanner = scanner_start(text, NULL, error);
    scanner_trim(&scanner);
    if (scan_word(&scanner, "now")) {
        *time = now;
        return scan_check_end(&scanner, "\"now\"");
    }
    if (scan_word(&scanner, "in"))
        return read_distance(scanner, 1, now, time);
    if (cut_ago(&scanner))
        return read_distance(scanner, -1, now, time);
    if (scan_done(&scanner) || looks_like_date(&scanner))
        return moment_parse(text, zone, day_part, time, error);

    int days_ahead = 0, time_s = 0;
    if (!scan_day_name(&scanner, &days_ahead) && !looks_like_time(&scanner))
        return scan_expected(&scanner, "a time such as \"2027-03-01 09:00\", \"09:00\", "
                                       "\"yesterday\", \"2h ago\" or \"in 2h\"");
    Moment moment = {.has_time = !scan_done(&scanner)};
    scan_word(&scanner, "at");
    if (moment.has_time && !read_closing_time(&scanner, &time_s))
        return false;
    int64_t today = floor_div(zone_reading(zone, seconds_floor(now)), DAY_S);
    moment.reading = (today + days_ahead) * DAY_S + time_s;
    return finish(&scanner, moment, zone, day_part, time);
}
