/* What is asked about one job takes SQLite a few steps, however many runs the other jobs have. */
#include "rig.h"
#include "store/spans.h"

#define OTHER_RUNS 3000
#define MAX_STEPS 1000

static int64_t count_steps(Db *db)
{
    return db_query_integer(db, "SELECT sum(nstep) FROM sqlite_stmt WHERE sql LIKE '%FROM run%'",
                            DB_NO_ARGS, 0);
}

static void one_jobs_history_is_read_without_that_of_others(void)
{
    g_autoptr(Db) db = rig_open(&(Rig){":memory:"});
    begin(db, DB_WRITE);
    for (int64_t id = 1; id <= OTHER_RUNS; id++)
        add_run(db, id, id == 7 ? "rare" : id % 2 ? "common" : "usual", STAGE_FILED);
    db_execute(db, "UPDATE run SET state = 'succeeded', started_at = 1, finished_at = 6",
               DB_NO_ARGS);
    int64_t before = count_steps(db);
    g_assert_cmpint(store_runs_usual_duration_us(db, "rare"), ==, 5);
    assert_run_ids(store_runs_list(db, &(RunFilter){"rare", .to = DULY_NEVER, .limit = 200}), "7");
    g_autoptr(GArray) spans =
        store_spans_of_job(db, "rare", (RunIds){0, OTHER_RUNS}, DULY_NEVER, 9);
    g_assert_cmpuint(spans->len, ==, 1);
    int64_t steps = count_steps(db) - before;
    g_assert_true(steps > 0 && steps < MAX_STEPS);
    commit(db);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(one_jobs_history_is_read_without_that_of_others);
    return g_test_run();
}
