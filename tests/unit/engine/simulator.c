/* A fixed set of the simulator's seeds, and proof that it can fail. scripts/simulate runs more. */
#include "simulator/simulate.h"
#include "testing.h"

#include <string.h>

#define FIXED_SEEDS 200
#define MAX_SEEDS_TO_CATCH 200

static void the_promises_hold_under_every_kind_of_fault(void)
{
    Campaign campaign = {0};
    for (uint32_t seed = 1; seed <= FIXED_SEEDS; seed++) {
        g_test_message("seed %u", seed);
        g_autofree char *violation = simulate(&campaign, seed);
        g_assert_cmpstr(violation, ==, NULL);
    }
    for (int tally = 0; tally < TALLY_COUNT; tally++)
        if (campaign.tallies[tally] == 0)
            g_test_fail_printf("the seeds had no %s", TALLY_NAMES[tally]);
}

static void a_seed_replays_exactly(void)
{
    Campaign first = {0}, again = {0}, other = {0};
    g_assert_null(simulate(&first, 7));
    g_assert_null(simulate(&other, 8));
    g_assert_null(simulate(&again, 7));
    g_assert_cmpuint(first.digest, ==, again.digest);
    g_assert_cmpuint(first.digest, !=, other.digest);
}

static void assert_caught(Sabotage sabotage, const char *verdict)
{
    for (uint32_t seed = 1; seed <= MAX_SEEDS_TO_CATCH; seed++) {
        g_autofree char *violation = simulate(&(Campaign){sabotage}, seed);
        if (violation && strstr(violation, verdict)) {
            g_test_message("%s", violation);
            g_assert_null(simulate(&(Campaign){SABOTAGE_NONE}, seed));
            return;
        }
    }
    g_test_fail_printf("no seed found anything%s", verdict);
}

static void without_the_unique_key_a_due_time_is_doubled(void)
{
    assert_caught(SABOTAGE_UNIQUE_KEY, " doubled");
}

static void without_the_fence_a_late_result_overwrites(void)
{
    assert_caught(SABOTAGE_FENCE, " overwritten");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(the_promises_hold_under_every_kind_of_fault);
    ADD_TEST(a_seed_replays_exactly);
    ADD_TEST(without_the_unique_key_a_due_time_is_doubled);
    ADD_TEST(without_the_fence_a_late_result_overwrites);
    return g_test_run();
}
