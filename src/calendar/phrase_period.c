/* The clause that says how often: "daily", "every hour", "every 90s", "every other week". */
#include "calendar/phrase.h"

#include "base/duration.h"

#define MOST_MONTHS 1200

typedef struct {
    const char *nouns, *adverbs, *after_number;
    PeriodUnit unit;
    int period;
} NamedPeriod;

/* Shorter units after a number are duration_parse's to read. */
static const NamedPeriod NAMED_PERIODS[] = {
    {"second|sec", NULL, NULL, UNIT_SECOND, 1},
    {"minute|min", "minutely", NULL, UNIT_SECOND, MINUTE_S},
    {"hour", "hourly", NULL, UNIT_SECOND, HOUR_S},
    {"day|night", "daily|everyday|nightly", NULL, UNIT_DAY, 1},
    {"week", "weekly", "w|week|weeks", UNIT_WEEK, 1},
    {"month", "monthly", "mo|month|months", UNIT_MONTH, 1},
    {"quarter", "quarterly", "quarter|quarters", UNIT_MONTH, 3},
    {"year", "yearly|annually", "y|yr|yrs|year|years", UNIT_MONTH, 12},
};

static const NamedPeriod *const NAMED_PERIODS_END = NAMED_PERIODS + G_N_ELEMENTS(NAMED_PERIODS);

static Reading set_period(Phrase *phrase, PeriodUnit unit, int64_t period)
{
    phrase->interval.unit = unit;
    phrase->interval.period = period;
    return phrase_add(phrase, CLAUSE_PERIOD);
}

static Reading refuse_period(const Scanner *scanner, const char *start)
{
    scan_fail(scanner, start, "the period %s is out of range (whole seconds, from 1s to 100 years)",
              scan_excerpt(scanner, start).text);
    return READING_FAILED;
}

/* One number with its unit, if it has one. `in_days` is cleared by a unit shorter than a day. */
static bool scan_term(Scanner *scanner, bool *in_days)
{
    Scanner ahead = *scanner;
    int number;
    scan_spaces(&ahead);
    if (looks_like_time(&ahead) || looks_like_date(&ahead) || !scan_number(&ahead, &number) ||
        scan_word(&ahead, "st|nd|rd|th"))
        return false;
    if (scan_char(&ahead, '.'))
        scan_number(&ahead, &number);
    *scanner = ahead;
    scan_spaces(&ahead);
    char initial = g_ascii_tolower(scan_peek(&ahead));
    *in_days &= initial == 'd' || initial == 'w';
    for (; g_ascii_isalpha(scan_peek(&ahead)); *scanner = ahead)
        ahead.at++;
    return true;
}

static Reading read_duration(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    const char *start = scanner->at;
    bool in_days = true;
    while (scan_term(scanner, &in_days))
        continue;
    if (scanner->at == start)
        return READING_ABSENT;
    g_autofree char *text = g_strndup(start, scanner->at - start);
    g_autoptr(GError) cause = NULL;
    int64_t period_us;
    if (!duration_parse(text, &period_us, &cause)) {
        scan_fail(scanner, start, "%s", cause->message);
        return READING_FAILED;
    }
    if (period_us == 0 || period_us % DULY_SECOND != 0)
        return refuse_period(scanner, start);
    phrase->counted = true;
    if (in_days && period_us % DULY_DAY == 0)
        return set_period(phrase, UNIT_DAY, period_us / DULY_DAY);
    return set_period(phrase, UNIT_SECOND, period_us / DULY_SECOND);
}

static Reading read_counted(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    Scanner after_number = *scanner;
    int count;
    if (!scan_number(&after_number, &count))
        return READING_ABSENT;
    for (const NamedPeriod *named = NAMED_PERIODS; named < NAMED_PERIODS_END; named++) {
        Scanner ahead = after_number;
        bool in_days = true;
        if (!named->after_number || !scan_word(&ahead, named->after_number) ||
            (named->unit == UNIT_WEEK && scan_term(&ahead, &in_days)))
            continue;
        const char *start = scanner->at;
        *scanner = ahead;
        int64_t period = (int64_t)count * named->period;
        int64_t most = named->unit == UNIT_WEEK ? DURATION_MAX_US / DULY_DAY / 7 : MOST_MONTHS;
        phrase->counted = true;
        return period > 0 && period <= most ? set_period(phrase, named->unit, period)
                                            : refuse_period(scanner, start);
    }
    return read_duration(phrase);
}

static const NamedPeriod *scan_named(Scanner *scanner, bool as_adverb)
{
    for (const NamedPeriod *named = NAMED_PERIODS; named < NAMED_PERIODS_END; named++) {
        const char *words = as_adverb ? named->adverbs : named->nouns;
        if (words && scan_word(scanner, words))
            return named;
    }
    return NULL;
}

/* "second" is a place in the month when a weekday or "day" comes next. */
static bool at_second_of_month(Scanner scanner)
{
    int weekday;
    if (!scan_word(&scanner, "second"))
        return false;
    scan_spaces(&scanner);
    return scan_name(&scanner, WEEKDAY_NAMES, &weekday) || scan_word(&scanner, "day|and|,");
}

static Reading read_after_other(Phrase *phrase)
{
    phrase->counted = true;
    const NamedPeriod *named = scan_named(phrase->scanner, false);
    if (named)
        return set_period(phrase, named->unit, 2 * named->period);
    Scanner ahead = *phrase->scanner;
    int weekday;
    scan_spaces(&ahead);
    if (scan_name(&ahead, WEEKDAY_NAMES, &weekday))
        return set_period(phrase, UNIT_WEEK, 2);
    scan_expected(phrase->scanner, "a unit or a weekday");
    return READING_FAILED;
}

static Reading read_after_every(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    if (scan_word(scanner, "other"))
        return read_after_other(phrase);
    const NamedPeriod *named = at_second_of_month(*scanner) ? NULL : scan_named(scanner, false);
    if (named)
        return set_period(phrase, named->unit, named->period);
    scan_spaces(scanner);
    static Reading (*const readers[])(Phrase *) = {phrase_read_weekdays, phrase_read_dates,
                                                   phrase_read_months, read_counted};
    Reading reading = READING_ABSENT;
    for (size_t i = 0; reading == READING_ABSENT && i < G_N_ELEMENTS(readers); i++)
        reading = readers[i](phrase);
    if (reading != READING_ABSENT)
        return reading;
    scan_expected(scanner, "a period or a day, such as 15m, hour or monday");
    return READING_FAILED;
}

Reading phrase_read_period(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    Scanner ahead = *scanner;
    scan_word(&ahead, "every|each");
    if (scan_word(&ahead, "month") && phrase_led_by(phrase, "of|in")) {
        *scanner = ahead;
        return phrase_add(phrase, CLAUSE_MONTHLY);
    }
    if (scan_word(scanner, "every|each|once a|once an|once per|once every")) {
        phrase->recurs = true;
        return read_after_every(phrase);
    }
    const NamedPeriod *named = scan_named(scanner, true);
    if (named) {
        phrase->recurs = true;
        return set_period(phrase, named->unit, named->period);
    }
    /* Only "10m after each run" begins with a bare duration. */
    bool in_days = true;
    for (ahead = *scanner; phrase->clauses == 0 && scan_term(&ahead, &in_days);)
        if (scan_done(&ahead) || scan_word(&ahead, "after"))
            return g_ascii_isalpha(ahead.at[-1]) ? read_counted(phrase) : READING_ABSENT;
    return READING_ABSENT;
}
