/* The clauses that name times: "at 9am", "at :15", "between 22:00 and 06:00", "from 2027-03-01". */
#include "calendar/phrase.h"

#define UNTIL_WORDS "-|–|..|to|until|till|through"

static bool at_number(const Scanner *scanner)
{
    Scanner ahead = *scanner;
    scan_word(&ahead, ":");
    scan_spaces(&ahead);
    return g_ascii_isdigit(scan_peek(&ahead));
}

static Reading read_minutes(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    phrase->pattern->times.minutes = 0;
    scan_word(scanner, "minute|minutes");
    do {
        scan_word(scanner, ":");
        scan_spaces(scanner);
        const char *start = scanner->at;
        int minute = 0;
        if (!(scan_number(scanner, &minute) || scan_expected(scanner, "a minute (0-59)")) ||
            !scan_check_range(scanner, start, "minute", minute, 0, 59))
            return READING_FAILED;
        phrase->pattern->times.minutes |= bit(minute);
    } while (phrase_list_continues(scanner, at_number));
    scan_word(scanner, "minutes|minute");
    scan_word(scanner, "past the hour|past");
    return phrase_add(phrase, CLAUSE_MINUTES);
}

static Reading read_hours(Phrase *phrase, const char *joining_words)
{
    Scanner *scanner = phrase->scanner;
    Interval *interval = &phrase->interval;
    bool bare = !looks_like_time(scanner);
    if (!read_time_of_day(scanner, &interval->opens_s) ||
        !(scan_word(scanner, joining_words) || scan_expected(scanner, "\"and\" and the end")))
        return READING_FAILED;
    bare &= !looks_like_time(scanner);
    if (!read_closing_time(scanner, &interval->closes_s))
        return READING_FAILED;
    const char *fault = NULL;
    if (interval->closes_s == interval->opens_s)
        fault = "the window ends when it starts; the whole day is 00:00 to 24:00";
    else if (bare && interval->closes_s < interval->opens_s && interval->opens_s <= 12 * HOUR_S)
        fault = "these hours are ambiguous; add am and pm, or write them like 09:00 and 17:00";
    if (fault) {
        scan_fail(scanner, phrase->clause_start, "%s", fault);
        return READING_FAILED;
    }
    interval->closes_s += interval->closes_s < interval->opens_s ? DAY_S : 0;
    interval->closes_s = MIN(interval->closes_s, interval->opens_s + DAY_S - 1);
    return phrase_add(phrase, CLAUSE_WINDOW);
}

static bool at_hours(Scanner scanner)
{
    scanner.error = NULL;
    scanner.culprit = NULL;
    int time_s;
    return read_time_of_day(&scanner, &time_s) && scan_word(&scanner, UNTIL_WORDS);
}

static bool at_further_time(const Scanner *scanner)
{
    Scanner ahead = *scanner;
    if (scan_word(&ahead, "at") || looks_like_time(&ahead))
        return true;
    int hour;
    scan_spaces(&ahead);
    return scan_number(&ahead, &hour) && !g_ascii_isalpha(scan_peek(&ahead));
}

static Reading read_time_list(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    do {
        int time_s;
        scan_word(scanner, "at");
        if (!read_time_of_day(scanner, &time_s))
            return READING_FAILED;
        day_times_add(&phrase->pattern->times, time_s);
    } while (phrase_list_continues(scanner, at_further_time));
    return phrase_add(phrase, CLAUSE_TIMES);
}

Reading phrase_read_times(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    if (looks_like_date(scanner))
        return read_moment(scanner, &phrase->moment) ? phrase_add(phrase, CLAUSE_MOMENT)
                                                     : READING_FAILED;
    if (looks_like_time(scanner))
        return at_hours(*scanner) ? read_hours(phrase, UNTIL_WORDS) : read_time_list(phrase);
    if (!phrase_led_by(phrase, "at") || phrase_led_by(phrase, "the"))
        return READING_ABSENT;
    Scanner ahead = *scanner;
    bool hourly = phrase_has(phrase, CLAUSE_PERIOD) && phrase->interval.unit == UNIT_SECOND;
    if (hourly || scan_word(&ahead, ":|minute|minutes"))
        return read_minutes(phrase);
    return read_time_list(phrase);
}

Reading phrase_read_window(Phrase *phrase)
{
    return scan_word(phrase->scanner, "between") ? read_hours(phrase, "and|" UNTIL_WORDS)
                                                 : READING_ABSENT;
}

Reading phrase_read_start(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    if (!scan_word(scanner, "from|starting|beginning|since"))
        return READING_ABSENT;
    scan_word(scanner, "at|on|from");
    if (!looks_like_date(scanner) && at_hours(*scanner))
        return read_hours(phrase, UNTIL_WORDS);
    if (looks_like_date(scanner) || !looks_like_time(scanner))
        return read_moment(scanner, &phrase->moment) ? phrase_add(phrase, CLAUSE_FROM)
                                                     : READING_FAILED;
    /* A time alone opens a window that lasts until that time comes round again. */
    if (!read_time_of_day(scanner, &phrase->interval.opens_s))
        return READING_FAILED;
    phrase->interval.closes_s = phrase->interval.opens_s + DAY_S - 1;
    return phrase_add(phrase, CLAUSE_WINDOW);
}
