/* Splits a phrase into clauses. */
#include "calendar/phrase.h"

#include "base/text.h"

#include <string.h>

#define SMALL_WORDS "at|on|in|of|the|and|only|,"

Reading phrase_add(Phrase *phrase, Clause clause)
{
    const Scanner *scanner = phrase->scanner;
    if (phrase_has(phrase, clause)) {
        scan_fail(scanner, phrase->clause_start,
                  "\"%s\" clashes with an earlier part; a job may have a list of schedules",
                  scan_excerpt(scanner, phrase->clause_start).text);
        return READING_FAILED;
    }
    phrase->clauses |= bit(clause);
    phrase->places[clause] =
        (TextSpan){phrase->clause_start - scanner->text, scanner->at - phrase->clause_start};
    return READING_DONE;
}

bool phrase_list_continues(Scanner *scanner, bool (*continues)(const Scanner *))
{
    Scanner ahead = *scanner;
    bool comma = scan_word(&ahead, ",");
    if (!(scan_word(&ahead, "and|&") || comma) || !continues(&ahead))
        return false;
    *scanner = ahead;
    return true;
}

bool phrase_led_by(const Phrase *phrase, const char *choices)
{
    Scanner lead = *phrase->scanner, word;
    lead.end = lead.at;
    lead.at = phrase->clause_start;
    while (scan_token(&lead, &word))
        if (scan_word(&word, choices))
            return true;
    return false;
}

static Reading read_fixed_words(Phrase *phrase)
{
    static const struct {
        const char *first, *then[2];
        Clause clause;
    } wordings[] = {
        {"after", {"each|every|the last|the previous", "run ends|run"}, CLAUSE_AFTER_RUN},
        {"starting|beginning|from", {"now|immediately|at once"}, CLAUSE_NOW},
        {"once", {NULL}, CLAUSE_ONCE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++) {
        Scanner ahead = *phrase->scanner;
        bool found = scan_word(&ahead, wordings[i].first);
        for (size_t j = 0; found && j < 2 && wordings[i].then[j]; j++)
            found = scan_word(&ahead, wordings[i].then[j]);
        if (found) {
            *phrase->scanner = ahead;
            return phrase_add(phrase, wordings[i].clause);
        }
    }
    return READING_ABSENT;
}

static Reading read_clause(Phrase *phrase)
{
    static Reading (*const readers[])(Phrase *) = {
        phrase_read_period, phrase_read_times, phrase_read_weekdays, read_fixed_words,
        phrase_read_window, phrase_read_start, phrase_read_dates,    phrase_read_months,
    };
    Reading reading = READING_ABSENT;
    for (size_t i = 0; reading == READING_ABSENT && i < G_N_ELEMENTS(readers); i++)
        reading = readers[i](phrase);
    return reading;
}

static const char *nearest_word(const char *word)
{
    static const char *const words[] = {
        "every",     "hourly",   "daily",    "weekly",   "monthly", "yearly",   "weekdays",
        "weekends",  "between",  "starting", "once",     "noon",    "midnight", "minute",
        "hour",      "day",      "week",     "month",    "year",    "monday",   "tuesday",
        "wednesday", "thursday", "friday",   "saturday", "sunday",  NULL};
    const char *nearest = text_nearest(word, words);
    return nearest && g_ascii_strcasecmp(nearest, word) != 0 ? nearest : NULL;
}

static bool refuse_word(const Phrase *phrase)
{
    const Scanner *scanner = phrase->scanner;
    Excerpt word = scan_excerpt(scanner, scanner->at);
    Scanner ahead = *scanner;
    if (scan_word(&ahead, "until|ending|except"))
        return scan_fail(scanner, scanner->at,
                         "\"%s\" is not part of a schedule; use the job's end or except",
                         word.text);
    if (scan_word(&ahead, "after"))
        return scan_fail(scanner, scanner->at, "\"after\" goes like this: 10m after each run");
    const char *meant = scanner->error && strlen(word.text) > 3 ? nearest_word(word.text) : NULL;
    if (meant)
        return scan_fail(scanner, scanner->at, "unexpected \"%s\"; did you mean \"%s\"?", word.text,
                         meant);
    if (phrase->clauses == 0)
        return scan_expected(scanner, "a schedule such as \"30 2 * * *\", \"every 15m\" or "
                                      "\"weekdays at 06:00\"");
    if (scan_done(scanner))
        return scan_expected(scanner, "a time or a day");
    return scan_fail(scanner, scanner->at, "unexpected \"%s\" in the schedule", word.text);
}

bool phrase_read(Scanner *scanner, Zones *zones, Schedule *schedule)
{
    Phrase phrase = {.scanner = scanner, .pattern = &schedule->pattern};
    while (!scan_done(scanner)) {
        phrase.clause_start = scanner->at;
        while (scan_word(scanner, SMALL_WORDS))
            continue;
        scan_spaces(scanner);
        Reading reading = read_clause(&phrase);
        if (reading == READING_ABSENT && phrase.clauses && looks_like_zone(scanner))
            reading = zone_name_read(scanner, zones, schedule) ? phrase_add(&phrase, CLAUSE_ZONE)
                                                               : READING_FAILED;
        if (reading != READING_DONE)
            return reading == READING_ABSENT && refuse_word(&phrase);
        scan_spaces(scanner);
    }
    return phrase_build(&phrase, schedule);
}
