/* The fields form: "hour=23 minute=0 second=-1". */
#include "calendar/form.h"
#include "calendar/time_field.h"

static bool read_key(Scanner *scanner, TimeFieldId *id)
{
    for (*id = 0; *id < FIELD_COUNT; ++*id)
        if (scan_word(scanner, TIME_FIELDS[*id].name))
            return scan_word(scanner, "=") || scan_expected(scanner, "\"=\"");
    return scan_expected(scanner, "year, month, day, weekday, hour, minute or second");
}

/* The value ends at a space or a semicolon, or at a comma that the next key follows. */
static Scanner scan_value(Scanner *scanner)
{
    scan_spaces(scanner);
    Scanner value = *scanner;
    while (!scan_done(scanner) && !g_ascii_isspace(*scanner->at) && *scanner->at != ';') {
        Scanner ahead = {scanner->text, scanner->at + 1, scanner->end};
        TimeFieldId id;
        if (*scanner->at == ',' && (scan_done(&ahead) || read_key(&ahead, &id)))
            break;
        scanner->at++;
    }
    value.end = scanner->at;
    scan_word(scanner, ",|;");
    return value;
}

static bool means_any(Scanner value)
{
    return scan_word(&value, "-1") && scan_done(&value);
}

typedef struct {
    unsigned named, given; /* a bit for each TimeFieldId */
    bool wildcard;
} Assigned;

static bool read_assignment(Scanner *scanner, Pattern *pattern, Assigned *assigned)
{
    const char *start = scanner->at;
    TimeFieldId id;
    if (!read_key(scanner, &id))
        return false;
    if (bits_have(assigned->named, id))
        return scan_fail(scanner, start, "%s is given twice", TIME_FIELDS[id].name);
    assigned->named |= bit(id);
    Scanner value = scan_value(scanner);
    if (means_any(value))
        return true;
    assigned->given |= bit(id);
    ListStyle style;
    if (!time_field_read_list(&TIME_FIELDS[id], DIALECT_CRON, &value, pattern, &style))
        return false;
    assigned->wildcard |= style.wildcard && (id == FIELD_HOUR || id == FIELD_MINUTE);
    return true;
}

/* A field that is not given takes every value if it is coarser than the finest one given, and its
 * first if it is finer. A weekday is as fine as a day. */
static void fill_in(Pattern *pattern, Assigned assigned)
{
    bool by_weekday = bits_have(assigned.given, FIELD_WEEKDAY);
    TimeFieldId finest = bits_first(assigned.given | (by_weekday ? bit(FIELD_DAY) : 0));
    pattern->wildcard = assigned.wildcard;
    for (TimeFieldId id = FIELD_SECOND; id <= FIELD_MONTH; id++) {
        const TimeField *field = &TIME_FIELDS[id];
        if (bits_have(assigned.given, id))
            continue;
        time_field_clear(field, pattern);
        time_field_add(field, (Range){field->least, id < finest ? field->least : field->most, 1},
                       pattern);
        pattern->wildcard |= id > finest && id <= FIELD_HOUR;
    }
}

bool assignments_read(Scanner *scanner, Schedule *schedule)
{
    const char *start = scanner->at;
    Assigned assigned = {0};
    for (; !scan_done(scanner); scan_spaces(scanner))
        if (!read_assignment(scanner, &schedule->pattern, &assigned))
            return false;
    if (!assigned.given)
        return scan_fail(scanner, start, "at least one field needs a value other than -1");
    fill_in(&schedule->pattern, assigned);
    return true;
}
