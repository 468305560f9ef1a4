#include "kinds/import/values.h"
#include "testing.h"

typedef struct {
    SqlType type;
    const char *declared, *text;
    const char *expected; /* the value, the reason against it, "NULL" or "ambiguous" */
    Ways ways;            /* 0 for WAY_EITHER */
} Case;

static void check(SqlDialect dialect, const Case *cases)
{
    for (const Case *at = cases; at->text; at++) {
        SqlColumn column = {"a", (char *)at->declared, at->type, .is_nullable = true};
        ValueRule rule = value_rule(&column, dialect);
        Ways ways = at->ways ? at->ways : WAY_EITHER;
        Field field = {.text = at->text, .size = strlen(at->text)};
        g_autoptr(GString) out = g_string_new(NULL);
        const char *reason = NULL;
        ValueVerdict verdict = value_convert(&rule, (Ways[]){ways, ways}, &field, out, &reason);
        const char *results[] = {out->str, "NULL", reason, "ambiguous"};
        g_test_message("%s: %s", at->declared, at->text);
        g_assert_cmpstr(results[verdict], ==, at->expected);
    }
}

static void numbers_are_read_as_they_are_written(void)
{
    check(SQL_POSTGRES, (const Case[]){
                            {SQL_DECIMAL, "numeric", "-001234.50", "-1234.50"},
                            {SQL_DECIMAL, "numeric", " 1.234.567,5\u00A0", "1234567.5"},
                            {SQL_DECIMAL, "numeric", "1\u202F234,5", "1234.5"},
                            {SQL_DECIMAL, "numeric", "1'234.5-", "-1234.5"},
                            {SQL_DECIMAL, "numeric", ",05", "0.05"},
                            {SQL_DECIMAL, "numeric", "0.123", "0.123"},
                            {SQL_DECIMAL, "numeric", "1234,567", "1234.567"},
                            {SQL_DECIMAL, "numeric", "1.5E-3", "0.0015"},
                            {SQL_DECIMAL, "numeric", "-0", "0"},
                            {SQL_DECIMAL, "numeric", "1.234", "ambiguous"},
                            {SQL_DECIMAL, "numeric", "1.234", "1.234", WAY_FIRST},
                            {SQL_DECIMAL, "numeric", "1.234", "1234", WAY_SECOND},
                            {SQL_DECIMAL, "numeric", "1,5", "is not a number", WAY_FIRST},
                            {SQL_DECIMAL, "numeric", "1,23,456", "is not a number"},
                            {SQL_DECIMAL, "numeric", "-", "is not a number"},
                            {SQL_DECIMAL, "numeric", "-1-", "is not a number"},
                            {SQL_DECIMAL, "numeric", "  ", "NULL"},
                            {0},
                        });
}

static void a_value_must_fit_its_column(void)
{
    check(SQL_POSTGRES, (const Case[]){
                            {SQL_INTEGER, "smallint", "-32768", "-32768"},
                            {SQL_INTEGER, "smallint", "32768", "is out of range"},
                            {SQL_INTEGER, "integer", "12.00", "12"},
                            {SQL_INTEGER, "integer", "0.5", "is not a whole number"},
                            {SQL_INTEGER, "bigint", "-9223372036854775808", "-9223372036854775808"},
                            {SQL_INTEGER, "bigint", "18446744073709551617", "is out of range"},
                            {SQL_INTEGER, "bigint", "4.00638E+12",
                             "has an exponent, so its last digits may be lost"},
                            {SQL_DECIMAL, "numeric(4,2)", "99.9900", "99.99"},
                            {SQL_DECIMAL, "numeric(4,2)", "100", "is out of range"},
                            {SQL_DECIMAL, "numeric(4,2)", "0.001", "has too many decimal places"},
                            {SQL_FLOAT, "real", "1e39", "is out of range"},
                            {SQL_FLOAT, "double precision", "1e309", "is out of range"},
                            {SQL_TEXT, "character varying(3)", "äöü", "äöü"},
                            {SQL_TEXT, "character varying(3)", "007 ", "is too long"},
                            {SQL_TEXT, "uuid", "12", "is not a UUID"},
                            {SQL_BOOLEAN, "boolean", "FALSCH", "0"},
                            {SQL_BOOLEAN, "boolean", "2", "is neither true nor false"},
                            {SQL_JSON, "jsonb", "{", "is not JSON"},
                            {0},
                        });
    check(SQL_MYSQL,
          (const Case[]){
              {SQL_INTEGER, "bigint(20) unsigned", "18446744073709551615", "18446744073709551615"},
              {SQL_INTEGER, "int(10) unsigned", "-1", "is out of range"},
              {SQL_INTEGER, "tinyint(4)", "128", "is out of range"},
              {0},
          });
}

static void dates_and_times_get_one_spelling(void)
{
    check(SQL_POSTGRES,
          (const Case[]){
              {SQL_DATE, "date", "1.2.2027", "2027-02-01", WAY_SECOND},
              {SQL_DATE, "date", "20270201", "2027-02-01"},
              {SQL_DATE, "date", "01-Feb-2027", "2027-02-01"},
              {SQL_DATE, "date", "02/13/2027", "2027-02-13"},
              {SQL_DATE, "date", "02/02/2027", "2027-02-02"},
              {SQL_DATE, "date", "01/02/2027", "ambiguous"},
              {SQL_DATE, "date", "01/02/2027", "2027-01-02", WAY_SECOND},
              {SQL_DATE, "date", "29.02.2027", "is not a date"},
              {SQL_DATE, "date", "01.02.27", "is not a date"},
              {SQL_DATE, "date", "2027-02-01 08:00", "has a time of day"},
              {SQL_TIMESTAMP, "timestamp", "2027-01-01T00:30:00.5+01", "2026-12-31 23:30:00.500"},
              {SQL_TIMESTAMP, "timestamp with time zone", "1.1.2027 12:30 AM -0330",
               "2027-01-01 00:30:00-03:30"},
              {SQL_TIME, "time", "24:01", "is not a time of day"},
              {0},
          });
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(numbers_are_read_as_they_are_written);
    ADD_TEST(a_value_must_fit_its_column);
    ADD_TEST(dates_and_times_get_one_spelling);
    return g_test_run();
}
