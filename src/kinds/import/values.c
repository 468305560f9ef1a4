#include "kinds/import/values.h"

#include "base/json.h"
#include "base/text.h"
#include "kinds/import/notation.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* No number, date or truth value is written longer. */
#define MAX_SCALAR 512

static const char *const TRUE_WORDS[] = {"1", "true", "t", "yes", "y", "on", "ja", "wahr", NULL};
static const char *const FALSE_WORDS[] = {"0",   "false", "f",      "no", "n",
                                          "off", "nein",  "falsch", NULL};

/* By the start of a type's name; the first row that fits counts. SQLite has none of these limits.
 */
static const struct {
    const char *prefix;
    int bits;
    int64_t mysql_bytes;
} LIMITS[] = {
    {"tinyint", 8}, {"smallint", 16}, {"mediumint", 24},     {"int", 32},
    {"real", 32},   {"float", 32},    {"tinytext", 64, 255}, {"text", 64, 65535},
};

static void read_brackets(const char *declared, ValueRule *rule)
{
    const char *bracket = strchr(declared, '(');
    if (!bracket || !g_ascii_isdigit(bracket[1]))
        return;
    char *rest = NULL;
    rule->size = g_ascii_strtoll(bracket + 1, &rest, 10);
    rule->scale = *rest == ',' ? g_ascii_strtoll(rest + 1, NULL, 10) : 0;
}

ValueRule value_rule(const SqlColumn *column, SqlDialect dialect)
{
    g_autofree char *declared = g_ascii_strdown(column->declared, -1);
    ValueRule rule = {column->type, !column->is_nullable, -1, -1, INT64_MAX, .bits = 64};
    bool has_length = strstr(declared, "char") && !strchr(declared, '\'') && !strchr(declared, '[');
    if (rule.type == SQL_DECIMAL || (rule.type == SQL_TEXT && has_length))
        read_brackets(declared, &rule);
    for (size_t i = 0; dialect != SQL_SQLITE && i < G_N_ELEMENTS(LIMITS); i++) {
        if (!g_str_has_prefix(declared, LIMITS[i].prefix))
            continue;
        rule.bits = LIMITS[i].bits;
        if (dialect == SQL_MYSQL && LIMITS[i].mysql_bytes)
            rule.max_bytes = LIMITS[i].mysql_bytes;
    }
    rule.is_unsigned = dialect == SQL_MYSQL && strstr(declared, " unsigned");
    rule.is_uuid = dialect != SQL_SQLITE && g_str_equal(declared, "uuid");
    rule.keeps_offset = dialect == SQL_SQLITE || strstr(declared, "with time zone");
    return rule;
}

/* Each of these appends the value and returns NULL, or returns why it does not fit. */

static const char *put_integer(const ValueRule *rule, const Number *number, GString *out)
{
    if (number->has_exponent)
        return "has an exponent, so its last digits may be lost";
    if (number->count > number->point)
        return "is not a whole number";
    uint64_t magnitude = 0, most = UINT64_MAX >> (64 - rule->bits + !rule->is_unsigned);
    bool overflows = false;
    for (int i = 0; i < number->point; i++)
        overflows |= __builtin_mul_overflow(magnitude, 10, &magnitude) ||
                     __builtin_add_overflow(
                         magnitude, i < number->count ? number->digits[i] - '0' : 0, &magnitude);
    if (overflows || magnitude - number->is_negative > most)
        return "is out of range";
    number_append(number, 0, out);
    return NULL;
}

static const char *put_decimal(const ValueRule *rule, const Number *number, GString *out)
{
    if (rule->size >= 0 && number->count > 0 && number->point > rule->size - rule->scale)
        return "is out of range";
    if (rule->size >= 0 && number->count - number->point > rule->scale)
        return "has too many decimal places";
    number_append(number, rule->size >= 0 ? 0 : number->written_scale, out);
    return NULL;
}

static const char *put_float(const ValueRule *rule, const Number *number, GString *out)
{
    size_t start = out->len;
    number_append(number, 0, out);
    if (number->point > FLT_MIN_10_EXP && number->point < FLT_MAX_10_EXP)
        return NULL;
    double size = fabs(g_ascii_strtod(out->str + start, NULL));
    bool fits = rule->bits == 32 ? size >= FLT_TRUE_MIN && size <= FLT_MAX
                                 : size >= DBL_TRUE_MIN && size <= DBL_MAX;
    return fits ? NULL : "is out of range";
}

static const char *put_number(const ValueRule *rule, const Number *number, GString *out)
{
    if (rule->is_unsigned && number->is_negative)
        return "is out of range";
    if (rule->type == SQL_INTEGER)
        return put_integer(rule, number, out);
    return rule->type == SQL_DECIMAL ? put_decimal(rule, number, out)
                                     : put_float(rule, number, out);
}

static const char *put_stamp(const ValueRule *rule, Stamp *stamp, GString *out)
{
    if (rule->type == SQL_DATE &&
        (stamp->hour || stamp->minute || stamp->second || stamp->microsecond))
        return "has a time of day";
    if (rule->type == SQL_TIMESTAMP && stamp->has_offset && !rule->keeps_offset &&
        !stamp_move_to_utc(stamp))
        return "is out of range";
    stamp_append_date(stamp, out);
    if (rule->type == SQL_TIMESTAMP)
        stamp_append_time(stamp, g_string_append_c(out, ' '));
    return NULL;
}

static const char *put_time(const ValueRule *rule, const char *text, GString *out)
{
    Stamp stamp;
    if (!stamp_parse_time(text, &stamp) || (stamp.has_offset && !rule->keeps_offset))
        return "is not a time of day";
    stamp_append_time(&stamp, out);
    return NULL;
}

static const char *put_boolean(const char *text, GString *out)
{
    g_autofree char *word = g_ascii_strdown(text, -1);
    bool is_true = text_index(word, TRUE_WORDS) >= 0;
    g_string_append_c(out, is_true ? '1' : '0');
    return is_true || text_index(word, FALSE_WORDS) >= 0 ? NULL : "is neither true nor false";
}

static const char *put_json(const Field *field, GString *out)
{
    bool is_string = field->name && !field->is_literal;
    g_autoptr(json_t) value =
        is_string
            ? json_stringn(field->text, field->size)
            : json_loadb(field->text, field->size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    if (!value)
        return "is not JSON";
    size_t size = is_string ? json_dumpb(value, NULL, 0, JSON_ENCODE_ANY) : 0;
    g_string_set_size(out, out->len + size);
    if (is_string)
        json_dumpb(value, out->str + out->len - size, size, JSON_ENCODE_ANY);
    else
        g_string_append_len(out, field->text, (gssize)field->size);
    return NULL;
}

static const char *put_text(const ValueRule *rule, const Field *field, GString *out)
{
    int64_t size = (int64_t)field->size;
    if (size > rule->max_bytes ||
        (rule->size >= 0 && size > rule->size && g_utf8_strlen(field->text, size) > rule->size))
        return "is too long";
    g_autofree char *folded = rule->folds_labels ? g_utf8_casefold(field->text, size) : NULL;
    if (rule->labels && !g_hash_table_contains(rule->labels, folded ? folded : field->text))
        return "is not one of the type's values";
    if (rule->is_uuid && !g_uuid_string_is_valid(field->text))
        return "is not a UUID";
    g_string_append_len(out, field->text, size);
    return NULL;
}

Doubt value_doubt(const ValueRule *rule)
{
    return rule->type == SQL_DATE || rule->type == SQL_TIMESTAMP ? DOUBT_DATES : DOUBT_DECIMAL;
}

static bool can_be_in_doubt(const ValueRule *rule)
{
    return value_doubt(rule) == DOUBT_DATES || rule->type == SQL_INTEGER ||
           rule->type == SQL_DECIMAL || rule->type == SQL_FLOAT;
}

typedef union {
    Number number;
    Stamp stamp;
} Scalar;

static bool parse_scalar(Doubt doubt, const char *text, Ways way, Scalar *scalar)
{
    return doubt == DOUBT_DATES
               ? stamp_parse(text, way == WAY_SECOND, &scalar->stamp)
               : number_parse(text, way == WAY_SECOND ? ',' : '.', &scalar->number);
}

/* Returns those of `ways` that can read the text, and gives `scalar` one of their readings. */
static Ways read_scalar(Doubt doubt, const char *text, Ways ways, Scalar *scalar, bool *differ)
{
    *differ = false;
    if (!(ways & WAY_FIRST) || !parse_scalar(doubt, text, WAY_FIRST, scalar))
        return ways & WAY_SECOND && parse_scalar(doubt, text, WAY_SECOND, scalar) ? WAY_SECOND : 0;
    Scalar other;
    if (!(ways & WAY_SECOND) || !parse_scalar(doubt, text, WAY_SECOND, &other))
        return WAY_FIRST;
    *differ = doubt == DOUBT_DATES ? scalar->stamp.day != other.stamp.day
                                   : scalar->number.point != other.number.point;
    return WAY_EITHER;
}

/* The text without spaces or no-break spaces around it, in `room` if need be. NULL if it is too
 * long for that. */
static const char *strip(const Field *field, char room[MAX_SCALAR])
{
    const char *start = field->text, *end = start + field->size;
    while (g_ascii_isspace(*start) || (start[0] == '\xC2' && start[1] == '\xA0'))
        start += *start == '\xC2' ? 2 : 1;
    while (start < end && (g_ascii_isspace(end[-1]) || (end[-1] == '\xA0' && end[-2] == '\xC2')))
        end -= end[-1] == '\xA0' ? 2 : 1;
    if (!*end)
        return start;
    if (end - start >= MAX_SCALAR)
        return NULL;
    *(char *)mempcpy(room, start, end - start) = '\0';
    return room;
}

Ways value_evidence(const ValueRule *rule, const Field *field)
{
    if (!field->text || field->is_literal || !can_be_in_doubt(rule))
        return WAY_EITHER;
    char room[MAX_SCALAR];
    const char *text = strip(field, room);
    Scalar scalar;
    bool differ = false;
    Ways ways = text ? read_scalar(value_doubt(rule), text, WAY_EITHER, &scalar, &differ) : 0;
    return ways ? ways : WAY_EITHER;
}

/* Spreadsheets count days from 1900, which takes five digits from 1927 to 2173. */
static const char *why_no_date(const char *text)
{
    return strspn(text, G_CSET_DIGITS) == 5 && strchr(".,", text[5])
               ? "is not a date, but perhaps a spreadsheet's day number; format the column as dates"
               : "is not a date";
}

static ValueVerdict convert_scalar(const ValueRule *rule, Ways ways, const char *text, GString *out,
                                   const char **reason)
{
    Doubt doubt = value_doubt(rule);
    Scalar scalar;
    bool differ = false;
    if (!read_scalar(doubt, text, ways, &scalar, &differ))
        *reason = doubt == DOUBT_DATES ? why_no_date(text) : "is not a number";
    else if (differ)
        return VALUE_AMBIGUOUS;
    else
        *reason = doubt == DOUBT_DATES ? put_stamp(rule, &scalar.stamp, out)
                                       : put_number(rule, &scalar.number, out);
    return *reason ? VALUE_BAD : VALUE_GOOD;
}

ValueVerdict value_convert(const ValueRule *rule, const Ways ways[DOUBT_COUNT], const Field *field,
                           GString *out, const char **reason)
{
    bool is_text = (rule->type == SQL_TEXT && !rule->is_uuid) || rule->type == SQL_BYTES;
    char room[MAX_SCALAR];
    const char *text = field->text && !is_text ? strip(field, room) : field->text;
    if (!field->text || (!is_text && text && !*text)) {
        *reason = "is empty";
        return rule->is_required ? VALUE_BAD : VALUE_NULL;
    }
    if (field->name && strlen(field->text) < field->size)
        *reason = "has a NUL character";
    else if (is_text || rule->is_uuid)
        *reason = put_text(rule, field, out);
    else if (rule->type == SQL_JSON)
        *reason = put_json(field, out);
    else if (!text)
        *reason = "is too long";
    else if (can_be_in_doubt(rule))
        return convert_scalar(rule, field->is_literal ? WAY_FIRST : ways[value_doubt(rule)], text,
                              out, reason);
    else
        *reason = rule->type == SQL_TIME ? put_time(rule, text, out) : put_boolean(text, out);
    return *reason ? VALUE_BAD : VALUE_GOOD;
}
