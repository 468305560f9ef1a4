#include "base/address.h"

#include "testing.h"

static char *read_back(const char *text)
{
    g_autoptr(GPtrArray) list = address_parse_list(text, NULL);
    if (!list)
        return NULL;
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < list->len; i++) {
        g_autofree char *one = address_format(list->pdata[i]);
        g_string_append_printf(out, "%s%s", i ? ", " : "", one);
    }
    return g_string_free(out, FALSE);
}

static void addresses_are_read_as_people_write_them(void)
{
    static const char *const cases[][2] = {
        {"root", "root"},
        {" a@example.org,b@example.org; c+x@example.org, ",
         "a@example.org, b@example.org, c+x@example.org"},
        {"a@example.org b@example.org", "a@example.org, b@example.org"},
        {"Zoë Ünal <z@example.org>", "\"Zoë Ünal\" <z@example.org>"},
        {"\"Doe, \\\"J\\\" <x>\" < j@example.org >", "\"Doe, \\\"J\\\" <x>\" <j@example.org>"},
        {"o'neil@bücher.example", "o'neil@xn--bcher-kva.example"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *once = read_back(cases[i][0]);
        g_autofree char *twice = read_back(once);
        g_assert_cmpstr(once, ==, cases[i][1]);
        g_assert_cmpstr(twice, ==, once);
    }
}

static void nothing_passes_that_a_mailer_would_take_for_more(void)
{
    static const char *const cases[] = {
        "-oQ/tmp",    "/etc/file",  "|program", "a@example.org\r\nBcc: b@example.org",
        "A\nB <a@b>", "a@",         "@b",       "a@b@c",
        "a b",        "a@b> x=<c",  "<>",       "a..b@c",
        "ü@b",        "\xff <a@b>",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(read_back(cases[i]), ==, NULL);
}

static void an_address_that_would_go_astray_is_refused_with_the_cause(void)
{
    static const char *const cases[][2] = {{"info@straße.example", "xn--"},
                                           {"Zoë <zoë@example.org>", "only ASCII"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(address_parse(cases[i][0], &error));
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(addresses_are_read_as_people_write_them);
    ADD_TEST(nothing_passes_that_a_mailer_would_take_for_more);
    ADD_TEST(an_address_that_would_go_astray_is_refused_with_the_cause);
    return g_test_run();
}
