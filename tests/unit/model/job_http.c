#include "model/definitions.h"
#include "testing.h"

static Job *parse(const char *keys, GPtrArray *problems)
{
    g_autofree char *text = g_strdup_printf("{'http': %s}", keys);
    g_autoptr(json_t) definition = json_of(text);
    g_autoptr(Zones) zones = zones_new(NULL);
    return job_parse("warm", definition, &(JobContext){zones, "UTC"}, problems);
}

static void a_bare_url_is_a_get_with_a_deadline_and_a_size_limit(void)
{
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(Job) job = parse("'https://shop.example.org'", problems);
    assert_json(job->definition, "{'http': {'url': 'https://shop.example.org'}}");
    g_assert_cmpstr(job->http.method, ==, "GET");
    g_assert_cmpint(job->timeout_us, ==, 5 * DULY_MINUTE);
    g_assert_cmpint(job->http.max_bytes, ==, 10 << 20);
    g_assert_null(job->uses[DECLARED_SECRET]);
}

static void the_canonical_form_names_secrets_and_reads_back_the_same(void)
{
    const char *canonical = "{'url': {'secret': 'hook'}, 'method': 'PUT', "
                            "'expect': ['2xx', 404], 'max_size': '5MiB'}";
    const char *forms[] = {"{'max_size': '5 mib', 'expect': ['2XX', '404'], 'method': 'put', "
                           "'url': {'secret': 'hook'}}",
                           canonical};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GPtrArray) problems = problems_new();
        g_autoptr(Job) job = parse(forms[i], problems);
        assert_json(json_object_get(job->definition, "http"), canonical);
        assert_json(job->uses[DECLARED_SECRET], "{'hook': true}");
        const bool *expected = job->http.expected;
        g_assert_true(expected[299] && expected[404] && !expected[300]);
    }
}

#define WITH(keys) "{'url': 'http://a', " keys "}"

static void each_mistake_makes_one_error(void)
{
    const char *const mistakes[][2] = {
        {"'shop.example.org'", "starts with http://"},
        {"'ftp://shop.example.org'", "starts with http://"},
        {"'http://'", "names no host"},
        {"'http://a/b c'", "write a space as %20"},
        {"{'method': 'GET'}", "\"url\" is missing"},
        {WITH("'method': 'GET /x'"), "expected GET, HEAD"},
        {WITH("'method': 'get', 'body': 'x'"), "has no body"},
        {WITH("'headers': {'X-A': 'a\\r\\nX-B: b'}"), "is one line"},
        {WITH("'headers': {'X-A: b': 'c'}"), "cannot name a header"},
        {WITH("'headers': {'duly-job': 'c'}"), "is set by Duly"},
        {WITH("'headers': {'Authorization': 'c'}, 'auth': {'bearer': 'x'}"), "only one of"},
        {WITH("'json': {'a': [{'secret': 's'}]}"), "a secret cannot stand here"},
        {WITH("'auth': {'user': 'ann'}"), "go together"},
        {WITH("'auth': {'user': 'a:b', 'password': 'c'}"), "allows no \":\""},
        {WITH("'auth': {'baerer': 'x'}"), "did you mean \"bearer\"?"},
        {WITH("'auth': {'bearer': 'x', 'user': 'ann'}"), "stands alone"},
        {WITH("'auth': {'client_id': 'x'}"), "only with a \"token_url\""},
        {WITH("'auth': {'token_url': 'http://a', 'client_id': 'x'}"), "a token needs"},
        {WITH("'expect': 600"), "from 200 to 599"},
        {WITH("'max_size': 1000"), "with its unit"},
        {WITH("'max_size': '257MiB'"), "up to 256MiB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(GPtrArray) problems = problems_new();
        g_assert_null(parse(mistakes[i][0], problems));
        assert_contains(((const Problem *)problems->pdata[0])->message, mistakes[i][1]);
        g_assert_cmpuint(problems->len, ==, 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_bare_url_is_a_get_with_a_deadline_and_a_size_limit);
    ADD_TEST(the_canonical_form_names_secrets_and_reads_back_the_same);
    ADD_TEST(each_mistake_makes_one_error);
    return g_test_run();
}
