/* The clauses that name days: "mon-fri", "the 1st and 15th", "the last friday", "march". */
#include "calendar/phrase.h"
#include "calendar/time_field.h"

#define RANGE_WORDS "-|–|..|to|through|thru|till"
#define WORKDAY_WORDS "weekday|workday|business day|working day"
#define SATURDAY_AND_SUNDAY (EVERY_WEEKDAY & ~MONDAY_TO_FRIDAY)
#define LAST_PLACE 0

/* A whole word: "mon", "Monday", "mondays", "tues", "sept". */
static bool scan_named_value(Scanner *scanner, const TimeField *field, int *value)
{
    Scanner ahead = *scanner;
    scan_spaces(&ahead);
    const char *start = ahead.at;
    int index;
    if (!scan_name(&ahead, field->names, &index))
        return false;
    for (const char *rest = field->names[index] + (ahead.at - start);
         *rest && scan_char(&ahead, g_ascii_toupper(*rest));)
        rest++;
    if (field->id == FIELD_WEEKDAY)
        scan_char(&ahead, 'S');
    if (g_ascii_isalpha(scan_peek(&ahead)))
        return false;
    *scanner = ahead;
    *value = index + field->least;
    return true;
}

static bool scan_named_range(Scanner *scanner, const TimeField *field, Pattern *pattern)
{
    Range range = {.step = 1};
    if (!scan_named_value(scanner, field, &range.first))
        return false;
    Scanner ahead = *scanner;
    if (scan_word(&ahead, RANGE_WORDS) && scan_named_value(&ahead, field, &range.last))
        *scanner = ahead;
    else
        range.last = range.first;
    time_field_add(field, range, pattern);
    return true;
}

static bool scan_weekday_item(Scanner *scanner, Pattern *pattern)
{
    if (scan_named_range(scanner, &TIME_FIELDS[FIELD_WEEKDAY], pattern))
        return true;
    bool workdays =
        scan_word(scanner, "weekdays|workdays|business days|working days|" WORKDAY_WORDS);
    if (!workdays && !scan_word(scanner, "weekends|weekend"))
        return false;
    pattern->weekdays |= workdays ? MONDAY_TO_FRIDAY : SATURDAY_AND_SUNDAY;
    return true;
}

static bool at_weekday(const Scanner *scanner)
{
    Scanner ahead = *scanner;
    return scan_weekday_item(&ahead, &(Pattern){0});
}

Reading phrase_read_weekdays(Phrase *phrase)
{
    Scanner ahead = *phrase->scanner;
    scan_word(&ahead, "from");
    if (!at_weekday(&ahead))
        return READING_ABSENT;
    phrase->pattern->weekdays = 0;
    while (scan_weekday_item(&ahead, phrase->pattern))
        phrase_list_continues(&ahead, at_weekday);
    *phrase->scanner = ahead;
    return phrase_add(phrase, CLAUSE_WEEKDAYS);
}

static bool at_month(const Scanner *scanner)
{
    Scanner ahead = *scanner;
    int month;
    return scan_named_value(&ahead, &TIME_FIELDS[FIELD_MONTH], &month);
}

/* "15th", "third", "last" or, if `bare` allows it, "15". */
static bool scan_place(Scanner *scanner, bool bare, int *place)
{
    static const char *const words[] = {"last", "first", "second", "third", "fourth", "fifth"};
    Scanner ahead = *scanner;
    scan_word(&ahead, "the");
    scan_spaces(&ahead);
    bool found = false;
    if (!looks_like_time(&ahead) && !looks_like_date(&ahead) && scan_number(&ahead, place)) {
        found = scan_word(&ahead, "st|nd|rd|th") || bare || at_month(&ahead);
        *place = *place == LAST_PLACE ? -1 : *place;
    } else {
        for (*place = 0; *place < (int)G_N_ELEMENTS(words); ++*place)
            if ((found = scan_word(&ahead, words[*place])))
                break;
    }
    if (found)
        *scanner = ahead;
    return found;
}

static bool at_place(const Scanner *scanner)
{
    Scanner ahead = *scanner;
    int place;
    return scan_place(&ahead, true, &place);
}

static bool read_place(Scanner *scanner, int *place)
{
    const char *start = scanner->at;
    scan_place(scanner, true, place);
    return *place == LAST_PLACE || scan_check_range(scanner, start, "day", *place, 1, 31);
}

/* A bit for each place, and bit 0 for the last. */
static bool read_places(Scanner *scanner, uint64_t *places)
{
    do {
        const char *start = scanner->at;
        int first = 0, last = 0;
        if (!read_place(scanner, &first))
            return false;
        Scanner ahead = *scanner;
        bool is_range = scan_word(&ahead, RANGE_WORDS) && at_place(&ahead);
        if (is_range && !read_place(&ahead, &last))
            return false;
        *scanner = is_range ? ahead : *scanner;
        if (is_range && (first == LAST_PLACE || last < first))
            return scan_fail(scanner, start, "a range of days takes two numbers, the lower first");
        *places |= bits_from(bits_below(MAX(first, last) + 1), first);
    } while (phrase_list_continues(scanner, at_place));
    return true;
}

static MonthDays days_at(uint64_t places)
{
    return (MonthDays){places & EVERY_DAY, bits_have(places, LAST_PLACE) ? bit(LAST_DAY_BIT) : 0};
}

static bool set_workdays(Phrase *phrase, uint64_t places)
{
    phrase->pattern->dates = (MonthDays){0};
    phrase->pattern->workdays_near = days_at(places);
    return !bits_from(places, 2) ||
           scan_fail(phrase->scanner, phrase->clause_start,
                     "only the first and the last weekday of a month can be named");
}

static bool set_nth_weekdays(Phrase *phrase, uint64_t places, int weekday)
{
    if (bits_from(places, LAST_WEEK + 1))
        return scan_fail(phrase->scanner, phrase->clause_start,
                         "the weekday's occurrence is out of range (1-5)");
    phrase->pattern->weekdays = 0;
    for (; places; places &= places - 1) {
        int place = bits_first(places);
        phrase->pattern->nth_weekdays |=
            nth_weekday_bit(place == LAST_PLACE ? LAST_WEEK : place - 1, weekday);
    }
    return true;
}

static Reading read_dates(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    bool after_every = phrase_led_by(phrase, "every|each");
    uint64_t places = 0;
    if (!read_places(scanner, &places))
        return READING_FAILED;
    int weekday;
    bool has_noun = true, valid = true;
    if (scan_word(scanner, WORKDAY_WORDS)) {
        valid = set_workdays(phrase, places);
    } else if (scan_named_value(scanner, &TIME_FIELDS[FIELD_WEEKDAY], &weekday)) {
        valid = set_nth_weekdays(phrase, places, weekday);
    } else {
        has_noun = scan_word(scanner, "day|days");
        phrase->pattern->dates = days_at(places);
    }
    phrase->skips_maybe =
        after_every && has_noun && bits_count(places) == 1 && bits_from(places, 2);
    return valid ? phrase_add(phrase, CLAUSE_DATES) : READING_FAILED;
}

Reading phrase_read_dates(Phrase *phrase)
{
    Scanner ahead = *phrase->scanner;
    bool bare = scan_word(&ahead, "day|days") || phrase_led_by(phrase, "on|the");
    const char *start = ahead.at;
    int place;
    if (!scan_place(&ahead, bare, &place))
        return READING_ABSENT;
    phrase->scanner->at = start;
    return read_dates(phrase);
}

Reading phrase_read_months(Phrase *phrase)
{
    Scanner *scanner = phrase->scanner;
    if (!at_month(scanner))
        return READING_ABSENT;
    phrase->pattern->months = 0;
    while (scan_named_range(scanner, &TIME_FIELDS[FIELD_MONTH], phrase->pattern))
        phrase_list_continues(scanner, at_month);
    Reading reading = phrase_add(phrase, CLAUSE_MONTHS);
    if (reading != READING_DONE || !at_place(scanner))
        return reading;
    phrase->clause_start = scanner->at;
    return read_dates(phrase);
}
