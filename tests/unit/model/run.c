#include "model/run.h"
#include "testing.h"

static void only_a_run_that_ended_badly_leaves_its_final_state(void)
{
    for (RunState from = RUN_SUCCEEDED; RUN_STATE_NAMES[from]; from++) {
        bool ended_badly = run_state_is_failure(from) || from == RUN_CANCELLED;
        for (RunState to = RUN_QUEUED; RUN_STATE_NAMES[to]; to++)
            g_assert_cmpint(run_state_may_become(from, to), ==, ended_badly && to == RUN_QUEUED);
    }
}

static void only_a_running_run_can_succeed(void)
{
    for (RunState from = RUN_QUEUED; RUN_STATE_NAMES[from]; from++)
        g_assert_cmpint(run_state_may_become(from, RUN_SUCCEEDED), ==, from == RUN_RUNNING);
}

static void the_counts_of_chunks_add_up(void)
{
    g_autoptr(Run) run = run_new("a", TRIGGER_MANUAL, 0);
    run_set_text(&run->kept_counts, "{\"rows\":500,\"huge\":9223372036854775807}");
    run_set_text(&run->chunk_counts, "{\"rows\":300,\"huge\":1,\"new\":2}");
    g_autoptr(json_t) counts = run_counts(run);
    g_autofree char *text = json_to_text(counts);
    g_assert_cmpstr(text, ==, "{\"rows\":800,\"huge\":9223372036854775807,\"new\":2}");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(only_a_run_that_ended_badly_leaves_its_final_state);
    ADD_TEST(only_a_running_run_can_succeed);
    ADD_TEST(the_counts_of_chunks_add_up);
    return g_test_run();
}
