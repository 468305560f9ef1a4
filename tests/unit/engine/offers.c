/* Which process takes a job that needs an application, and for how long an offer counts. */
#include "store/offers.h"
#include "engine/presence.h"
#include "rig/story.h"

static bool fits(const char *lane_text, ProcessRole role, bool use_service)
{
    g_autoptr(json_t) handlers = json_pack("{ss}", "greet", "");
    g_autoptr(json_t) values = role == ROLE_APP ? json_pack("{sb sb}", "a", true, "b", true) : NULL;
    Process process = {
        .node = "n", .role = role, .tags = "", .groups = "", .offer = {handlers, values}};
    g_auto(Lane) lane = lane_parse(lane_text);
    return lane_fit(&lane, &process, &(Settings){.use_service = use_service}) == FIT_GOOD;
}

static void each_role_takes_only_its_own_jobs(void)
{
    static const struct {
        const char *lane, *with_service, *without;
    } cases[] = {
        {"g\tcommand\t0\t\t\t\t", "service tick wait app ", "service tick wait app "},
        {"g\tcommand\t1\t\t\t\t", "app ", "app "},
        {"g\tcommand\t2\t\t\t\t", "service ", "service tick wait app "},
        {"g\thandler\t1\t\t\tgreet\t", "app worker ", "app worker "},
        {"g\thandler\t0\t\t\tgreet\t", "app worker ", "app worker "},
        {"g\thandler\t1\t\t\tother\t", "", ""},
        {"g\thandler\t1\t\t\tgreet\t\ta", "app ", "app "},
        {"g\tcommand\t0\t\t\t\t\ta b", "app ", "app "},
        {"g\tcommand\t0\t\t\t\t\ta c", "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int use_service = 0; use_service <= 1; use_service++) {
            g_autoptr(GString) takers = g_string_new(NULL);
            for (ProcessRole role = 0; PROCESS_ROLE_NAMES[role]; role++)
                if (fits(cases[i].lane, role, use_service))
                    g_string_append_printf(takers, "%s ", PROCESS_ROLE_NAMES[role]);
            g_assert_cmpstr(takers->str, ==,
                            use_service ? cases[i].with_service : cases[i].without);
        }
    }
}

/* As an application does that checks after a request and leaves again. */
static void offer_once(Rig *rig, char *node)
{
    g_autoptr(json_t) handlers = json_pack("{ss}", "greet", "");
    Turn turn;
    operator_begin(rig, &turn);
    Process maker = {.node = node,
                     .role = ROLE_APP,
                     .tags = "",
                     .groups = "",
                     .seen_at = turn.now,
                     .offer = {handlers}};
    maker.offer_id = offer_id_of(&maker);
    store_offers_put(turn.db, &maker);
    operator_commit(rig, &turn);
}

#define WANTED "an application that offers the handler \"greet\""

static void an_offer_outlives_its_process_for_a_while(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'handler': 'greet'");
    run_now(rig, "a");
    assert_waiting(rig, 1, WANTED);
    offer_once(rig, "shop");
    rig_pass(rig, SECONDS(150));
    assert_waiting(rig, 1, "the next check of the application on shop");
    rig_pass(rig, SECONDS(30));
    assert_waiting(rig, 1, WANTED "; shop was last seen 3m ago");
    operator_set(rig, SECTION_CONFIG, "app.interval", "1h");
    rig_pass(rig, HOURS(2));
    assert_waiting(rig, 1, "the next check of the application on shop");
    rig_pass(rig, OFFER_KEPT_US);
    assert_waiting(rig, 1, WANTED);
    offer_once(rig, "other");
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM offer"), ==, 1);
}

static void all_nodes_of_a_handler_are_those_that_offer_it(void)
{
    g_autoptr(Rig) rig = serve_job("'handler': 'greet', 'run_on': 'all'");
    offer_once(rig, "shop");
    run_now(rig, "a");
    g_autoptr(GPtrArray) runs = operator_list_runs(rig, "a");
    g_assert_cmpuint(runs->len, ==, 1);
    g_assert_cmpstr(((const Run *)runs->pdata[0])->target, ==, "shop");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(each_role_takes_only_its_own_jobs);
    ADD_TEST(an_offer_outlives_its_process_for_a_while);
    ADD_TEST(all_nodes_of_a_handler_are_those_that_offer_it);
    return g_test_run();
}
