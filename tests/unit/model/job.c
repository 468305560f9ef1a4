#include "model/declarations.h"
#include "model/job_keys.h"

#include "model/definitions.h"
#include "testing.h"

static JobContext context = {.default_zone = "Europe/Berlin"};

static Job *parse(const char *definition)
{
    g_autoptr(json_t) json = json_of(definition);
    g_autoptr(GPtrArray) problems = problems_new();
    Job *job = job_parse("feed", json, &context, problems);
    if (problems->len)
        g_error("%s", problem_format(problems->pdata[0]));
    return job;
}

/* A job with a command and these keys. */
static Job *parse_keys(const char *keys)
{
    g_autofree char *definition = g_strdup_printf("{'command': 'x', %s}", keys);
    return parse(definition);
}

static DulyTime next_after(const Job *job, const char *time)
{
    return timetable_next(job->timetable, &(Rhythm){0}, at(time));
}

static void assert_names(const char **names, const char *expected)
{
    g_autofree char *joined = g_strjoinv("|", (char **)names);
    g_assert_cmpstr(joined, ==, expected);
}

static void a_bare_job_has_the_documented_defaults(void)
{
    g_autoptr(Job) job = parse("{'command': 'true'}");
    assert_json(job->definition, "{'command': 'true'}");
    g_assert_cmpstr(job->kind, ==, "command");
    g_assert_cmpstr(job->command.line, ==, "true");
    g_assert_cmpstr(zone_name(timetable_zone(job->timetable)), ==, "Europe/Berlin");
    g_assert_cmpint(next_after(job, "2027-01-01T00:00:00Z"), ==, DULY_NEVER);
    g_assert_cmpint(job->enabled, ==, SWITCH_UNSET);
    g_assert_cmpint(job->grace_us, ==, 10 * DULY_MINUTE);
    g_assert_cmpint(job->catch_up, ==, CATCH_UP_LATEST);
    g_assert_cmpint(job->overlap, ==, OVERLAP_QUEUE);
    g_assert_cmpint(job->max_queued, ==, 1);
    g_assert_cmpstr(job->group, ==, "default");
    g_assert_cmpint(job->executor, ==, EXECUTOR_ANY);
    g_assert_cmpint(job->lease_us, ==, 5 * DULY_MINUTE);
    g_assert_cmpint(job->timeout_us, ==, DULY_FOREVER);
    g_assert_cmpint(job->retry.attempts, ==, 1);
    g_assert_false(job->tags[0] || job->locks[0] || job->hosts[0] || job->warn_exit_codes[255]);
    g_assert_false(job->can_dry_run || job->run_on_all || job->env || job->dir);
}

static void text_is_read_as_the_type_that_its_key_asks_for(void)
{
    g_autoptr(Job) job = parse_keys(
        "'enabled': 'No', 'grace': 'forever', 'catch_up': 'all', 'overlap': 'Replace',"
        "'max_queued': '7', 'locks': ['a', 'b', 'a'], 'group': 'data', 'priority': '-3',"
        "'hosts': 'web*', 'run_on': 'all', 'executor': 'service', 'lease': '10s', 'timeout': '2h',"
        "'chunk': {'size': '50', 'pause': '1s'}, 'warn_exit_codes': ['24', 255], 'tags': 't',"
        "'description': 'd', 'owner': 'o', 'user': 'u', 'dir': '~/x', 'stdin': 'i', 'shell': 's'");
    g_assert_cmpint(job->enabled, ==, SWITCH_OFF);
    g_assert_cmpint(job->grace_us, ==, DULY_FOREVER);
    g_assert_cmpint(job->catch_up, ==, CATCH_UP_ALL);
    g_assert_cmpint(job->overlap, ==, OVERLAP_REPLACE);
    g_assert_cmpint(job->max_queued, ==, 7);
    g_assert_cmpint(job->priority, ==, -3);
    g_assert_true(job->run_on_all);
    g_assert_cmpint(job->executor, ==, EXECUTOR_SERVICE);
    g_assert_cmpint(job->lease_us, ==, 10 * DULY_SECOND);
    g_assert_cmpint(job->timeout_us, ==, 2 * DULY_HOUR);
    g_assert_cmpint(job->chunk.size, ==, 50);
    g_assert_cmpint(job->chunk.pause_us, ==, DULY_SECOND);
    g_assert_true(job->warn_exit_codes[24] && job->warn_exit_codes[255]);
    g_assert_false(job->warn_exit_codes[1]);
    assert_names(job->locks, "a|b");
    assert_names((const char *[]){job->hosts[0], job->tags[0], job->group, job->description,
                                  job->owner, job->user, job->dir, job->input, job->shell, NULL},
                 "web*|t|data|d|o|u|~/x|i|s");
}

static void the_canonical_form_is_typed_ordered_and_stable(void)
{
    static const char *const cases[][2] = {
        {"'priority': '05', 'enabled': 'ON', 'tags': 'a'",
         "{'tags': ['a'], 'enabled': true, 'command': 'x', 'priority': 5}"},
        {"'timeout': '90 Minutes', 'schedule': [' @daily ']",
         "{'schedule': '@daily', 'command': 'x', 'timeout': '90 Minutes'}"},
        {"'timeout': null, 'locks': [], 'env': {}, 'chunk': {}", "{'command': 'x'}"},
        {"'retry': '3', 'precondition': 'p', 'dry_run': 'yes'",
         "{'command': 'x', 'precondition': {'command': 'p'}, 'dry_run': true,"
         " 'retry': {'attempts': 3}}"},
        {"'env': {'Z': 80, 'A': '', 'N': null, 'P': '$PATH'}",
         "{'command': 'x', 'env': {'Z': '80', 'A': '', 'P': '$PATH'}}"},
        {"'after': ['a', {'jobs': ['b', 'c'], 'on': 'always'}, {'job': 'd'}]",
         "{'after': ['a', {'job': 'b', 'on': 'always'}, {'job': 'c', 'on': 'always'}, 'd'],"
         " 'command': 'x'}"},
        {"'notify': {'after': '2', 'email': ['root', 'a@example.org'], 'when': 'output'}",
         "{'command': 'x',"
         " 'notify': {'when': 'output', 'email': 'root, a@example.org', 'after': 2}}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Job) job = parse_keys(cases[i][0]);
        assert_json(job->definition, cases[i][1]);
        g_autoptr(Job) again = parse(cases[i][1]);
        assert_json(again->definition, cases[i][1]);
    }
}

static void a_command_is_a_line_or_a_list(void)
{
    g_autoptr(Job) job = parse("{'command': ['sleep', 5, ''], 'dry_run': 'echo would',"
                               " 'precondition': {'command': ['test', '-f', 'x'],"
                               "                  'otherwise': 'skip', 'message': 'm'}}");
    g_assert_null(job->command.line);
    assert_names(job->command.argv, "sleep|5|");
    g_assert_true(job->can_dry_run);
    g_assert_cmpstr(job->dry_run_command.line, ==, "echo would");
    assert_names(job->precondition.command.argv, "test|-f|x");
    g_assert_true(job->precondition.skips);
    g_assert_cmpstr(job->precondition.message, ==, "m");
}

static void a_handler_runs_in_its_application(void)
{
    g_autoptr(Job) job = parse("{'handler': {'name': 'org.example.Job', 'args': {'days': 3}}}");
    g_assert_cmpstr(job->kind, ==, "handler");
    g_assert_cmpstr(job->handler, ==, "org.example.Job");
    assert_json(job->handler_args, "{'days': 3}");
    g_assert_cmpint(job->executor, ==, EXECUTOR_APP);
    g_autoptr(Job) anywhere = parse("{'handler': 'h', 'executor': 'any'}");
    g_assert_cmpint(anywhere->executor, ==, EXECUTOR_ANY);
}

static void after_lists_each_job_with_its_outcome(void)
{
    g_autoptr(Job) job = parse_keys("'after': ['a', {'job': 'b', 'on': 'failure'}]");
    g_assert_cmpuint(job->after_count, ==, 2);
    g_assert_cmpstr(job->after[0].job, ==, "a");
    g_assert_cmpint(job->after[0].on, ==, AFTER_SUCCESS);
    g_assert_cmpstr(job->after[1].job, ==, "b");
    g_assert_cmpint(job->after[1].on, ==, AFTER_FAILURE);
}

static void intervals_wait_forever_unless_told_otherwise(void)
{
    g_autoptr(Job) interval = parse_keys("'schedule': 'every 90s'");
    g_assert_cmpint(interval->grace_us, ==, DULY_FOREVER);
    g_autoptr(Job) told = parse_keys("'schedule': 'every 90s', 'grace': '1m'");
    g_assert_cmpint(told->grace_us, ==, DULY_MINUTE);
}

static void bounds_and_exceptions_are_read_in_the_jobs_zone(void)
{
    g_autoptr(Job) job = parse_keys(
        "'schedule': '0 23 * * *', 'timezone': 'America/New_York', 'start': '22.12.2027',"
        "'end': '2027-12-28', 'except': ['holidays', '2027-12-27']");
    g_assert_cmpint(next_after(job, "2027-01-01T00:00:00Z"), ==, at("2027-12-22T23:00:00-05:00"));
    g_assert_cmpint(next_after(job, "2027-12-24T12:00:00Z"), ==, at("2027-12-28T23:00:00-05:00"));
    g_assert_cmpint(next_after(job, "2027-12-29T12:00:00Z"), ==, DULY_NEVER);
    g_assert_cmpstr(timetable_exception_at(job->timetable, at("2027-12-25T12:00:00Z")), ==,
                    "holidays");
}

static void jitter_delays_due_times(void)
{
    g_autoptr(Job) job = parse_keys("'schedule': '0 12 * * *', 'timezone': 'UTC', 'jitter': '1h'");
    DulyTime due = next_after(job, "2027-01-01T00:00:00Z");
    g_assert_cmpint(due, >, at("2027-01-01T12:00:00Z"));
    g_assert_cmpint(due, <=, at("2027-01-01T13:00:00Z"));
}

static void the_retry_delay_doubles_up_to_its_cap(void)
{
    g_autoptr(Job) job = parse_keys("'retry': 1000");
    g_assert_cmpint(job_retry_delay_us(job, 1), ==, 30 * DULY_SECOND);
    g_assert_cmpint(job_retry_delay_us(job, 3), ==, 2 * DULY_MINUTE);
    g_assert_cmpint(job_retry_delay_us(job, 999), ==, DULY_HOUR);
    g_autoptr(Job) slow = parse_keys("'retry': {'attempts': 3, 'delay': '2h'}");
    g_assert_cmpint(job_retry_delay_us(slow, 2), ==, 2 * DULY_HOUR);
}

static const struct {
    const char *definition, *key, *words;
} MISTAKES[] = {
    {"'x'", "", "expected keys"},
    {"{}", "", "needs a \"command\", or a key such as"},
    {"{'comand': 'x'}", "/comand", "did you mean \"command\"?"},
    {"{'command': 'x', 'cron': '@daily'}", "/cron", "did you mean \"schedule\"?"},
    {"{'command': 'x', 'retry': {'atempts': 2}}", "/retry/atempts", "did you mean \"attempts\"?"},
    {"{'command': 'x', 'chunk': {'a/b': 2}}", "/chunk/a~1b", "expected size or pause"},
    {"{'command': 'x', 'handler': 'h'}", "/handler", "both \"command\" and \"handler\""},
    {"{'command': ' '}", "/command", "empty"},
    {"{'command': []}", "/command", "empty"},
    {"{'command': ['-f x']}", "/command", "starts with a program"},
    {"{'command': ['a', ['b']]}", "/command/1", "expected text, not a list"},
    {"{'command': 'a\\u0000b'}", "/command", "NUL"},
    {"{'command': 'x', 'keep': {'runs': 'long'}}", "/keep/runs", "is not a duration"},
    {"{'housekeeping': true}", "/housekeeping", "only the built-in job"},
    {"{'command': {'secret': 's'}}", "/command", "a secret cannot stand here"},
    {"{'command': 'x', 'precondition': {'query': 'q'}}", "/precondition", "go together"},
    {"{'command': 'x', 'precondition': {'message': 'm'}}", "/precondition", "expected either"},
    {"{'sql': 'SELECT 1'}", "/sql", "a mapping with"},
    {"{'backup': {'to': 'sftp://host/x'}}", "/backup/to", "not to a URL"},
    {"{'backup': {'to': 'x', 'keep': 0}}", "/backup/keep", "from 1 to"},
    {"{'command': 'x', 'env': ['A=b']}", "/env", "NAME: value"},
    {"{'command': 'x', 'env': {'A=b': ''}}", "/env/A=b", "cannot name a variable"},
    {"{'command': 'x', 'dir': 'logs'}", "/dir", "absolute"},
    {"{'command': 'x', 'dir': '~root'}", "/dir", "absolute"},
    {"{'command': 'x', 'timeout': 30}", "/timeout", "needs a unit"},
    {"{'command': 'x', 'timeout': '0'}", "/timeout", "at least 1ms"},
    {"{'command': 'x', 'lease': '9s'}", "/lease", "at least 10s"},
    {"{'command': 'x', 'lease': 'forever'}", "/lease", "not a duration"},
    {"{'command': 'x', 'enabled': 'maybe'}", "/enabled", "true or false"},
    {"{'command': 'x', 'overlap': 'wait'}", "/overlap", "queue, skip, replace or allow"},
    {"{'command': 'x', 'max_queued': 1001}", "/max_queued", "from 1 to 1000"},
    {"{'command': 'x', 'priority': '1.5'}", "/priority", "whole number"},
    {"{'command': 'x', 'warn_exit_codes': [1, 256]}", "/warn_exit_codes/1", "from 1 to 255"},
    {"{'command': 'x', 'locks': 'a, b'}", "/locks", "as a list: [a, b]"},
    {"{'command': 'x', 'retry': {'delay': '1s'}}", "/retry", "\"attempts\" is missing"},
    {"{'command': 'x', 'retry': {'attempts': 2, 'delay': '2m', 'max_delay': '1m'}}", "/retry",
     "shorter than delay"},
    {"{'command': 'x', 'after': ['a', 'feed']}", "/after/1", "after itself"},
    {"{'command': 'x', 'after': {'on': 'failure'}}", "/after", "either \"job\" or \"jobs\""},
    {"{'command': 'x', 'schedule': ['@daily', '0 25 * * *']}", "/schedule/1", "hour 25"},
    {"{'command': 'x', 'schedule': '0 0 31 2 *'}", "/schedule", "never fire"},
    {"{'command': 'x', 'schedule': ''}", "/schedule", "empty"},
    {"{'command': 'x', 'dialect': 'systemd', 'schedule': '0 1 * * *'}", "/schedule", ""},
    {"{'command': 'x', 'timezone': 'Mars/Olympus'}", "/timezone", "Mars/Olympus"},
    {"{'command': 'x', 'start': '2027-03-02', 'end': '2027-03-01'}", "/end", "before the start"},
    {"{'command': 'x', 'start': '01/03/2027'}", "/start", "ambiguous"},
    {"{'command': 'x', 'except': 'holiday'}", "/except", "did you mean \"holidays\"?"},
    {"{'command': 'x', 'notify': {'email': 'a, -oQ'}}", "/notify/email", "not an address"},
    {"{'command': 'x', 'notify': {'email': 'a\\nBcc: b'}}", "/notify/email", "one line"},
    {"{'command': 'x', 'notify': {'webhook': 'ftp://x'}}", "/notify/webhook", "http or https"},
    {"{'handler': 'h', 'executor': 'service'}", "/executor", "needs its application"},
    {"{'command': 'x', 'as': 'ann'}", "/as", "only to a job with a handler"},
    {"{'handler': 'h', 'as': {'password': 'p'}}", "/as", "\"user\" is missing"},
    {"{'handler': 'h', 'stdin': 'x'}", "/stdin", "only to a job with a command"},
    {"{'handler': 'h', 'dry_run': 'echo'}", "/dry_run", "true or false"},
    {"{'handler': {'args': {}}}", "/handler", "\"name\" is missing"},
};

static void each_mistake_makes_one_error_that_names_its_key(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MISTAKES); i++) {
        g_autoptr(json_t) definition = json_of(MISTAKES[i].definition);
        g_autoptr(GPtrArray) problems = problems_new();
        g_assert_null(job_parse("feed", definition, &context, problems));
        const Problem *problem = problems->pdata[0];
        assert_contains(problem->message, MISTAKES[i].words);
        g_assert_cmpstr(problem->key, ==, MISTAKES[i].key);
        g_assert_cmpstr(problem->job, ==, "feed");
        g_assert_cmpuint(problems->len, ==, 1);
    }
}

static void a_refused_url_is_not_used_to_judge_its_credentials(void)
{
    g_autoptr(json_t) definition =
        json_of("{'import': {'from': {'url': ' sftp://host/folder/ ', 'ca_file': 'ca.pem'}}}");
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(Job) draft = job_parse_draft("feed", definition, &context, problems);
    g_assert_null(draft->remote.url);
    g_assert_cmpuint(problems->len, ==, 1);
    assert_contains(((Problem *)problems->pdata[0])->message, "the URL names a folder");
}

static void a_single_attempt_is_allowed_with_a_warning(void)
{
    g_autoptr(json_t) definition = json_of("{'command': 'x', 'retry': 1}");
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(Job) job = job_parse("feed", definition, &context, problems);
    g_assert_nonnull(job);
    g_assert_cmpuint(problems_count(problems, PROBLEM_WARNING), ==, 1);
}

static void a_name_cannot_be_taken_for_an_option_a_path_or_a_run(void)
{
    g_autofree char *too_long = g_strnfill(JOB_NAME_MAX_LENGTH + 1, 'a');
    const char *bad[] = {"", "-a", ".a", "12", "a b", "a/b", "größe", too_long};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        g_assert_false(job_name_check(bad[i], NULL));
    g_assert_true(job_name_check("0.Back_up-2", NULL));
    g_assert_true(job_name_check(too_long + 1, NULL));
}

static void calendars_and_groups_are_checked_by_themselves(void)
{
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(json_t) values =
        json_of("['17:00-22:00', '2', ['2027-01-01', 'soon'], {'slots': 0}]");
    g_autoptr(json_t) peak =
        declaration_check(DECLARED_CALENDAR, "peak", json_array_get(values, 0), &context, problems);
    assert_json(peak, "['17:00-22:00']");
    g_autoptr(json_t) group =
        declaration_check(DECLARED_GROUP, "data", json_array_get(values, 1), &context, problems);
    assert_json(group, "{'slots': 2}");
    g_assert_null(
        declaration_check(DECLARED_CALENDAR, "off", json_array_get(values, 2), &context, problems));
    g_assert_null(
        declaration_check(DECLARED_GROUP, "data", json_array_get(values, 3), &context, problems));
    g_assert_cmpuint(problems->len, ==, 2);
    g_assert_cmpstr(((Problem *)problems->pdata[0])->key, ==, "/1");
    assert_contains(((Problem *)problems->pdata[1])->message, "group \"data\": slots: expected");
}

static void the_manual_has_every_key(void)
{
    g_autofree char *manual = NULL;
    g_assert_true(g_file_get_contents("docs/jobs.md", &manual, NULL, NULL));
    for (const Key *key = JOB_KEYS; key->name; key++) {
        g_autofree char *mention = g_strdup_printf("`%s`", key->name);
        assert_contains(manual, mention);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autoptr(Zones) zones = zones_new(NULL);
    g_autoptr(json_t) declared = json_of("{'calendars': {'holidays': ['2027-12-24..2027-12-26']}}");
    context.zones = zones;
    context.declared = declared;
    ADD_TEST(a_bare_job_has_the_documented_defaults);
    ADD_TEST(text_is_read_as_the_type_that_its_key_asks_for);
    ADD_TEST(the_canonical_form_is_typed_ordered_and_stable);
    ADD_TEST(a_command_is_a_line_or_a_list);
    ADD_TEST(a_handler_runs_in_its_application);
    ADD_TEST(after_lists_each_job_with_its_outcome);
    ADD_TEST(intervals_wait_forever_unless_told_otherwise);
    ADD_TEST(bounds_and_exceptions_are_read_in_the_jobs_zone);
    ADD_TEST(jitter_delays_due_times);
    ADD_TEST(the_retry_delay_doubles_up_to_its_cap);
    ADD_TEST(each_mistake_makes_one_error_that_names_its_key);
    ADD_TEST(a_refused_url_is_not_used_to_judge_its_credentials);
    ADD_TEST(a_single_attempt_is_allowed_with_a_warning);
    ADD_TEST(a_name_cannot_be_taken_for_an_option_a_path_or_a_run);
    ADD_TEST(calendars_and_groups_are_checked_by_themselves);
    ADD_TEST(the_manual_has_every_key);
    return g_test_run();
}
