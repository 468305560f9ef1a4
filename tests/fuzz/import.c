/* The records of an imported file, and each field as a value of every type. */
#include "fuzz.h"
#include "kinds/import/habits.h"
#include "kinds/import/values.h"

#include <string.h>

/* Each is converted many times. */
#define MAX_FIELDS_CONVERTED 12

static const SqlColumn COLUMNS[] = {
    {.type = SQL_INTEGER, .declared = "smallint unsigned"},
    {.type = SQL_INTEGER, .declared = "bigint"},
    {.type = SQL_DECIMAL, .declared = "decimal(10,2)"},
    {.type = SQL_DECIMAL, .declared = "numeric"},
    {.type = SQL_FLOAT, .declared = "float"},
    {.type = SQL_BOOLEAN, .declared = "boolean"},
    {.type = SQL_DATE, .declared = "date"},
    {.type = SQL_TIME, .declared = "time"},
    {.type = SQL_TIMESTAMP, .declared = "datetime"},
    {.type = SQL_TIMESTAMP, .declared = "timestamp with time zone"},
    {.type = SQL_JSON, .declared = "json"},
    {.type = SQL_TEXT, .declared = "varchar(8)"},
    {.type = SQL_TEXT, .declared = "uuid"},
};

static const RecordSyntax SYNTAXES[] = {
    {.delimiter = ','}, {.delimiter = ';', .trims = true}, {.is_json = true}};

/* The spelling that a value is given is its own spelling. */
static void check_value(const ValueRule *rule, Ways way, const Field *field)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const char *reason = NULL;
    ValueVerdict verdict = value_convert(rule, (Ways[]){way, way}, field, out, &reason);
    g_assert_true(verdict != VALUE_BAD || reason);
    g_assert_true(verdict != VALUE_AMBIGUOUS || value_evidence(rule, field) == WAY_EITHER);
    if (verdict != VALUE_GOOD)
        return;
    g_assert_true(g_utf8_validate_len(out->str, out->len, NULL));
    g_autoptr(GString) again = g_string_new(NULL);
    Field written = {.text = out->str, .size = out->len};
    if (value_convert(rule, (Ways[]){WAY_FIRST, WAY_FIRST}, &written, again, &reason) == VALUE_GOOD)
        g_assert_cmpstr(again->str, ==, out->str);
}

static void check_field(const Field *field)
{
    g_autoptr(GString) room = g_string_new(NULL);
    Field trimmed = field_trimmed(*field, room);
    g_assert_true(field_is_blank(field) == (trimmed.size == 0));
    g_assert_true(!field_is_rounded_code(&trimmed) || strchr(trimmed.text, 'E'));
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
        ValueRule rule = value_rule(&COLUMNS[i], SQL_MYSQL);
        check_value(&rule, WAY_EITHER, field);
        check_value(&rule, WAY_SECOND, field);
    }
}

static void check_records(Records *records, RecordSyntax syntax)
{
    records_seek(records, syntax, (Place){0});
    g_autoptr(GError) error = NULL;
    Record record;
    int converted = 0;
    for (int64_t last_line = 0; records_next(records, &record, &error); last_line = record.line) {
        if (!record.line)
            return;
        g_assert_cmpint(record.line, >, last_line);
        g_assert_true(!record.fault || record.field_count == 0);
        g_assert_true(!record_is_total(&record) || record.field_count > 1);
        for (int i = 0; i < record.field_count && converted++ < MAX_FIELDS_CONVERTED; i++)
            check_field(&record.fields[i]);
    }
    g_assert_nonnull(error);
}

void fuzz_import(const FuzzInput *input)
{
    g_autofree char *path = fuzz_write(input, "fuzzed.csv", input->bytes, input->size);
    g_autoptr(Records) records = records_open(path, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(SYNTAXES); i++)
        check_records(records, SYNTAXES[i]);
}
