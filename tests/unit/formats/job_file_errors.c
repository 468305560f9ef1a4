#include "formats/job_file_testing.h"
#include "testing.h"

#define JOB "jobs:\n  a:\n"

static const struct {
    const char *text;
    int line, column;
    const char *words;
} MISTAKES[] = {
    {JOB "    schedule: */5 * * * *\n", 3, 15, "put quotes around the schedule"},
    {JOB "    schedule: * * * * *\n", 3, 15, "put quotes around the schedule"},
    {JOB "    schedule:\n    - Mon 06:00\n    - @daily\n", 5, 7, "put quotes around the schedule"},
    {JOB "    hosts: *.example.org\n", 3, 12, "put quotes around the value"},
    {JOB "    hosts: *web\n", 3, 12, "no anchor \"&web\""},
    {JOB "\tcommand: x\n", 3, 1, "indent with spaces"},
    {JOB "    command: x\n\ttimeout: 1h\n", 4, 1, "indent with spaces"},
    {JOB "    command: echo a: b\n", 3, 20, "put quotes around the value"},
    {JOB "    command: \"a b\" c\n", 3, 20, "put quotes around the whole value"},
    {JOB "    command: [ -f x ] && y\n", 3, 24, "put quotes around the whole value"},
    {JOB "    command: ! test -f x\n", 3, 14, "starts with \"!\""},
    {JOB "    command: {{ x }}\n", 3, 15, "starts with \"{\""},
    {JOB "    command: \"grep \\d\"\n", 3, 20, "use single quotes"},
    {JOB "    command: \"a\\0b\"\n", 3, 14, "NUL"},
    {JOB "    command: \"x\n  b:\n", 3, 14, "never closed"},
    {JOB "    tags: [a, b\n    command: x\n", 3, 11, "never closed"},
    {JOB "    env: {A: ${B}}\n", 3, 15, "needs quotes"},
    {JOB "    env: {A: x,y}\n    command: x\n", 3, 16, "contains a comma"},
    {JOB "    env: { A: x,y }\n    command: x\n", 3, 17, "contains a comma"},
    {JOB "    command: x\n   timeout: 1h\n", 4, 4, "not indented like"},
    {JOB "    command: x\n     timeout: 1h\n", 4, 13, "indentation"},
    {JOB "    owner: o\n    command:x\n", 4, 5, "space after the colon"},
    {JOB "    command:\u00a0x\n    owner: o\n", 3, 13, "no-break space"},
    {"jobs:\n\u00a0\u00a0a:\n", 2, 1, "no-break space"},
    {"```yaml\njobs:\n```\n", 1, 1, "Markdown"},
    {JOB "    command: caf\xe9\n", 3, 17, "not valid UTF-8"},
    {JOB "    command: \x1b[0m\n", 3, 14, "control character"},
    {JOB "    command: x\n    command: y\n", 4, 5, "already set on line 3"},
    {JOB "    command: x\n    <<: y\n", 4, 5, "merges a mapping"},
    {JOB "    owner: o\n", 2, 3, "needs a \"command\""},
    {"jobs:\njobs:\n", 2, 1, "already set on line 1"},
    {"backup:\n  command: x\n", 1, 1, "belongs under \"jobs:\""},
    {"timezone: UTC\n", 1, 1, "under \"defaults:\""},
    {"default: {timeout: 1h}\n", 1, 1, "did you mean \"defaults\"?"},
    {"jobs:\n- name: a\n", 1, 1, "not a list"},
    {"- name: a\n", 1, 1, "starts with \"jobs:\""},
    {"jobs:\n---\njobs:\n", 2, 1, "one YAML document"},
    {"connections: {a: oracle://db}\n", 1, 18, "expected a SQLite file's path, postgresql://"},
    {"defaults: {timeout: 5}\njobs:\n", 1, 21, "needs a unit"},
    {"defaults: {timeout: 5m}\n", 1, 1, "no \"jobs:\""},
    {"groups: {g: {slot: 1}}\n", 1, 14, "did you mean \"slots\"?"},
    {"connections: {a: {url: \"mysql://db\", host: x}}\n", 1, 38, "expected url or password"},
    {JOB "    http: {url: \"http://h\", bearer: x}\n", 3, 29, "did you mean \"auth\"?"},
    {JOB "    http: {url: \"http://h\", timeout: 5s}\n", 3, 29,
     "belongs to the job, beside \"http\""},
    {"x-a: &a [*a]\n", 1, 10, "no anchor"},
};

static void assert_one_problem(const JobSet *set, const char *words)
{
    g_assert_cmpuint(set->problems->len, >, 0);
    assert_contains(((Problem *)set->problems->pdata[0])->message, words);
    g_assert_cmpuint(set->problems->len, ==, 1);
}

static void each_common_mistake_gets_advice_at_its_place(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MISTAKES); i++) {
        g_test_message("%s", MISTAKES[i].words);
        g_autoptr(JobSet) set = read_file(MISTAKES[i].text);
        assert_one_problem(set, MISTAKES[i].words);
        const Problem *problem = set->problems->pdata[0];
        g_assert_cmpint(problem->line, ==, MISTAKES[i].line);
        g_assert_cmpint(problem->column, ==, MISTAKES[i].column);
        g_assert_cmpuint(set->jobs->len, ==, 0);
    }
}

static void assert_report(const char *text, const char *expected)
{
    g_autoptr(JobSet) set = read_file(text);
    g_autoptr(GString) report = g_string_new(NULL);
    for (guint i = 0; i < set->problems->len; i++) {
        g_autofree char *formatted = problem_format(set->problems->pdata[i]);
        g_string_append_printf(report, "%s\n", formatted);
    }
    g_assert_cmpstr(report->str, ==, expected);
}

static void every_error_is_listed_in_order_with_its_culprit_marked(void)
{
    assert_report(JOB "    timout: 1h\n"
                      "    command: x\n"
                      "    schedule: \"0 25 * * *\"\n"
                      "  b: {command: äö, schedule: ['@daily', 61 * * * *]}\n"
                      "  a: {command: x}\n",
                  "jobs.yaml:3:5: job \"a\": unknown key \"timout\"; did you mean \"timeout\"?\n"
                  "    timout: 1h\n"
                  "    ^~~~~~\n"
                  "jobs.yaml:5:18: job \"a\": hour 25 is out of range (0-23)\n"
                  "    schedule: \"0 25 * * *\"\n"
                  "                 ^~\n"
                  "jobs.yaml:6:41: job \"b\": minute 61 is out of range (0-59)\n"
                  "  b: {command: äö, schedule: ['@daily', 61 * * * *]}\n"
                  "                                        ^~\n"
                  "jobs.yaml:7:3: job \"a\": the name is already used on line 2\n"
                  "  a: {command: x}\n"
                  "  ^\n");
}

static void an_error_that_jobs_share_is_listed_once_where_it_stands(void)
{
    assert_report("x-base: &base {command: x, lease: 1s}\n"
                  "jobs: {a: *base, b: {<<: *base, env: {B: b}}}\n"
                  "defaults:\n"
                  "  env: {A: [x]}\n",
                  "jobs.yaml:1:35: lease: must be at least 10s\n"
                  "x-base: &base {command: x, lease: 1s}\n"
                  "                                  ^~\n"
                  "jobs.yaml:4:12: env.A: expected text, not a list\n"
                  "  env: {A: [x]}\n"
                  "           ^~~\n");
}

static void a_faulty_calendar_is_not_blamed_on_its_jobs(void)
{
    g_autoptr(JobSet) set = read_file("calendars: {h: 2027-13-01}\n" JOB "    command: x\n"
                                      "    except: h\n");
    assert_one_problem(set, "calendar \"h\": month 13");
}

static void what_is_not_text_is_refused(void)
{
    g_autoptr(JobSet) with_nul = read_bytes("jobs:\n\0", 7);
    assert_one_problem(with_nul, "NUL byte");
    g_assert_cmpint(((Problem *)with_nul->problems->pdata[0])->line, ==, 2);
    g_autoptr(JobSet) cut_short = read_bytes("\xff\xfej\0o", 5);
    assert_one_problem(cut_short, "UTF-16");
    g_autoptr(JobSet) huge = read_bytes("", JOB_SET_MAX_BYTES + 1);
    assert_one_problem(huge, "256 MiB");
}

static void nesting_is_bounded_also_through_aliases(void)
{
    g_autofree char *brackets = g_strnfill(100000, '[');
    g_autoptr(JobSet) written = read_file(brackets);
    assert_one_problem(written, "32 levels");

    g_autoptr(GString) text = g_string_new("x-0: &a []\n");
    for (int i = 1; i < 100; i++)
        g_string_append_printf(text, "x-%d: &a [*a]\n", i);
    g_autoptr(JobSet) aliased = read_file(text->str);
    assert_one_problem(aliased, "32 levels");
}

static void aliases_cannot_blow_a_small_file_up(void)
{
    g_autoptr(GString) text = g_string_new("x-0: &a lol\n");
    for (int i = 1; i < 10; i++)
        g_string_append_printf(text, "x-%d: &a [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n", i);
    g_autoptr(JobSet) set = read_file(text->str);
    assert_one_problem(set, "100000 values");
}

static void defaults_cannot_blow_a_small_file_up(void)
{
    g_autofree char *input = g_strnfill(500000, 'x');
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "defaults: {stdin: %s}\njobs:\n", input);
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(text, "  j%d: {handler: h}\n", i);
    g_autoptr(JobSet) set = read_file(text->str);
    assert_one_problem(set, "add more than the limit");
}

static void a_long_list_of_errors_is_cut_and_says_so(void)
{
    g_autoptr(GString) text = g_string_new("jobs:\n");
    for (int i = 0; i < 2 * JOB_SET_MAX_PROBLEMS; i++)
        g_string_append_printf(text, "  j%d:\n", i);
    g_autoptr(JobSet) set = read_file(text->str);
    g_assert_cmpuint(set->problems->len, ==, JOB_SET_MAX_PROBLEMS + 1);
    g_assert_cmpstr(((Problem *)set->problems->pdata[999])->source_line, ==, "  j999:");
    assert_contains(((Problem *)set->problems->pdata[1000])->message, "too many");
}

static void a_damaged_file_gives_jobs_or_errors_with_a_place(void)
{
    static const char sample[] = "x-b: &b {timeout: 1h, env: {A: ä}}\n"
                                 "jobs:\n  a:\n    <<: *b\n    schedule: [\"0 2 * * *\"]\n"
                                 "    command: |\n      x\n    except: h\n"
                                 "  b: {handler: {name: h, args: {n: 1}}, after: {job: a}}\n"
                                 "defaults: {retry: 2, dir: w}\ncalendars: {h: [2027-01-01]}\n";
    static const char damage[] = " \n\t\r:-[]{},&*!|>'\"#~?<@\\a0\xc3";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = g_strdup(sample);
        for (int i = g_rand_int_range(random, 1, 4); i > 0; i--)
            text[g_rand_int_range(random, 0, sizeof sample - 1)] =
                damage[g_rand_int_range(random, 0, sizeof damage - 1)];
        g_autoptr(JobSet) set = read_file(text);
        for (guint i = 0; i < set->problems->len; i++) {
            const Problem *problem = set->problems->pdata[i];
            g_autofree char *formatted = problem_format(problem);
            g_assert_true(problem->line > 0 && problem->column > 0);
            g_assert_true(g_utf8_validate(formatted, -1, NULL));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(each_common_mistake_gets_advice_at_its_place);
    ADD_TEST(every_error_is_listed_in_order_with_its_culprit_marked);
    ADD_TEST(an_error_that_jobs_share_is_listed_once_where_it_stands);
    ADD_TEST(a_faulty_calendar_is_not_blamed_on_its_jobs);
    ADD_TEST(what_is_not_text_is_refused);
    ADD_TEST(nesting_is_bounded_also_through_aliases);
    ADD_TEST(aliases_cannot_blow_a_small_file_up);
    ADD_TEST(defaults_cannot_blow_a_small_file_up);
    ADD_TEST(a_long_list_of_errors_is_cut_and_says_so);
    ADD_TEST(a_damaged_file_gives_jobs_or_errors_with_a_place);
    return g_test_run();
}
