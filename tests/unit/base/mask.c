#include "base/mask.h"

#include "testing.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mask, mask_free)

static void assert_masked(const char *value, const char *text, const char *expected)
{
    g_autoptr(Mask) mask = mask_new();
    mask_add(mask, value);
    g_autofree char *masked = mask_text(mask, text);
    g_assert_cmpstr(masked, ==, expected);
}

static void a_value_is_masked_plain_in_urls_and_in_json(void)
{
    const char *spellings[] = {"a/b \"ü",          "a%2Fb%20%22%C3%BC", "a%2fb+%22%c3%bc",
                               "a/b%20%22%C3%BC",  "a/b \\\"ü",         "a\\/b \\\"\\u00FC",
                               "a\\/b \\\"\\u00fc"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *text = g_strdup_printf("<%s|%s>", spellings[i], spellings[i]);
        assert_masked(spellings[0], text, "<***|***>");
    }
    assert_masked("", "as it is", "as it is");
    assert_masked("{\n  \"key\": \"abcdefgh\"\n}", "{ \"key\": \"abcdefgh\" }", "{ *** }");
}

static char *random_text(int shortest, int longest)
{
    char *text = g_strnfill(g_test_rand_int_range(shortest, longest + 1), 'a');
    for (char *at = text; *at; at++)
        *at += g_test_rand_int_range(0, 3);
    return text;
}

static void it_makes_no_difference_where_output_is_parted(void)
{
    for (int round = 0; round < 1000; round++) {
        g_autofree char *first = random_text(1, 4), *second = random_text(2, 7);
        g_autofree char *text = random_text(0, 60);
        g_autoptr(Mask) mask = mask_new();
        mask_add(mask, first);
        mask_add(mask, second);
        g_autoptr(GString) streamed = g_string_new(NULL);
        MaskStream stream = {0};
        for (size_t done = 0, size; text[done]; done += size) {
            size = strnlen(text + done, g_test_rand_int_range(1, 6));
            mask_stream_feed(&stream, mask, text + done, size, false, streamed);
        }
        mask_stream_feed(&stream, mask, "", 0, true, streamed);
        mask_stream_clear(&stream);
        g_autofree char *whole = mask_text(mask, text);
        g_assert_cmpstr(streamed->str, ==, whole);
        g_assert_true(!strstr(whole, first) && !strstr(whole, second));
    }
}

static void nothing_of_a_value_shows_at_the_edges_of_a_gap(void)
{
    g_autoptr(Mask) mask = mask_new();
    mask_add(mask, "hunter2");
    g_autoptr(GString) shown = g_string_new(NULL);
    MaskStream stream = {0};
    mask_stream_feed(&stream, mask, "head hunte", 10, false, shown);
    mask_stream_skip(&stream, mask);
    mask_stream_feed(&stream, mask, "unter2 tail", 11, true, shown);
    mask_stream_clear(&stream);
    g_assert_cmpstr(shown->str, ==, "head tail");
}

static void the_password_in_a_url_is_starred(void)
{
    const char *const cases[][3] = {
        {"mysql://ann:p%40ss@db/shop", "mysql://ann:******@db/shop", "p@ss"},
        {"mysql://ann:a@b/c@db/shop", "mysql://ann:*****@db/shop", "a@b/c"},
        {"postgres://db/x?password=abc&user=ann", "postgres://db/x?password=***&user=ann", "abc"},
        {"https://shop:8443/to/ann@example.org", NULL, NULL},
        {"ftp://ann@host/file", NULL, NULL},
        {"/srv/a:b@c.db", NULL, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *masked = mask_url_passwords(g_strdup(cases[i][0]));
        g_autofree char *password = mask_find_url_password(cases[i][0]);
        g_assert_cmpstr(masked, ==, cases[i][1] ? cases[i][1] : cases[i][0]);
        g_assert_cmpstr(password, ==, cases[i][2]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_value_is_masked_plain_in_urls_and_in_json);
    ADD_TEST(it_makes_no_difference_where_output_is_parted);
    ADD_TEST(nothing_of_a_value_shows_at_the_edges_of_a_gap);
    ADD_TEST(the_password_in_a_url_is_starred);
    return g_test_run();
}
