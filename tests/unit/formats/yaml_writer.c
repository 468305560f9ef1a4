#include "formats/yaml_writer.h"

#include "formats/job_file_testing.h"
#include "testing.h"

static void assert_written(const char *json, const char *expected)
{
    g_autoptr(json_t) value = json_of(json);
    g_autofree char *yaml = yaml_from_json(value);
    g_assert_cmpstr(yaml, ==, expected);
}

static void short_lists_take_a_line_and_long_text_a_block(void)
{
    assert_written("{'a': {'tags': ['x', 2], 'command': 'one\\ntwo\\n', 'after': [{'job': 'ä'}]}}",
                   "a:\n"
                   "  tags: [x, 2]\n"
                   "  command: |\n"
                   "    one\n"
                   "    two\n"
                   "  after:\n"
                   "  - job: ä\n");
}

static void text_is_quoted_only_where_a_reader_would_mistake_it(void)
{
    const char *quoted[] = {"",     "~",      "No",          "on",         "y",
                            "NULL", "0755",   "0x1F",        "1_000",      "12:30",
                            "1e3",  ".5",     "-.inf",       "2027-03-01", "2027-03-01 09:00:00",
                            "<<",   "@daily", "*/5 * * * *", "a: b",       "a #b",
                            " a",   "\u00a0a"};
    const char *plain[] = {"30 2 * * *", "2h",  "1.2.3", "--all",
                           "a:b",        "~/x", "none",  "17:00-22:00"};
    for (size_t i = 0; i < G_N_ELEMENTS(quoted) + G_N_ELEMENTS(plain); i++) {
        bool is_quoted = i < G_N_ELEMENTS(quoted);
        const char *text = is_quoted ? quoted[i] : plain[i - G_N_ELEMENTS(quoted)];
        g_autofree char *json = g_strdup_printf("{'k': '%s'}", text);
        g_autofree char *yaml = g_strdup_printf(is_quoted ? "k: '%s'\n" : "k: %s\n", text);
        assert_written(json, yaml);
    }
}

static void reals_have_a_point_and_no_needless_digits(void)
{
    assert_written("[0.1, 2.0, 1e20]", "[0.1, 2.0, 1.0e+20]\n");
}

static json_t *random_text(GRand *random)
{
    static const char *const pieces[] = {
        " ",  " ",          "\n",       "\n",     "\t",     "\r",     ":",    "#",    "-",   "?",
        ",",  "[",          "]",        "{",      "}",      "&",      "*",    "!",    "|",   ">",
        "'",  "\"",         "%",        "@",      "`",      "\\",     "~",    "<<",   "---", "...",
        ".",  "e",          "0",        "12",     "a",      "word",   "null", "true", "no",  "ä",
        "日", "\U0001F600", "\xc2\x85", "\u2028", "\ufeff", "\u00a0", "\x1b", "\x7f"};
    g_autoptr(GString) text = g_string_new(NULL);
    int count = g_rand_int_range(random, 0, 200) ? g_rand_int_range(random, 0, 6) : 1000;
    for (; count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return json_string(text->str);
}

static json_t *random_value(GRand *random, int depth);

static json_t *random_collection(GRand *random, json_t *collection, int depth)
{
    for (int count = g_rand_int_range(random, 0, 5); count > 0; count--) {
        g_autoptr(json_t) key = random_text(random);
        json_t *value = random_value(random, depth + 1);
        if (json_is_array(collection))
            json_array_append_new(collection, value);
        else
            json_object_set_new(collection, json_string_value(key), value);
    }
    return collection;
}

static json_t *random_value(GRand *random, int depth)
{
    switch (g_rand_int_range(random, depth < 3 ? 0 : 2, 10)) {
    case 0:
        return random_collection(random, json_object(), depth);
    case 1:
        return random_collection(random, json_array(), depth);
    case 2:
        return json_integer((gint32)g_rand_int(random));
    case 3:
        return json_real(1 / g_rand_double_range(random, -1e6, 1e6));
    case 4:
        return g_rand_boolean(random) ? json_null() : json_boolean(g_rand_boolean(random));
    default:
        return random_text(random);
    }
}

/* A handler's arguments are the one place where a job holds JSON of any shape. */
static void whatever_is_written_reads_back_the_same(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2027);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(json_t) file = json_pack("{s{s{s{ss so}}}}", "jobs", "a", "handler", "name", "h",
                                           "args", random_collection(random, json_object(), 0));
        g_autofree char *yaml = yaml_from_json(file);
        g_autoptr(JobSet) set = read_file(yaml);
        g_autoptr(json_t) jobs = jobs_of(set);
        g_autofree char *written = json_to_text(json_object_get(file, "jobs"));
        g_autofree char *read = json_to_text(jobs);
        g_assert_cmpstr(read, ==, written);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(short_lists_take_a_line_and_long_text_a_block);
    ADD_TEST(text_is_quoted_only_where_a_reader_would_mistake_it);
    ADD_TEST(reals_have_a_point_and_no_needless_digits);
    ADD_TEST(whatever_is_written_reads_back_the_same);
    return g_test_run();
}
