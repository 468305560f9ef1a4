#include "base/text.h"

#include "testing.h"

static const char *const KEYS[] = {"timeout", "timezone", "schedule", NULL};

static void the_nearest_word_is_suggested_only_when_it_is_near(void)
{
    g_assert_cmpstr(text_nearest("timout", KEYS), ==, "timeout");
    g_assert_cmpstr(text_nearest("SCHEDUEL", KEYS), ==, "schedule");
    g_assert_null(text_nearest("colour", KEYS));
}

static void words_are_joined_as_in_a_sentence(void)
{
    g_autofree char *joined = text_join_words(KEYS, "or");
    g_assert_cmpstr(joined, ==, "timeout, timezone or schedule");
}

static void the_stable_hash_never_changes(void)
{
    g_assert_cmphex(text_stable_hash("abc", 3), ==, 0x900150983cd24fb0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(the_nearest_word_is_suggested_only_when_it_is_near);
    ADD_TEST(words_are_joined_as_in_a_sentence);
    ADD_TEST(the_stable_hash_never_changes);
    return g_test_run();
}
