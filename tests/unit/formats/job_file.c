#include "formats/job_file_testing.h"
#include "testing.h"

static void assert_jobs(const char *text, const char *expected)
{
    g_autoptr(JobSet) set = read_file(text);
    g_autoptr(json_t) jobs = jobs_of(set);
    assert_json(jobs, expected);
}

static void a_file_without_jobs_is_valid(void)
{
    const char *texts[] = {"", "# nothing\n", "---\n", "jobs:\n", "jobs: {}", "---\njobs:\n---\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_jobs(texts[i], "{}");
}

static void the_key_decides_the_type(void)
{
    assert_jobs("jobs:\n"
                "  no:\n"
                "    description: 02:00\n"
                "    enabled: no\n"
                "    command: [chmod, 0755, null, ~, 1e3]\n"
                "    env: {A: no, B: 1.10, C: , D: 'null'}\n"
                "    priority: '010'\n",
                "{'no': {'description': '02:00', 'enabled': false,"
                " 'command': ['chmod', '0755', 'null', '~', '1e3'], 'dir': '/srv/app',"
                " 'env': {'A': 'no', 'B': '1.10', 'C': '', 'D': 'null'}, 'priority': 10}}");
}

static void spelling_decides_the_type_of_a_handlers_arguments(void)
{
    assert_jobs("jobs: {a: {handler: {name: h, args: {i: -3, r: 1.5, t: True, z: ~, l: [1, null],\n"
                "  q: '3', s: !!str 3, n: no, o: 0755, big: 99999999999999999999}}}}",
                "{'a': {'handler': {'name': 'h', 'args': {'i': -3, 'r': 1.5, 't': true, 'z': null,"
                " 'l': [1, null], 'q': '3', 's': '3', 'n': 'no', 'o': '0755',"
                " 'big': '99999999999999999999'}}}}");
}

static void dir_starts_from_the_files_folder(void)
{
    assert_jobs("defaults: {command: x, dir: work}\n"
                "jobs: {a: , b: {dir: ../logs}, c: {dir: ~}, d: {dir: ~/x}, e: {dir: null}}",
                "{'a': {'command': 'x', 'dir': '/srv/app/work'},"
                " 'b': {'command': 'x', 'dir': '/srv/logs'}, 'c': {'command': 'x', 'dir': '~'},"
                " 'd': {'command': 'x', 'dir': '~/x'}, 'e': {'command': 'x', 'dir': '/srv/app'}}");
}

static void defaults_merge_by_key_wherever_they_stand(void)
{
    const char *defaults = "defaults:\n"
                           "  env: {A: a, B: b, C: c}\n"
                           "  timeout: 1h\n"
                           "  retry: {attempts: 2, delay: 1s}\n"
                           "  executor: service\n"
                           "  user: www\n";
    const char *jobs = "jobs:\n"
                       "  a: {command: x, env: {D: d, A: 1, B: null}, timeout: null, retry: 5}\n"
                       "  b: {handler: h, retry: ~}\n"
                       "  c: {handler: h, retry: ~, timeout: , precondition: p}\n";
    for (int last = 0; last <= 1; last++) {
        g_autofree char *text = g_strconcat(last ? jobs : defaults, last ? defaults : jobs, NULL);
        assert_jobs(text, "{'a': {'command': 'x', 'user': 'www', 'dir': '/srv/app',"
                          "       'env': {'A': '1', 'C': 'c', 'D': 'd'},"
                          "       'retry': {'attempts': 5}, 'executor': 'service'},"
                          " 'b': {'handler': {'name': 'h'}, 'timeout': '1h'},"
                          " 'c': {'handler': {'name': 'h'}, 'dir': '/srv/app',"
                          "       'env': {'A': 'a', 'B': 'b', 'C': 'c'},"
                          "       'precondition': {'command': 'p'}}}");
    }
}

static void own_keys_beat_merged_ones_and_earlier_merges_beat_later(void)
{
    assert_jobs("x-1: &one {owner: one, group: one}\n"
                "x-2: &two {owner: two, group: two, handler: &h two}\n"
                "x-jobs: &more {a: {handler: lost}, b: {handler: *h}}\n"
                "jobs:\n"
                "  <<: *more\n"
                "  a: {group: own, <<: [*one, *two]}\n",
                "{'a': {'owner': 'one', 'handler': {'name': 'two'}, 'group': 'own'},"
                " 'b': {'handler': {'name': 'two'}}}");
}

static void the_files_calendars_come_before_stored_ones(void)
{
    g_autoptr(JobSet) set = read_file("jobs:\n"
                                      "  a: {command: x, except: [own, stored]}\n"
                                      "calendars: {own: 17:00-22:00}\n"
                                      "groups: {data: {slots: 2}}\n");
    g_assert_cmpuint(set->problems->len, ==, 0);
    g_assert_cmpuint(set->jobs->len, ==, 1);
    g_assert_cmpint(((JobEntry *)set->jobs->pdata[0])->line, ==, 2);
    assert_json(declared_of_kind(set->declared, DECLARED_CALENDAR), "{'own': ['17:00-22:00']}");
    assert_json(declared_of_kind(set->declared, DECLARED_GROUP), "{'data': {'slots': 2}}");
}

static void the_way_a_file_was_saved_changes_nothing(void)
{
    const char *expected = "{'a': {'command': 'ä\\nb\\n', 'dir': '/srv/app'}}";
    const char *windows = "\xef\xbb\xbfjobs:\r\n  a:\r\n    command: |\r\n      ä\r\n      b\r\n";
    assert_jobs(windows, expected);
    assert_jobs("jobs:\r  a:\r    command: |\r      ä\r      b\r", expected);
    assert_jobs("{\n\t\"jobs\":{\"a\":{\"command\":\"\\u00e4\\nb\\n\"}}\n}", expected);
    const char *encodings[] = {"UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize size = 0;
        g_autofree char *bytes = g_convert(windows, -1, encodings[i], "UTF-8", NULL, &size, NULL);
        g_autoptr(JobSet) set = read_bytes(bytes, size);
        g_autoptr(json_t) jobs = jobs_of(set);
        assert_json(jobs, expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_file_without_jobs_is_valid);
    ADD_TEST(the_key_decides_the_type);
    ADD_TEST(spelling_decides_the_type_of_a_handlers_arguments);
    ADD_TEST(dir_starts_from_the_files_folder);
    ADD_TEST(defaults_merge_by_key_wherever_they_stand);
    ADD_TEST(own_keys_beat_merged_ones_and_earlier_merges_beat_later);
    ADD_TEST(the_files_calendars_come_before_stored_ones);
    ADD_TEST(the_way_a_file_was_saved_changes_nothing);
    return g_test_run();
}
