#include "formats/crontab.h"
#include "formats/conversion_support.h"

#include <stdlib.h>

static JobSet *crontab(const char *text)
{
    return convert_source((JobSource){"my.crontab", "/srv"}, text);
}

static void every_sample_means_what_it_does_to_cron(void)
{
    if (!have_samples())
        return;
    static const char *const keys[] = {"user", "schedule", "command", "stdin"};
    g_autoptr(GPtrArray) rows = read_table(CONFORMANCE "/crontabs/expected.tsv");
    for (guint i = 0, rows_of_file = 1; i < rows->len; i++, rows_of_file++) {
        char **row = rows->pdata[i];
        g_autoptr(JobSet) set =
            convert_file(CONFORMANCE "/crontabs", row[0], g_str_has_prefix(row[0], "system-"));
        assert_problem_count(set, PROBLEM_ERROR, 0);
        guint index = rows_of_file - 1;
        g_assert_cmpint(job_at(set, index)->line, ==, strtol(row[1], NULL, 10));
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++) {
            g_autofree char *expected = g_strcompress(row[2 + key]);
            assert_key(set, index, keys[key], g_str_equal(expected, "-") ? NULL : expected);
        }
        if (i + 1 == rows->len || !g_str_equal(row[0], *(char **)rows->pdata[i + 1])) {
            g_assert_cmpuint(set->jobs->len, ==, rows_of_file);
            rows_of_file = 0;
        }
    }
}

static void a_line_runs_at_home_and_may_overlap(void)
{
    g_autoptr(JobSet) set = crontab("30 2 * * mon-fri backup --all\n@every 5m poll\n@reboot up\n");
    g_assert_cmpuint(set->problems->len, ==, 0);
    assert_key(set, 0, "schedule", "30 2 * * mon-fri");
    assert_key(set, 0, "command", "backup --all");
    assert_key(set, 0, "dir", "~");
    assert_key(set, 0, "overlap", "allow");
    assert_key(set, 1, "schedule", "@every 5m");
    assert_key(set, 1, "command", "poll");
    assert_key(set, 2, "schedule", "@reboot");
}

static void line_ends_tabs_and_a_byte_order_mark_change_nothing(void)
{
    static const char *const variants[] = {
        "A=b\r\n# Nightly\r\n0 2 * * * backup\r\n",
        "A=b\n# Nightly\n0 2 * * * backup",
        "\ufeffA=b\n# Nightly\n0 2 * * * backup\n",
        "\tA\t=\tb\t\n\t#\tNightly\n  0\t2  *\t*\t*\t\tbackup\n",
    };
    g_autoptr(JobSet) clean = crontab("A=b\n# Nightly\n0 2 * * * backup\n");
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autoptr(JobSet) set = crontab(variants[i]);
        g_assert_cmpstr(job_at(set, 0)->name, ==, job_at(clean, 0)->name);
        g_assert_cmpstr(job_at(set, 0)->definition, ==, job_at(clean, 0)->definition);
    }
}

static void a_bare_percent_starts_the_input_and_an_escaped_one_does_not(void)
{
    static const char *const cases[][3] = {
        {"date +\\%F", "date +%F", NULL},
        {"date '+%F'", "date '+", "F'\n"},
        {"mail joe%Hi,%%50\\% off%", "mail joe", "Hi,\n\n50% off\n"},
        {"echo a\\\\b \\n", "echo a\\b \\n", NULL},
        {"echo \\\\%a\\\\b", "echo \\", "a\\\\b\n"},
        {"cat%", "cat", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("@daily ", cases[i][0], NULL);
        g_autoptr(JobSet) set = crontab(text);
        assert_key(set, 0, "command", cases[i][1]);
        assert_key(set, 0, "stdin", cases[i][2]);
        if (cases[i][2])
            assert_problem(set, PROBLEM_WARNING, 1, "bare %");
    }
}

static void a_line_sees_the_variables_above_it_as_cron_reads_them(void)
{
    g_autoptr(JobSet) set = crontab("@daily a\n"
                                    "A = one two  \n'B C'=\" x \"\nD=\nE='$A'\nF=50%\n"
                                    "@daily b\n"
                                    "A=three\nLOGNAME=other\n"
                                    "@daily X=1 c\n");
    assert_key(set, 0, "env", NULL);
    assert_key(set, 1, "env", "{'A':'one two','B C':' x ','D':'','E':'$A','F':'50%'}");
    assert_key(set, 2, "env", "{'A':'three','B C':' x ','D':'','E':'$A','F':'50%'}");
    assert_key(set, 2, "command", "X=1 c");
    assert_problem(set, PROBLEM_WARNING, 9, "LOGNAME");
}

static void no_mailto_keeps_the_jobs_from_running(void)
{
    static const struct {
        const char *value, *notify;
        size_t warnings;
    } cases[] = {
        {"root admin", "{'when':'output','email':'root, admin'}"},
        {"root\ta@x.org ,, b@x.org", "{'when':'output','email':'root, a@x.org, b@x.org'}"},
        {"Ops <a@x.org>, root adm", "{'when':'output','email':'Ops <a@x.org>, root, adm'}"},
        {"a@x.org # the team", "{'when':'output','email':'a@x.org'}", 1},
        {"a@x.org (Ops), b@", "{'when':'output','email':'a@x.org'}", 1},
        {"\" \"", "{'when':'never'}"},
        {"/dev/null", "{'when':'never'}"},
        {"root@", NULL, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("MAILTO=x\nMAILTO=%s\n@daily a\n", cases[i].value);
        g_autoptr(JobSet) set = crontab(text);
        assert_problem_count(set, PROBLEM_ERROR, 0);
        assert_problem_count(set, PROBLEM_WARNING, cases[i].warnings);
        assert_key(set, 0, "notify", cases[i].notify);
    }
}

static void the_special_variables_become_keys(void)
{
    g_autoptr(JobSet) set =
        crontab("TZ=Asia/Tokyo\n@daily a\n"
                "CRON_TZ=Europe/Berlin\nSHELL=/bin/bash\nHOME=/srv\nMAILTO=ops\n"
                "@daily b\n@daily -n c\n"
                "MAILTO=\"\"\nCRON_TZ=\n@daily d\n");
    assert_problem(set, PROBLEM_NOTE, 1, "CRON_TZ");
    assert_key(set, 0, "timezone", NULL);
    assert_key(set, 0, "env", "{'TZ':'Asia/Tokyo'}");
    assert_key(set, 1, "timezone", "Europe/Berlin");
    assert_key(set, 1, "shell", "/bin/bash");
    assert_key(set, 1, "dir", "/srv");
    assert_key(set, 1, "notify", "{'when':'output','email':'ops'}");
    assert_key(set, 2, "notify", "{'when':'failure','email':'ops'}");
    assert_key(set, 2, "command", "c");
    assert_key(set, 3, "notify", "{'when':'never'}");
    assert_key(set, 3, "timezone", NULL);
}

static void system_crontabs_have_a_user_column(void)
{
    const JobSource sources[] = {
        {"jobs", "/srv", true}, {"backup", "/etc/cron.d"}, {"/etc/crontab", "/etc"}};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_autoptr(JobSet) set = convert_source(sources[i], "@daily root a\n0 1 * * * /bin/b c\n");
        assert_key(set, 0, "user", "root");
        assert_key(set, 0, "command", "a");
        g_assert_cmpint(assert_problem(set, PROBLEM_ERROR, 2, "names a user")->column, ==, 11);
    }
}

static void a_line_parked_on_31_february_has_no_schedule(void)
{
    g_autoptr(JobSet) set = crontab("0 0 31 2 * backup\n");
    assert_key(set, 0, "schedule", NULL);
    assert_problem(set, PROBLEM_NOTE, 1, "only when asked");
}

static void comments_directly_above_a_line_describe_it(void)
{
    static const char *const cases[][2] = {
        {"####\n# Saves the\n#   database ##\n#\n", "Saves the database"},
        {"# Far above\n\n", NULL},
        {"# Of the path\nPATH=/bin\n", NULL},
        {"# Of the old one\n# 0 5 * * * old\n", NULL},
        {"# Header\n# m h  dom mon dow   command\n# Saves\n", "Saves"},
        {"# .-- minute (0 - 59)\n# |  .-- hour\n# |  |\n", NULL},
        {"# For more, see the manual pages of crontab(5)\n#\n", NULL},
        {"#\u00a0Saves\u00a0it\n", "Saves it"},
        {"# 2 copies a day\n", "2 copies a day"},
        {"# Gr\xfcn\n", "Gr\ufffdn"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(cases[i][0], "@daily a\n@daily b\n", NULL);
        g_autoptr(JobSet) set = crontab(text);
        assert_key(set, 0, "description", cases[i][1]);
        assert_key(set, 1, "description", NULL);
    }
}

static void a_name_starts_with_the_program(void)
{
    static const char *const cases[][2] = {
        {"/usr/local/bin/backup.sh >/dev/null 2>&1", "backup-"},
        {"cd /srv && LANG=C sudo -u app nice -n 19 php8.2 bin/reindex.php", "reindex-"},
        {"flock -w 15 /run/lock/a.lock timeout 5m rsync -a x y", "rsync-"},
        {"if [ -x /bin/scrub ]; then /bin/scrub; fi", "scrub-"},
        {"sleep $((RANDOM / 60)); bash -c \"report --all\"", "report-"},
        {"sh < script", "sh-"},
        {"sleep 5", "job-"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("@daily ", cases[i][0], NULL);
        g_autoptr(JobSet) set = crontab(text);
        const char *name = job_at(set, 0)->name;
        g_autofree char *stem = g_strndup(name, strlen(name) - 8);
        g_assert_cmpstr(stem, ==, cases[i][1]);
    }
}

/* The literal name guards the history of every job that was ever applied. */
static void a_name_depends_only_on_its_own_line(void)
{
    g_autoptr(JobSet) set = crontab("A=b\n0 3 * * * backup\n# Moved\n0  2 * * *  backup \n"
                                    "0 2 * * * backup\n0 2 * * * backup%in\n");
    g_assert_cmpstr(job_at(set, 1)->name, ==, "backup-ee39c06e");
    g_assert_cmpstr(job_at(set, 2)->name, ==, "backup-ee39c06e-2");
    g_assert_false(g_str_has_prefix(job_at(set, 0)->name, "backup-ee39c06e"));
    g_assert_false(g_str_has_prefix(job_at(set, 3)->name, "backup-ee39c06e"));
}

typedef struct {
    const char *text;
    int column;
    const char *words;
} Finding;

static void assert_findings(Severity severity, const Finding *findings)
{
    for (; findings->text; findings++) {
        g_autoptr(JobSet) set = crontab(findings->text);
        g_assert_cmpint(assert_problem(set, severity, 1, findings->words)->column, ==,
                        findings->column);
        assert_problem_count(set, severity, 1);
    }
}

static void an_error_points_at_its_field(void)
{
    static const Finding errors[] = {
        {"0\t  25 * * * a", 5, "0-23"},
        {"0 0 * * 1,9 a", 11, "9"},
        {"0 0 * * /bin/a b", 9, ""},
        {"@dayly a", 1, "@daily"},
        {"0 0 *", 6, "five time fields"},
        {"0 0 * * * ", 11, "command"},
        {"0\u00a00 * * * a b", 2, "no-break space"},
        {"@daily echo ä \xfc", 15, "not UTF-8"},
        {"A\u00a0=b", 2, "no-break space"},
        {"\033[32m# Nightly", 1, "invisible"},
        {"A=\"open", 3, "must end"},
        {"export A=b", 1, "export"},
        {"Nightly jobs", 1, "a line starts with"},
        {"CRON_TZ=Mars/Olympus", 9, "Mars/Olympus"},
        {NULL},
    };
    assert_findings(PROBLEM_ERROR, errors);
}

static void likely_mistakes_get_a_warning(void)
{
    static const Finding warnings[] = {
        {"@daily tar cf ä-$(date +%F).tar .", 25, "bare %"},
        {"0 0 1-7 * mon a", 5, "both day fields"},
        {"@daily pg_dump shop | gzip > a", 21, "pipe"},
        {"PATH=/opt/bin:$PATH", 15, "expanded"},
        {"A=b # why", 5, "part of the value"},
        {"@daily a &>/dev/null", 10, "bash syntax"},
        {"@daily cd x && source env && a", 16, "bash syntax"},
        {"* 3 * * * a", 1, "60 times"},
        {"*/45 * * * * a", 1, "one gap is 15"},
        {"*/90 * * * * a", 1, "exceeds"},
        {"0 0 12 * * ? a", 12, "sixth"},
        {"@daily a\u00a0b", 9, "no-break space"},
        {"@daily a \\", 10, "continue"},
        {"@daily root a\n@daily root b", 8, "--system"},
        {NULL},
    };
    assert_findings(PROBLEM_WARNING, warnings);
}

static void ordinary_lines_get_no_warning(void)
{
    g_autoptr(JobSet) set = crontab("SECRET=pa$$word\nLITERAL='$HOME'\n"
                                    "*/15 8-18 * * mon-fri a || b\n"
                                    "* 9-17 * * * grep 'a|b' file >log 2>&1\n"
                                    "0 */6 */2 * * echo hi | mail joe\n"
                                    "5-55/10 * * * * a $(b | c) --source x # d | e\n"
                                    "@daily bash -c \"source env; a &>log\"\n"
                                    "@daily 7z a backup\n"
                                    "SHELL=/bin/bash\n"
                                    "@daily set -o pipefail; source env; a | b &>log\n");
    g_autofree char *problems = all_problems(set);
    g_assert_cmpstr(problems, ==, "");
    g_assert_cmpuint(set->jobs->len, ==, 7);
}

static void a_crontab_is_told_from_other_formats(void)
{
    g_assert_true(crontab_recognise("# jobs:\n\n*/5 * * * * echo a: b\n"));
    g_assert_true(crontab_recognise("PATH=/bin:/usr/bin\n"));
    g_assert_true(crontab_recognise("A title\n@daily a\n"));
    g_assert_true(crontab_recognise("# 0 5 * * * disabled\n"));
    g_assert_false(crontab_recognise("# 0 5 * * * a\njobs:\n  a:\n    command: A=b c\n"));
    g_assert_false(crontab_recognise("{\"jobs\": {}}"));
    g_assert_false(crontab_recognise("[Timer]\nOnCalendar=daily\n"));
    g_assert_false(crontab_recognise(""));
}

static void input_past_the_limits_is_refused(void)
{
    g_autofree char *filler = g_strnfill(CRONTAB_MAX_LINE_BYTES, 'a');
    g_autofree char *text = g_strconcat("# ", filler, "\n@daily ", filler, NULL);
    g_autoptr(JobSet) set = crontab(text);
    assert_problem(set, PROBLEM_ERROR, 2, "128 KiB");
    assert_problem_count(set, PROBLEM_ERROR, 1);
}

static void any_line_makes_a_job_or_an_error(void)
{
    static const char *const pieces[] = {"* ",  "* * * * * ", "0 ", "@daily ", "@every ", "-",
                                         "-n ", "/",          "%",  "\\",      "\"",      "'",
                                         "=",   "|",          "&",  "$",       "(",       "#",
                                         "\t",  "a",          "ä",  "\xfc",    "flock ",  "-u "};
    g_autoptr(GRand) random = g_rand_new_with_seed(16);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new(pieces[round % 7]);
        for (int count = g_rand_int_range(random, 0, 10); count > 0; count--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(JobSet) set = convert_source((JobSource){"a.crontab", "/", round % 2}, text->str);
        g_autofree char *problems = all_problems(set);
        g_assert_true(g_utf8_validate(problems, -1, NULL));
        g_assert_true(set->jobs->len || problems_count(set->problems, PROBLEM_ERROR) ||
                      strchr(text->str, '='));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(every_sample_means_what_it_does_to_cron);
    ADD_TEST(a_line_runs_at_home_and_may_overlap);
    ADD_TEST(line_ends_tabs_and_a_byte_order_mark_change_nothing);
    ADD_TEST(a_bare_percent_starts_the_input_and_an_escaped_one_does_not);
    ADD_TEST(a_line_sees_the_variables_above_it_as_cron_reads_them);
    ADD_TEST(no_mailto_keeps_the_jobs_from_running);
    ADD_TEST(the_special_variables_become_keys);
    ADD_TEST(system_crontabs_have_a_user_column);
    ADD_TEST(a_line_parked_on_31_february_has_no_schedule);
    ADD_TEST(comments_directly_above_a_line_describe_it);
    ADD_TEST(a_name_starts_with_the_program);
    ADD_TEST(a_name_depends_only_on_its_own_line);
    ADD_TEST(an_error_points_at_its_field);
    ADD_TEST(likely_mistakes_get_a_warning);
    ADD_TEST(ordinary_lines_get_no_warning);
    ADD_TEST(a_crontab_is_told_from_other_formats);
    ADD_TEST(input_past_the_limits_is_refused);
    ADD_TEST(any_line_makes_a_job_or_an_error);
    return g_test_run();
}
