#include "model/app_values.h"
#include "model/definitions.h"
#include "testing.h"

#define AWKWARD "a  b'\"; echo $(echo c) `echo d` * \\ ${app.v} $HOME\n#&=/?<"

static Job *parse_and_fill(json_t *definition, const char *value, GError **error)
{
    g_autoptr(json_t) taken = definition;
    g_autoptr(Zones) zones = zones_new(NULL);
    g_autoptr(json_t) declared = json_of("{'connections': {'db': {'url': '/db'}}}");
    JobContext context = {zones, "UTC", declared};
    g_autoptr(json_t) values =
        json_pack("{ss ss ss}", "v", value, "base", "http://shop:81/de/", "root", "/srv/my shop");
    g_autoptr(Job) job = job_parse_quietly("job", definition, &context, error);
    return job ? app_values_fill(job, values, &context, error) : NULL;
}

static Job *filled(const char *definition, const char *value)
{
    g_autoptr(GError) error = NULL;
    Job *job = parse_and_fill(json_of(definition), value, &error);
    g_assert_no_error(error);
    return job;
}

static char *output_of(const char *shell, const char *line, const char *value)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Job) job = parse_and_fill(json_pack("{ss}", "command", line), value, &error);
    g_assert_no_error(error);
    g_auto(GStrv) env = g_new0(char *, 1);
    for (void *at = json_object_iter(job->env); at; at = json_object_iter_next(job->env, at))
        env = g_environ_setenv(env, json_object_iter_key(at),
                               json_string_value(json_object_iter_value(at)), true);
    const char *argv[] = {shell, "-c", job->command.line, NULL};
    char *output = NULL;
    g_assert_true(g_spawn_sync(NULL, (char **)argv, env, G_SPAWN_STDIN_FROM_DEV_NULL, NULL, NULL,
                               &output, NULL, NULL, NULL));
    return output;
}

static void a_value_is_one_word_of_a_shell_line_however_it_is_quoted(void)
{
    const char *const lines[] = {
        "printf '[%s]' ${app.v}",
        "printf '[%s]' \"${app.v}\"",
        "printf '[%s]' '${app.v}'",
        "printf %s \"[${app.v}]\" # it's ${app.v}",
        "# it's\nprintf %s '['${app.v}\"]\"",
        ": \"it's (\" \\' a#b $((1 << 2))\nprintf %s '[${app.v}]'",
        "printf %s \"$(printf '[%s]' '${app.v}')\"",
        "printf %s \"$(printf '[%s]' ${app.v})\"",
        "printf %s \"`printf '[%s]' ${app.v}`\"",
        "printf '[%s]' \"${UNSET:-${app.v}}\"",
        "printf '[%s]' ${app.v} <<END\nit's\nEND",
    };
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(lines); i++) {
        const char *value = i & 1 ? AWKWARD : "";
        g_autofree char *output = output_of(i & 2 ? "/bin/sh" : "/bin/bash", lines[i / 4], value);
        g_autofree char *expected = g_strconcat("[", value, "]", NULL);
        g_assert_cmpstr(output, ==, expected);
    }
}

static void a_value_is_itself_in_arguments_variables_and_parameters(void)
{
    g_autoptr(Job) command =
        filled("{'command': ['${app.root}/run', '${app.v}'], 'env': {'A': '${app.v}'}}", AWKWARD);
    g_assert_cmpstr(command->command.argv[0], ==, "/srv/my shop/run");
    g_assert_cmpstr(command->command.argv[1], ==, AWKWARD);
    g_assert_cmpstr(json_member_text(command->env, "A"), ==, AWKWARD);
    g_assert_cmpstr(command->app_values, ==, "root v");
    g_assert_cmpint(command->executor, ==, EXECUTOR_APP);
    g_autoptr(Job) sql =
        filled("{'sql': {'connection': 'db', 'script': 'SELECT :a', 'params': {'a': '${app.v}'}}}",
               AWKWARD);
    g_assert_cmpstr(json_member_text(sql->sql.params, "a"), ==, AWKWARD);
    g_autoptr(Job) handler = filled("{'handler': {'name': 'h', 'args': {'a': ['${app.v}']}}}", "1");
    assert_json(handler->handler_args, "{'a': ['1']}");
}

static void a_value_is_the_base_of_a_url_or_path_or_else_one_part_of_it(void)
{
    g_autoptr(Job) http = filled("{'http': '${app.base}/${app.v}?q=${app.v}'}", "a/b&c ü");
    g_assert_cmpstr(http->http.url.text, ==,
                    "http://shop:81/de/a%2Fb%26c%20%C3%BC?q=a%2Fb%26c%20%C3%BC");
    g_autoptr(Job) feed = filled("{'export': {'connection': 'db', 'query': 'SELECT 1', "
                                 "'to': '${app.root}/${app.v}-{date}.csv'}}",
                                 "de");
    g_assert_cmpstr(feed->exporting.to, ==, "/srv/my shop/de-{date}.csv");
    g_autoptr(Job) stock = filled(
        "{'import': {'connection': 'db', 'table': 't', 'from': 'sftp://a/${app.v}.csv'}}", "a b");
    g_assert_cmpstr(stock->remote.url, ==, "sftp://a/a%20b.csv");
}

static void a_value_in_a_body_is_escaped_for_its_content_type(void)
{
    const char *const cases[][3] = {
        {"application/x-www-form-urlencoded", "a=${app.v}", "a=%22%26"},
        {"application/JSON", "[\"\\\"${app.v}\", ${app.v}]", "[\"\\\"\\\"&\", \"\\\"&\"]"},
        {"text/xml", "<a>${app.v}</a>", "<a>&quot;&amp;</a>"},
        {"text/plain", "${app.v}", "\"&"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_t *definition = json_pack("{s{ss s{ss} ss}}", "http", "url", "http://a", "headers",
                                       "content-type", cases[i][0], "body", cases[i][1]);
        g_autoptr(Job) job = parse_and_fill(definition, "\"&", NULL);
        g_assert_cmpstr(job->http.body.text, ==, cases[i][2]);
    }
}

static void escaped_text_and_descriptions_need_no_application(void)
{
    g_autoptr(json_t) foreign = json_of("{'description': '${app.v}', "
                                        "'command': 'echo ${app.v} $${app.v} ${app.'}");
    g_autoptr(Job) job = parse_and_fill(app_values_escape(foreign), "1", NULL);
    g_assert_true(json_equal(job->definition, foreign));
    g_assert_null(job->app_values);
    g_assert_cmpint(job->executor, ==, EXECUTOR_ANY);
}

static void the_service_as_a_default_passes_over_jobs_with_values(void)
{
    g_autoptr(json_t) definition = json_of("{'command': 'echo ${app.v}'}");
    g_autoptr(json_t) defaults = json_of("{'executor': 'service'}");
    job_apply_defaults(definition, defaults);
    assert_json(definition, "{'command': 'echo ${app.v}'}");
}

#define EXPORT_TO(to) "{'export': {'connection': 'db', 'query': 'SELECT 1', 'to': '" to "'}}"

static void a_value_that_could_not_stay_text_is_refused(void)
{
    const char *const cases[][3] = {
        {"{'command': 'a ${app.v}', 'executor': 'service'}", "", "the service cannot run"},
        {"{'command': 'a ${app.}'}", "", "command: ${app.NAME} takes a name"},
        {"{'command': 'a ${app.v:-1}'}", "", "takes a name"},
        {"{'command': 'a \\\\${app.v}'}", "", "follows a backslash"},
        {"{'command': 'a $(( (1) + ${app.v}))'}", "", "cannot stand in arithmetic"},
        {"{'command': 'a \\\"$(case b in b) c ${app.v};; esac)\\\"'}", "", "cannot stand after"},
        {"{'command': 'a $\\u0027\\\\\\u0027\\u0027 ${app.v}'}", "", "cannot stand after"},
        {"{'command': 'a <<END\\n${app.v}\\nEND'}", "", "here-document"},
        {"{'command': 'a(${app.v})', 'shell': '/usr/bin/python3'}", "", "through `env`"},
        {"{'command': 'a', 'locks': ['${app.v}']}", "", "locks: ${app.NAME} cannot stand here"},
        {"{'command': 'a ${app.other}'}", "", "${app.other} has no value"},
        {"{'sql': {'connection': 'db', 'script': 'SELECT ${app.v}'}}", "", "under \"params\""},
        {"{'http': '${app.base}.example.org'}", "", "must follow it"},
        {"{'http': '${app.v}/a'}", "file:///etc", "starts with http://"},
        {"{'http': 'http://a/${app.v}/b'}", "..", "another path"},
        {"{'http': {'url': 'http://a', 'headers': {'A': '${app.v}'}}}", "a\r\nB: c", "one line"},
        {EXPORT_TO("a/${app.v}.csv"), "../b", "another folder"},
        {EXPORT_TO("${app.v}/a.csv"), "", "cannot be empty"},
        {EXPORT_TO("${app.v}/a.csv"), "ftp://a", "or a URL"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(parse_and_fill(json_of(cases[i][0]), cases[i][1], &error));
        assert_contains(error->message, cases[i][2]);
    }
}

static void names_and_results_have_limits(void)
{
    g_autofree char *word = g_strnfill((gsize)JOB_MAX_INPUT + 1, 'a');
    g_autoptr(GError) of_name = NULL;
    g_autoptr(GError) of_value = NULL;
    json_t *line = json_sprintf("a ${app.%.*s}", JOB_MAX_APP_VALUES + 1, word);
    g_assert_null(parse_and_fill(json_pack("{so}", "command", line), "", &of_name));
    assert_contains(of_name->message, "250 bytes in all");
    g_assert_null(parse_and_fill(json_of("{'command': ['a', '${app.v}']}"), word, &of_value));
    assert_contains(of_value->message, "longer than 1 MiB");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_value_is_one_word_of_a_shell_line_however_it_is_quoted);
    ADD_TEST(a_value_is_itself_in_arguments_variables_and_parameters);
    ADD_TEST(a_value_is_the_base_of_a_url_or_path_or_else_one_part_of_it);
    ADD_TEST(a_value_in_a_body_is_escaped_for_its_content_type);
    ADD_TEST(escaped_text_and_descriptions_need_no_application);
    ADD_TEST(the_service_as_a_default_passes_over_jobs_with_values);
    ADD_TEST(a_value_that_could_not_stay_text_is_refused);
    ADD_TEST(names_and_results_have_limits);
    return g_test_run();
}
