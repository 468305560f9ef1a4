/* Answers recorded from Debian cron, Quartz and systemd, which are kept outside the project. */
#include "support.h"

#include <string.h>

#define FOLDER "../shared/conformance"
#define TIMES_IN_ROW 5

/* `row` is the expression, the zone, the starting instant and the expected answer. */
static void check_row(char **row, Dialect dialect)
{
    g_autoptr(GError) error = NULL;
    TextSpan culprit = {SIZE_MAX, 0};
    g_autoptr(Schedule) schedule =
        schedule_parse(row[0], dialect, zone_named(row[1]), system_zones(), &culprit, &error);
    g_autofree char *answer =
        schedule ? next_times(schedule, &(Rhythm){0}, at(row[2]), TIMES_IN_ROW) : g_strdup("ERROR");
    if (strcmp(answer, row[3]) != 0) {
        g_test_message("\"%s\" in %s after %s: expected %s, got %s", row[0], row[1], row[2], row[3],
                       error ? error->message : answer);
        g_test_fail();
    }
    if (schedule) {
        g_autofree char *description = schedule_describe(schedule);
        g_assert_true(g_str_has_prefix(description, "At ") ||
                      g_str_has_prefix(description, "Every "));
    } else {
        g_assert_error(error, DULY_ERROR, DULY_ERROR_INVALID);
        g_assert_cmpuint(culprit.offset + culprit.length, <=, strlen(row[0]));
    }
}

static void check_table(const char *name, void (*check)(char **columns))
{
    g_autofree char *path = g_build_filename(FOLDER, name, NULL);
    g_autofree char *table = NULL;
    if (!g_file_get_contents(path, &table, NULL, NULL)) {
        g_test_skip(FOLDER " is absent");
        return;
    }
    int rows = 0;
    char *rest = table;
    strsep(&rest, "\n");
    for (char *line; (line = strsep(&rest, "\n")) && *line; rows++) {
        g_auto(GStrv) columns = g_strsplit(line, "\t", -1);
        g_assert_cmpuint(g_strv_length(columns), ==, 6);
        check(columns);
    }
    g_assert_cmpint(rows, >, 0);
}

static void check_forced_and_recognised(char **columns)
{
    Dialect dialect;
    g_assert_true(dialect_parse(columns[0], &dialect, NULL));
    check_row(columns + 1, dialect);
    if (strcmp(columns[4], "ERROR") != 0)
        check_row(columns + 1, DIALECT_ANY);
}

static void check_timer(char **columns)
{
    check_row(columns + 2, DIALECT_SYSTEMD);
}

static void every_row_agrees(const void *name)
{
    check_table(name, check_forced_and_recognised);
}

static void real_timers_agree(void)
{
    check_table("timers/expected.tsv", check_timer);
}

int main(int argc, char **argv)
{
    static const char *const tables[] = {"cron.tsv",    "quartz.tsv",      "systemd.tsv",
                                         "dst.tsv",     "peer-suites.tsv", "systemd-suite.tsv",
                                         "reported.tsv"};
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *path = g_strconcat("/every_row_agrees/", tables[i], NULL);
        g_test_add_data_func(path, tables[i], every_row_agrees);
    }
    ADD_TEST(real_timers_agree);
    return g_test_run();
}
