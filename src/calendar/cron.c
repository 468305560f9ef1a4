/* Expressions of five to seven fields, in cron's dialect and in Quartz's. */
#include "calendar/form.h"
#include "calendar/time_field.h"

#include <string.h>

enum {
    CRON_FIELDS = 5,
    QUARTZ_FIELDS = 6,
    MOST_WORDS = FIELD_COUNT + 1,
};

typedef struct {
    Scanner whole;
    Scanner words[MOST_WORDS];
    int count;
} Expression;

static bool is_only(const Scanner *word, char character)
{
    return word->end - word->at == 1 && *word->at == character;
}

static bool refuse_count(const Expression *expression, const char *rule)
{
    Scanner whole = expression->whole;
    whole.at = whole.end;
    return scan_fail(&whole, expression->whole.at, "%s, but this has %d", rule, expression->count);
}

static bool check_no_more(const Expression *expression, int count, const char *after_what)
{
    Scanner rest = expression->whole;
    rest.at = expression->words[count - 1].end;
    return scan_check_end(&rest, after_what);
}

/* `words` holds the fields from `first` to `last`, and `styles` has room for all fields. */
static bool read_fields(const Scanner *words, TimeFieldId first, TimeFieldId last, Dialect dialect,
                        Pattern *pattern, ListStyle *styles)
{
    for (TimeFieldId id = first; id <= last; id++) {
        Scanner word = words[id - first];
        bool is_day = id == FIELD_DAY || id == FIELD_WEEKDAY;
        bool quartz_weekday = id == FIELD_WEEKDAY && dialect == DIALECT_QUARTZ;
        if ((is_day && is_only(&word, '?')) || (id >= FIELD_DAY && is_only(&word, '*')))
            styles[id] = (ListStyle){.wildcard = true, .numbered_value = -1};
        else if (!time_field_read_list(quartz_weekday ? &QUARTZ_WEEKDAY : &TIME_FIELDS[id], dialect,
                                       &word, pattern, &styles[id]))
            return false;
    }
    pattern->wildcard = styles[FIELD_MINUTE].wildcard || styles[FIELD_HOUR].wildcard;
    return true;
}

static bool read_quartz(const Expression *expression, Pattern *pattern)
{
    if (expression->count < QUARTZ_FIELDS)
        return refuse_count(expression, "a Quartz schedule has 6 or 7 fields (second, minute, "
                                        "hour, day, month, weekday and an optional year)");
    ListStyle styles[FIELD_COUNT];
    const Scanner *words = expression->words;
    int count = MIN(expression->count, FIELD_COUNT);
    if (!read_fields(words, FIELD_SECOND, count - 1, DIALECT_QUARTZ, pattern, styles) ||
        !check_no_more(expression, count, "the year field"))
        return false;
    return is_only(&words[FIELD_DAY], '?') != is_only(&words[FIELD_WEEKDAY], '?') ||
           scan_fail(&words[FIELD_WEEKDAY], words[FIELD_WEEKDAY].at,
                     "a Quartz schedule needs \"?\" in exactly one of the day and weekday fields");
}

static bool refuse_numbered_weekday(const Scanner *word, int number)
{
    return scan_fail(word, word->at,
                     "with six fields, weekday %d is ambiguous: it is %s in cron and %s in Quartz; "
                     "write the day's name, or set the dialect",
                     number, WEEKDAY_NAMES[number % 7],
                     number > 0 ? WEEKDAY_NAMES[number - 1] : "an error");
}

/* Tells a sixth field, even a misspelt one, from a command or a comment after five. */
static bool resembles_weekday(const Scanner *word)
{
    for (const char *const *name = WEEKDAY_NAMES; *name; name++)
        if (g_ascii_strncasecmp(word->at, *name, 2) == 0)
            return true;
    return g_ascii_isdigit(*word->at) || *word->at == '*' || *word->at == '?';
}

static bool has_seconds(const Expression *expression)
{
    return expression->count > CRON_FIELDS && resembles_weekday(&expression->words[CRON_FIELDS]);
}

static bool read_cron(const Expression *expression, bool forced, Pattern *pattern)
{
    if (expression->count < CRON_FIELDS)
        return refuse_count(expression,
                            "a cron schedule has 5 fields (minute, hour, day, month and weekday)");
    ListStyle styles[FIELD_COUNT];
    bool seconds = has_seconds(expression);
    if (!read_fields(expression->words, seconds ? FIELD_SECOND : FIELD_MINUTE, FIELD_WEEKDAY,
                     DIALECT_CRON, pattern, styles) ||
        !check_no_more(expression, CRON_FIELDS + seconds, "the weekday field"))
        return false;
    pattern->either_day = !styles[FIELD_DAY].wildcard && !styles[FIELD_WEEKDAY].wildcard;
    int number = styles[FIELD_WEEKDAY].numbered_value;
    return forced || !seconds || number < 0 ||
           refuse_numbered_weekday(&expression->words[FIELD_WEEKDAY], number);
}

static bool resembles_quartz(const Expression *expression)
{
    if (expression->count < QUARTZ_FIELDS)
        return false;
    const Scanner *words = expression->words;
    if (memchr(words[0].at, '?', words[FIELD_WEEKDAY].end - words[0].at))
        return true;
    return expression->count == FIELD_COUNT && has_seconds(expression) &&
           !g_ascii_isalpha(*words[FIELD_YEAR].at) && *words[FIELD_YEAR].at != '/';
}

bool cron_read(Scanner *scanner, Dialect dialect, Schedule *schedule)
{
    Expression expression;
    expression.whole = *scanner;
    expression.count = 0;
    while (expression.count < MOST_WORDS &&
           scan_token(scanner, &expression.words[expression.count]))
        expression.count++;
    if (dialect == DIALECT_QUARTZ || (dialect == DIALECT_ANY && resembles_quartz(&expression)))
        return read_quartz(&expression, &schedule->pattern);
    return read_cron(&expression, dialect == DIALECT_CRON, &schedule->pattern);
}

bool macro_read(Scanner *scanner, Schedule *schedule)
{
    static const struct {
        const char *names, *meaning;
    } macros[] = {
        {"@hourly", "0 * * * *"},  {"@daily|@midnight", "0 0 * * *"},  {"@weekly", "0 0 * * 0"},
        {"@monthly", "0 0 1 * *"}, {"@yearly|@annually", "0 0 1 1 *"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(macros); i++) {
        if (scan_word(scanner, macros[i].names)) {
            Scanner meaning = scanner_start(macros[i].meaning, NULL, NULL);
            return scan_check_end(scanner, "the macro") &&
                   cron_read(&meaning, DIALECT_CRON, schedule);
        }
    }
    if (scan_word(scanner, "@reboot")) {
        schedule->kind = KIND_BOOT;
        return scan_check_end(scanner, "the macro");
    }
    return scan_expected(scanner, "@hourly, @daily, @midnight, @weekly, @monthly, @yearly, "
                                  "@annually, @reboot or @every");
}
