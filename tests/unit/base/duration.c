#include "base/duration.h"

#include "testing.h"

static void durations_are_read_as_people_type_them(void)
{
    static const struct {
        const char *text, *canonical;
    } cases[] = {
        {"90s", "1m30s"},   {"1h30m", "1h30m"}, {" 1.5 Hours ", "1h30m"}, {"2 weeks", "14d"},
        {"250ms", "250ms"}, {"0", "0s"},        {"1h 5min", "1h5m"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t duration_us = -1;
        g_assert_true(duration_parse(cases[i].text, &duration_us, NULL));
        assert_text(duration_format(duration_us), cases[i].canonical);
    }
}

static void a_duration_needs_a_number_and_a_unit(void)
{
    static const char *const refused[] = {"",     "30",    "1h30", "-5s",   "s",
                                          "1e3s", "1..5s", "5 mo", "9999w", "0x5s"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        int64_t duration_us;
        g_assert_false(duration_parse(refused[i], &duration_us, &error));
        g_assert_error(error, DULY_ERROR, DULY_ERROR_INVALID);
    }
}

static void rough_durations_have_at_most_two_units(void)
{
    assert_text(duration_format_rough(3200), "3ms");
    assert_text(duration_format_rough(1250 * DULY_MILLISECOND), "1.2s");
    assert_text(duration_format_rough(250 * DULY_SECOND + 9000), "4m 10s");
    assert_text(duration_format_rough(3 * DULY_DAY + 5 * DULY_MINUTE), "3d");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(durations_are_read_as_people_type_them);
    ADD_TEST(a_duration_needs_a_number_and_a_unit);
    ADD_TEST(rough_durations_have_at_most_two_units);
    return g_test_run();
}
