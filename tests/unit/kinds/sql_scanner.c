#include "kinds/database/scanner.h"
#include "testing.h"

static SqlScanner scanner_for(SqlDialect dialect, const char *text)
{
    return (SqlScanner){dialect, dialect == SQL_MYSQL, text, text};
}

/* Each of `statements` must come back whole when they are run together as a script. */
static void assert_split(SqlDialect dialect, const char *const *statements)
{
    g_autofree char *script = g_strjoinv("; -- and\n", (char **)statements);
    g_autoptr(GArray) found = sql_split(scanner_for(dialect, script), NULL);
    g_assert_nonnull(found);
    for (guint i = 0; i < found->len; i++)
        g_assert_cmpstr(g_array_index(found, SqlStatement, i).sql, ==, statements[i]);
    g_assert_null(statements[found->len]);
}

/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static void a_semicolon_inside_sqlite_text_or_a_trigger_ends_nothing(void)
{
    assert_split(SQL_SQLITE,
                 (const char *[]){
                     "BEGIN",
                     "SELECT 'a;''\\', \"b;\", `c;`, [d;] /* ; /* */ FROM t",
                     "CREATE TABLE t (begin, end, event)",
                     "CREATE TEMP TRIGGER g AFTER UPDATE OF begin ON t WHEN new.begin BEGIN"
                     " UPDATE t SET end = CASE WHEN 1 THEN begin END; SELECT 2; END",
                     "END",
                     NULL,
                 });
}

static void a_semicolon_inside_postgres_text_or_a_function_ends_nothing(void)
{
    assert_split(SQL_POSTGRES,
                 (const char *[]){
                     "SELECT E'\\';', 'a\\', a$b$, $$;'$$, $x$ $$; $x$ /* /* ; */ ; */ + 1",
                     "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN $1"
                     " END; SELECT 2; END",
                     "CREATE RULE r AS ON INSERT TO t DO (DELETE FROM a; DELETE FROM b)",
                     "SELECT 1 # 2",
                     "BEGIN",
                     NULL,
                 });
}

static void a_semicolon_inside_mysql_text_or_a_routine_ends_nothing(void)
{
    assert_split(SQL_MYSQL,
                 (const char *[]){
                     "SELECT '\\';', \"\\\";\", `a\\` # ;\n, 1--1",
                     "/*!40101 SET NAMES utf8mb4 */",
                     "CREATE DEFINER = `a`@`b` PROCEDURE p() BEGIN DECLARE EXIT HANDLER FOR"
                     " NOT FOUND BEGIN END; l: LOOP IF 1 THEN LEAVE l; END IF; END LOOP;"
                     " CASE 1 WHEN 1 THEN BEGIN DO 1; END; END CASE; END",
                     "BEGIN NOT ATOMIC DO 1; END",
                     "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET new.begin = 1",
                     "BEGIN",
                     NULL,
                 });
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static void delimiter_lines_are_followed_and_lines_are_counted(void)
{
    const char *script =
        "-- first\r\n;;DELIMITER $$\r\nIF 1 THEN DO 1;\nEND IF$$\ndelimiter ;\nDO 2;";
    g_autoptr(GArray) found = sql_split(scanner_for(SQL_MYSQL, script), NULL);
    const SqlStatement *statements = (const SqlStatement *)found->data;
    g_assert_cmpuint(found->len, ==, 2);
    g_assert_cmpstr(statements[0].sql, ==, "IF 1 THEN DO 1;\nEND IF");
    g_assert_cmpint(statements[0].line, ==, 3);
    g_assert_cmpint(statements[1].line, ==, 6);
}

static void casts_slices_labels_and_quotes_hold_no_parameter(void)
{
    static const struct {
        SqlDialect dialect;
        const char *sql;
    } cases[] = {
        {SQL_POSTGRES, ":a::int, x[1:n], f(y := 1), $q$ :no $q$, '1'::text, (:b_2) -- :no"},
        {SQL_MYSQL, "l:LOOP SET @x:=:a, `:no` = '\\' :no' # :no\n+:b_2"},
        {SQL_SQLITE, "'12:no' [:no] /* :no */ :a||:b_2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) found = g_string_new(NULL);
        SqlScanner scanner = scanner_for(cases[i].dialect, cases[i].sql);
        for (SqlToken token; (token = sql_scan(&scanner)).kind != SQL_TOKEN_END;)
            if (token.kind == SQL_TOKEN_PARAMETER)
                g_string_append_len(found, token.start, (gssize)token.size);
        g_assert_cmpstr(found->str, ==, ":a:b_2");
    }
}

static void any_text_is_split_or_refused_for_what_it_leaves_open(void)
{
    static const char *const pieces[] = {"'", "\"", "`",   "[",  "]",      "\\",  "$",         "a",
                                         "E", ":",  ";",   "/*", "*/",     "--",  "#",         "\n",
                                         "(", ")",  "/*!", " ",  "BEGIN ", "END", "DELIMITER "};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 0, 9); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *exact = g_strdup(text->str);
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) found = sql_split(scanner_for(round % 3, exact), &error);
        g_assert_true(found || g_str_has_suffix(error->message, "never closed"));
        for (guint i = 0; found && i < found->len; i++)
            g_assert_nonnull(strstr(exact, g_array_index(found, SqlStatement, i).sql));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_semicolon_inside_sqlite_text_or_a_trigger_ends_nothing);
    ADD_TEST(a_semicolon_inside_postgres_text_or_a_function_ends_nothing);
    ADD_TEST(a_semicolon_inside_mysql_text_or_a_routine_ends_nothing);
    ADD_TEST(delimiter_lines_are_followed_and_lines_are_counted);
    ADD_TEST(casts_slices_labels_and_quotes_hold_no_parameter);
    ADD_TEST(any_text_is_split_or_refused_for_what_it_leaves_open);
    return g_test_run();
}
