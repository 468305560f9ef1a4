/* A real SQLite file that is full, or held by another process. */
#include "rig/story.h"

#include "store/schema.h"
#include "store/sqlite.h"

#include <glib/gstdio.h>

typedef struct {
    Rig *rig;
    char *folder, *path;
} Filed;

static void filed_clear(Filed *filed)
{
    rig_free(filed->rig);
    g_remove(filed->path);
    g_rmdir(filed->folder);
    g_free(filed->path);
    g_free(filed->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Filed, filed_clear)

/* Run 1, of "a", ends at 12:00:30, and "b" is due each minute. */
static Filed serve_on_a_file(void)
{
    Filed filed = {story_begin(), g_dir_make_tmp("duly-store-XXXXXX", NULL)};
    Rig *rig = filed.rig;
    filed.path = g_build_filename(filed.folder, "store.db", NULL);
    db_close(rig->db);
    rig->desk.db = rig->db = sqlite_open(filed.path, NULL, &rig->store_clock.clock, NULL);
    g_assert_true(schema_migrate(rig->db, "UTC", NULL));
    rig->db->patience_us = 0;
    rig->store_may_fail = true;
    put(rig, "a", "'command': 'takes=30s'");
    put(rig, "b", "'schedule': '* * * * *', 'command': 'ok'");
    serve(rig, "one");
    run_now(rig, "a");
    return filed;
}

static void assert_nothing_starts_for_a_minute(Rig *rig, DulyErrorCode code)
{
    rig_pass(rig, SECONDS(65));
    g_assert_error(((Node *)rig->nodes->pdata[0])->error, DULY_ERROR, (int)code);
    assert_starts(rig, "a");
}

static void assert_all_is_made_up_for(Rig *rig)
{
    rig_pass(rig, SECONDS(1));
    assert_history(rig, NULL, "12:00:00 succeeded, 12:01:00 succeeded");
    assert_starts(rig, "a b");
}

static void a_store_that_is_held_for_a_minute_loses_and_doubles_nothing(void)
{
    g_auto(Filed) filed = serve_on_a_file();
    g_autoptr(Db) holder = sqlite_open(filed.path, NULL, &SYSTEM_CLOCK, NULL);
    DulyTime now;
    g_assert_true(db_begin(holder, DB_WRITE, &now, NULL));
    assert_nothing_starts_for_a_minute(filed.rig, DULY_ERROR_BUSY);
    db_rollback(holder);
    assert_all_is_made_up_for(filed.rig);
}

static void a_full_store_loses_and_doubles_nothing(void)
{
    enum {
        OUTPUT_BYTES = 256 * 1024
    };
    g_auto(Filed) filed = serve_on_a_file();
    Rig *rig = filed.rig;
    operator_query(rig, "PRAGMA max_page_count = 1");
    g_autofree char *output = g_malloc0(OUTPUT_BYTES);
    call_print(going_work(rig, "a")->call, 0, output, OUTPUT_BYTES);
    assert_nothing_starts_for_a_minute(rig, DULY_ERROR_UNAVAILABLE);
    operator_query(rig, "PRAGMA max_page_count = 1000000");
    assert_all_is_made_up_for(rig);
    g_assert_cmpint(operator_query(rig, "SELECT sum(length(data)) FROM log"), ==, OUTPUT_BYTES);
}

static bool count_flush(void *context, Node *node, LinkPoint point)
{
    if (point == LINK_COMMIT && node->scheduler.db->wrote)
        *(int64_t *)context +=
            db_query_integer(node->rig->db, "SELECT * FROM pragma_synchronous", DB_NO_ARGS, 0) == 2;
    return true;
}

static void an_idle_service_stays_seen_without_a_flush_and_flushes_its_next_run(void)
{
    g_auto(Filed) filed = serve_on_a_file();
    Rig *rig = filed.rig;
    operator_switch(rig, "b", false);
    rig_pass(rig, MINUTES(1));
    int64_t flushes = 0;
    rig->hooks = (RigHooks){.holds = count_flush, .context = &flushes};
    rig_pass(rig, MINUTES(10));
    g_assert_cmpint(flushes, ==, 0);
    g_assert_cmpint(operator_query(rig, "SELECT seen_at FROM process"), >=,
                    rig_now(rig) - SECONDS(30));
    run_now(rig, "b");
    g_assert_cmpint(flushes, ==, 2);
    rig->hooks = (RigHooks){0};
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_store_that_is_held_for_a_minute_loses_and_doubles_nothing);
    ADD_TEST(a_full_store_loses_and_doubles_nothing);
    ADD_TEST(an_idle_service_stays_seen_without_a_flush_and_flushes_its_next_run);
    return g_test_run();
}
