/* The scheduler's queries read a handful of rows, whatever the planner believes of the tables. */
#include "rig.h"
#include "store/job_search.h"
#include "store/job_texts.h"
#include "store/marks.h"
#include "store/pruning.h"
#include "store/queue.h"
#include "store/settings.h"
#include "store/spans.h"
#include "store/worker_calls.h"

#define MAX_READS 100

static const char COUNT_READS[] =
    "SELECT sum(pg_stat_get_xact_tuples_returned(oid) + pg_stat_get_xact_blocks_fetched(oid))"
    " FROM pg_class WHERE relnamespace = 'duly'::regnamespace";

#define CHECK(call)                                                                                \
    do {                                                                                           \
        int64_t before = db_query_integer(db, COUNT_READS, DB_NO_ARGS, 0);                         \
        call;                                                                                      \
        int64_t reads = db_query_integer(db, COUNT_READS, DB_NO_ARGS, 0) - before;                 \
        if (is_strict && reads > MAX_READS) {                                                      \
            g_test_message("%" G_GINT64_FORMAT " reads: %s", reads, #call);                        \
            g_test_fail();                                                                         \
        }                                                                                          \
    } while (0)

static void mark_as_common(Db *db, const char *job, bool is_common)
{
    g_autoptr(GPtrArray) marks = g_ptr_array_new();
    g_ptr_array_add(marks, MARK_TAG "common");
    store_marks_replace(db, job, is_common ? NULL : marks, is_common ? marks : NULL);
}

static void run_queries(Db *db, bool is_strict)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free);
    g_autoptr(Run) run = new_run(20001, "rare", STAGE_READY);
    RunFilter of_job = {.job = "rare", .to = DULY_NEVER, .limit = 3};
    begin(db, DB_WRITE);
    CHECK(g_ptr_array_unref(store_queue_claims(db)));
    CHECK(g_ptr_array_unref(store_queue_claims_of_node(db, "one")));
    CHECK(g_ptr_array_unref(store_jobs_named_at(db, 4, 0, 3)));
    CHECK(g_strfreev(store_queue_lanes(db)));
    CHECK(store_queue_candidates(db, "lane", NULL, 3, found));
    CHECK(g_ptr_array_unref(store_queue_of_job(db, "rare")));
    CHECK(g_ptr_array_unref(store_queue_waking(db, DULY_NEVER, 3)));
    CHECK(store_queue_length(db, "rare", ""));
    CHECK(g_hash_table_unref(store_queue_lengths(db, (const char *[]){"job7", "rare"}, 2)));
    CHECK(store_queue_next_events(db));
    CHECK(store_worker_calls_prune(db));
    CHECK(store_queue_started_id(db, "rare"));
    CHECK(g_strfreev(store_queue_jobs_behind(db, 3)));
    CHECK(store_queue_pass_turn(db, run));
    CHECK(store_queue_reopen(db, STAGE_PAUSED, "rare"));
    CHECK(store_locks_leave(db, 1));
    CHECK(store_runs_save(db, run));
    CHECK(store_runs_is_used(db, "rare", 1));
    CHECK(store_runs_count_unfiled(db, 1));
    CHECK(store_runs_file(db, 3));
    CHECK(store_runs_usual_duration_us(db, "rare"));
    CHECK(g_ptr_array_unref(store_runs_list(db, &of_job)));
    CHECK(g_array_unref(store_spans_of_job(db, "job7", (RunIds){0, 15000}, DULY_NEVER, 3)));
    CHECK(g_array_unref(store_spans_of_job(db, "rare", (RunIds){0, 15000}, DULY_NEVER, 3)));
    CHECK(g_ptr_array_unref(store_jobs_due(db, DULY_NEVER, 3)));
    CHECK(g_ptr_array_unref(store_jobs_due_at(db, 4, 0, 3)));
    CHECK(g_ptr_array_unref(store_jobs_due_in_brief(db, DULY_NEVER, 3)));
    CHECK(store_jobs_count_due(db, DULY_NEVER, 3));
    CHECK(store_queue_count_claims(db, 30000));
    CHECK(g_ptr_array_unref(store_jobs_broken(db)));
    CHECK(job_record_free(store_jobs_find(db, "job7")));
    CHECK(store_pruning_id_behind(db, "rare", 5));
    CHECK(g_ptr_array_unref(store_jobs_marked(db, MARK_TAG "common", "job7", 3)));
    CHECK(g_strfreev(store_marks_list(db, MARK_TAG, 3)));
    CHECK(g_strfreev(store_marks_first_jobs(db, MARK_TAG "common", 3)));
    CHECK(g_strfreev(store_marks_jobs_from(db, "/etc/jobs")));
    CHECK(store_jobs_count_paused(db, 1));
    g_autoptr(json_t) tags = json_pack("[s]", "common");
    CHECK(g_strfreev(store_job_search(db, &(JobSearch){STANDING_ANY, .tags = tags}, "job7", 3)));
    for (JobStanding standing = 0; standing <= STANDING_ANY; standing++)
        CHECK(g_strfreev(store_job_search(db, &(JobSearch){standing}, "job7", 3)));
    for (JobStanding standing = 0; standing <= STANDING_ANY; standing++)
        CHECK(g_strfreev(store_job_search(db, &(JobSearch){standing, .text = "JOB"}, "job7", 3)));
    CHECK(store_job_texts_remove(db, "job8"));
    CHECK(store_head_read(db));
    CHECK(store_job_search_count_failing(db));
    CHECK(mark_as_common(db, "job8", false));
    CHECK(g_array_unref(store_pruning_find_runs(db, &(RunPruning){"job7", {300}, .limit = 3})));
    CHECK(store_pruning_remove_runs(db, (Ids){(int64_t[]){7}, 1}));
    CHECK(store_pruning_remove_blocks(db, (Ids){(int64_t[]){7}, 1}));
    CHECK(g_hash_table_unref(store_jobs_find_many(db, (const char *[]){"job7", "job8"}, 2)));
    CHECK(store_jobs_note_run(db, "job7", 1, 1, 1));
    commit(db);
}

/* Runs with the ids from `first` to `last`, shared out among `job_count` jobs. */
static void add_runs(Db *db, int64_t first, int64_t last, RunStage stage, int64_t job_count)
{
    begin(db, DB_WRITE);
    g_autoptr(Run) model = new_run(first, "model", stage);
    store_runs_insert(db, model);
    db_execute(db,
               "INSERT INTO run SELECT twin.* FROM run, generate_series($1 + 1, $2) n,"
               " jsonb_populate_record(run, jsonb_build_object('id', n, 'due_at', n,"
               " 'position', n, 'job', 'job' || n % $3)) twin WHERE run.id = $1",
               DB_ARGS(DB_INT(first), DB_INT(last), DB_INT(job_count)));
    commit(db);
}

static void grow(Db *db)
{
    add_runs(db, 1, 20000, STAGE_FILED, 100);
    add_runs(db, 20001, 30000, STAGE_READY, 10000);
    begin(db, DB_WRITE);
    for (int i = 0; i < 1000; i++) {
        g_autofree char *name = g_strdup_printf("job%d", i);
        add_job(db, name, 5);
        mark_as_common(db, name, true);
        store_job_texts_put(db, &(JobRecord){.name = name}, NULL);
    }
    commit(db);
}

static void execute(Db *db, const char *sql)
{
    begin(db, DB_WRITE);
    db_execute(db, sql, DB_NO_ARGS);
    commit(db);
}

static void check_after_growth(Db *db)
{
    run_queries(db, false);
    grow(db);
    run_queries(db, true);
}

#define FREEZE_STATISTICS "ALTER TABLE run SET (autovacuum_enabled = off)"

static void plans_made_for_a_new_store_hold(Rig *rig)
{
    execute(rig->db, FREEZE_STATISTICS);
    check_after_growth(rig->db);
}

static void plans_made_for_tables_known_to_be_tiny_hold(Rig *rig)
{
    execute(rig->db, FREEZE_STATISTICS);
    add_runs(rig->db, 40001, 40002, STAGE_RUNNING, 1);
    execute(rig->db, "ANALYZE run, job, definition, lock_line");
    check_after_growth(rig->db);
}

static void plans_made_in_a_burst_hold(Rig *rig)
{
    Db *db = rig->db;
    execute(db, FREEZE_STATISTICS);
    add_runs(db, 40001, 41000, STAGE_RUNNING, 1);
    add_runs(db, 41001, 42000, STAGE_ENDED, 1);
    add_runs(db, 42001, 43000, STAGE_BEHIND_RUN, 1);
    execute(db, "ANALYZE run");
    execute(db, "TRUNCATE run");
    check_after_growth(db);
}

static void plans_made_where_one_job_has_all_the_history_hold(Rig *rig)
{
    execute(rig->db, FREEZE_STATISTICS);
    add_runs(rig->db, 40001, 50000, STAGE_FILED, 1);
    execute(rig->db, "ANALYZE run");
    check_after_growth(rig->db);
}

static void plans_made_where_each_job_has_little_history_hold(Rig *rig)
{
    execute(rig->db, FREEZE_STATISTICS);
    add_runs(rig->db, 40001, 60000, STAGE_FILED, 2000);
    execute(rig->db, "ANALYZE run");
    check_after_growth(rig->db);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_POSTGRES_TEST(plans_made_for_a_new_store_hold);
    ADD_POSTGRES_TEST(plans_made_for_tables_known_to_be_tiny_hold);
    ADD_POSTGRES_TEST(plans_made_in_a_burst_hold);
    ADD_POSTGRES_TEST(plans_made_where_one_job_has_all_the_history_hold);
    ADD_POSTGRES_TEST(plans_made_where_each_job_has_little_history_hold);
    return g_test_run();
}
