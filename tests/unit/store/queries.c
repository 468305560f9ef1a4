/* Every query, on each kind of store. */
#include "rig.h"
#include "store/logs.h"
#include "store/nodes.h"
#include "store/queue.h"
#include "store/settings.h"

static const char *name_at(const GPtrArray *jobs, guint index)
{
    return ((const JobRecord *)jobs->pdata[index])->name;
}

static void a_job_reads_back_as_it_was_written(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    JobRecord record = {.name = "it's $1",
                        .definition_id = 7,
                        .definition = "{\"ü\":1}",
                        .source = "/etc/jobs",
                        .at_boot = true,
                        .next_due_at = DULY_NEVER};
    store_jobs_put(db, &record);
    record.version = 2;
    store_jobs_put(db, &record);
    record.error = "broken";
    record.stretch_cause = -1;
    store_jobs_save_schedule(db, &record);
    store_jobs_note_run(db, record.name, 5, 100, 0);
    store_jobs_note_run(db, record.name, 6, 0, 0);
    add_run(db, 6, record.name, STAGE_READY);

    g_autoptr(JobRecord) found = store_jobs_find(db, record.name);
    g_assert_no_error(db->failure);
    g_assert_cmpint(found->id, ==, record.id);
    g_assert_cmpint(found->version, ==, 2);
    g_assert_cmpstr(found->definition, ==, record.definition);
    g_assert_null(found->creator);
    g_assert_cmpint(found->next_due_at, ==, DULY_NEVER);
    g_assert_cmpint(found->stretch_cause, ==, -1);
    g_assert_cmpint(found->last_run_id, ==, 6);
    g_assert_cmpint(found->last_success_at, ==, 100);
    g_assert_true(found->has_live_runs);

    g_autoptr(GPtrArray) at_boot = store_jobs_at_boot(db);
    g_autoptr(GPtrArray) broken = store_jobs_broken(db);
    g_assert_cmpstr(name_at(at_boot, 0), ==, record.name);
    g_assert_cmpstr(name_at(broken, 0), ==, record.name);

    store_jobs_remove(db, record.name);
    g_assert_null(store_jobs_find(db, record.name));
    g_autofree char *definition = store_definitions_find(db, 7);
    g_assert_cmpstr(definition, ==, record.definition);
    commit(db);
}

static void deferred_rows_come_before_what_follows_and_go_with_a_rollback(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    add_job(db, "undone", 0);
    db_rollback(db);
    begin(db, DB_WRITE);
    const char *names[] = {"NULL", "", "a,\"b\" \\ {c}\n", "undone", "removed"};
    for (size_t i = 0; i < 3; i++)
        add_job(db, names[i], 0);
    add_job(db, "removed", 0);
    store_jobs_remove(db, "removed");
    store_followers_remove(db, "NULL");
    store_followers_add(db, "NULL", "leader", 0);
    commit(db);

    begin(db, DB_READ);
    g_autoptr(GHashTable) found = store_jobs_find_many(db, names, G_N_ELEMENTS(names));
    g_assert_cmpuint(g_hash_table_size(found), ==, 3);
    for (size_t i = 0; i < 3; i++)
        g_assert_true(g_hash_table_contains(found, names[i]));
    g_assert_true(store_followers_reach(db, "NULL", "leader"));
    commit(db);
}

static void jobs_are_listed_by_bytes_and_fire_by_time(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    add_job(db, "b", 20);
    add_job(db, "a", 30);
    add_job(db, "C", 20);
    g_autoptr(GPtrArray) page = store_jobs_page(db, "", 2);
    g_assert_cmpuint(page->len, ==, 2);
    g_assert_cmpstr(name_at(page, 0), ==, "C");
    g_assert_cmpstr(name_at(page, 1), ==, "a");
    g_autoptr(GPtrArray) due = store_jobs_due(db, 29, 10);
    g_assert_cmpuint(due->len, ==, 2);
    g_assert_cmpstr(name_at(due, 0), ==, "b");
    JobCounts counts = store_jobs_count(db, 40, 25);
    g_assert_cmpint(counts.enabled, ==, 3);
    g_assert_cmpint(counts.overdue, ==, 2);
    g_assert_cmpint(store_queue_next_events(db).due_at, ==, 20);
    g_assert_cmpint(store_queue_next_events(db).wake_at, ==, DULY_NEVER);
    commit(db);
}

static void followers_are_found_through_others(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    store_followers_add(db, "c", "b", 0);
    store_followers_add(db, "c", "b", 0);
    store_followers_add(db, "b", "b", -1);
    store_followers_add(db, "b", "a", 1);
    g_assert_true(store_followers_reach(db, "c", "a"));
    g_assert_false(store_followers_reach(db, "b", "c"));
    store_followers_remove(db, "b");
    g_autoptr(GPtrArray) followers = store_followers_list(db);
    g_assert_cmpuint(followers->len, ==, 1);
    commit(db);
}

static void a_due_time_is_on_record_once(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    g_autoptr(Run) run = new_run(1, "a", STAGE_ENDED);
    run->state = RUN_SKIPPED;
    store_runs_insert(db, run);
    run->id = 2;
    store_runs_insert(db, run);
    g_assert_null(store_runs_find(db, 2));
    g_assert_true(store_runs_is_used(db, "a", run->due_at));

    store_runs_release_skipped(db, "a", run->due_at);
    g_assert_false(store_runs_is_used(db, "a", run->due_at));
    store_runs_extend_stretch(db, 1, 4, 9 * DULY_SECOND);
    assert_run_ids(store_runs_stretches_past(db, 8 * DULY_SECOND), "1");
    assert_run_ids(store_runs_stretches_past(db, 9 * DULY_SECOND), "");
    store_runs_remove(db, 1);
    g_assert_null(store_runs_find(db, 1));
    commit(db);
}

static void history_is_listed_newest_first_wherever_a_run_is_kept(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    for (int64_t id = 1; id <= 4; id++)
        add_run(db, id, id == 2 ? "b" : "a", STAGE_ENDED);
    add_run(db, 5, "a", STAGE_RUNNING);
    store_runs_file(db, 3);
    g_assert_cmpint(store_runs_count_unfiled(db, 10), ==, 1);

    RunFilter filter = {.to = DULY_NEVER, .limit = 10};
    assert_run_ids(store_runs_list(db, &filter), "5 4 3 2 1");
    filter.states = 1U << RUN_RUNNING;
    assert_run_ids(store_runs_list(db, &filter), "5");
    filter = (RunFilter){.job = "a", .to = DULY_NEVER, .limit = 10};
    assert_run_ids(store_runs_list(db, &filter), "5 4 3 1");
    filter.before_id = 4;
    filter.limit = 1;
    assert_run_ids(store_runs_list(db, &filter), "3");
    g_assert_cmpint(store_runs_usual_duration_us(db, "a"), ==, 3);
    commit(db);
}

static bool passes(const Run *run, const RunFilter *filter)
{
    return (!filter->job || g_str_equal(run->job, filter->job)) &&
           (!filter->node || g_str_equal(run->node, filter->node)) &&
           (!filter->states || filter->states & 1U << run->state) &&
           run->last_due_at >= filter->from && run->due_at <= filter->to &&
           (!filter->before_id || run->id < filter->before_id);
}

/* Most are due in the order of their ids; some are backfilled, and some are long stretches. */
static Run *add_random_run(Db *db, GRand *random, int64_t id)
{
    static const RunStage stages[] = {STAGE_READY, STAGE_ENDED, STAGE_FILED};
    Run *run =
        new_run(id, g_rand_boolean(random) ? "a" : "b", stages[g_rand_int_range(random, 0, 3)]);
    run_set_text(&run->node, g_rand_boolean(random) ? "one" : "two");
    if (run->finished_at)
        run->state = g_rand_int_range(random, RUN_SUCCEEDED, RUN_MISSED + 1);
    run->due_at = run->last_due_at = g_rand_int_range(random, 0, 20) ? id : id / 3;
    run->tie = id;
    store_runs_insert(db, run);
    if (g_rand_int_range(random, 0, 20) == 0)
        store_runs_extend_stretch(db, id, 1, run->last_due_at += 5000);
    return run;
}

static void every_filter_finds_what_a_search_of_all_runs_would(Rig *rig)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    begin(rig->db, DB_WRITE);
    for (int64_t id = 1; id < 30000; id += 128 - id % 2)
        g_ptr_array_insert(all, 0, add_random_run(rig->db, random, id));
    store_runs_file(rig->db, 40);
    for (unsigned round = 0; round < 256; round++) {
        DulyTime from = g_rand_int_range(random, 0, 30000);
        RunFilter filter = {round & 1 ? "a" : NULL,
                            round & 2 ? "two" : NULL,
                            round & 4 ? g_rand_int_range(random, 1, 2 << RUN_MISSED) : 0,
                            round & 8 ? from : 0,
                            round & 16 ? from + 2000 : DULY_NEVER,
                            round & 32 ? g_rand_int_range(random, 1, 30000) : 0,
                            round & 64 ? 3 : 50};
        GPtrArray *found = g_ptr_array_new();
        for (guint i = 0; i < all->len && found->len < filter.limit; i++)
            if (passes(all->pdata[i], &filter))
                g_ptr_array_add(found, all->pdata[i]);
        g_autofree char *expected = take_run_ids(found);
        assert_run_ids(store_runs_list(rig->db, &filter), expected);
    }
    commit(rig->db);
}

static void a_lane_offers_its_runs_by_priority_and_then_in_order(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    add_job(db, "a", 0);
    add_run(db, 1, "a", STAGE_READY);
    add_run(db, 2, "a", STAGE_READY);
    g_autoptr(Run) urgent = new_run(3, "gone", STAGE_READY);
    urgent->priority = 5;
    store_runs_insert(db, urgent);

    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free);
    store_queue_candidates(db, "lane", NULL, 10, found);
    g_assert_no_error(db->failure);
    Candidate **candidates = (Candidate **)found->pdata;
    g_assert_cmpint(candidates[0]->run->id, ==, 3);
    g_assert_null(candidates[0]->definition);
    g_assert_nonnull(candidates[1]->definition);
    g_assert_false(candidates[1]->is_behind);
    g_assert_true(candidates[2]->is_behind);

    run_set_text(&urgent->lane, "Other");
    store_runs_save(db, urgent);
    g_auto(GStrv) lanes = store_queue_lanes(db);
    g_assert_cmpstrv(lanes, ((const char *[]){"Other", "lane", NULL}));
    g_assert_cmpint(store_queue_length(db, "a", "").unstarted_on_time, ==, 2);
    g_assert_cmpint(store_queue_length(db, "a", "").first_id, ==, 1);
    commit(db);
}

static void waiting_runs_are_woken_and_reopened(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    g_autoptr(Run) resting = new_run(1, "a", STAGE_RESTING);
    resting->wake_at = 100;
    store_runs_insert(db, resting);
    add_run(db, 2, "a", STAGE_BEHIND_RUN);
    add_run(db, 3, "a", STAGE_BEHIND_RUN);
    assert_run_ids(store_queue_waking(db, 70, 10), "");
    store_queue_rewind(db, 30);
    assert_run_ids(store_queue_waking(db, 70, 10), "1");

    store_queue_pass_turn(db, resting);
    g_autoptr(Run) next = store_runs_find(db, 2);
    g_autoptr(Run) last = store_runs_find(db, 3);
    g_assert_cmpint(next->stage, ==, STAGE_READY);
    g_assert_cmpint(last->stage, ==, STAGE_BEHIND_RUN);
    store_queue_reopen(db, STAGE_RESTING, "b");
    g_assert_cmpint(store_queue_next_events(db).wake_at, ==, 70);
    store_queue_reopen(db, STAGE_RESTING, NULL);
    g_assert_cmpint(store_queue_next_events(db).wake_at, ==, DULY_NEVER);
    assert_run_ids(store_queue_of_job(db, "a"), "1 2 3");
    g_assert_cmpint(store_queue_count(db).queued, ==, 3);
    commit(db);
}

static void a_lock_passes_to_the_next_in_line(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    add_run(db, 2, "b", STAGE_BEHIND_LOCK);
    store_locks_join(db, "shop", 10, 1);
    store_locks_join(db, "shop", 11, 2);
    int64_t first = 0;
    g_autofree char *blocker = store_locks_blocker(db, 2, &first);
    g_assert_cmpstr(blocker, ==, "shop");
    g_assert_cmpint(first, ==, 1);
    store_locks_leave(db, 1);
    g_assert_null(store_locks_blocker(db, 2, &first));
    g_autoptr(Run) run = store_runs_find(db, 2);
    g_assert_cmpint(run->stage, ==, STAGE_READY);
    commit(db);
}

static void a_log_keeps_any_bytes_at_its_head_and_tail(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    const guint8 bytes[] = {0, 0xff, '\\', 'x', '\n'};
    for (int64_t i = 0; i < 4; i++) {
        LogPiece *piece = log_piece_new(i % 3 * LOG_HEAD_BYTES);
        g_byte_array_append(piece->bytes, bytes, sizeof bytes);
        store_logs_put(db, 1, piece);
        log_piece_free(piece);
    }
    store_logs_trim(db, 1, 2 * LOG_HEAD_BYTES + sizeof bytes);
    g_autoptr(GPtrArray) pieces = store_logs_read(db, 1, 0);
    g_assert_cmpuint(pieces->len, ==, 2);
    const LogPiece *tail = pieces->pdata[1];
    g_assert_cmpint(tail->start, ==, 2 * LOG_HEAD_BYTES);
    g_assert_cmpmem(tail->bytes->data, tail->bytes->len, bytes, sizeof bytes);
    commit(db);
}

static void a_run_keeps_its_progress_errors_and_attempts(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    g_autoptr(Run) run = new_run(1, "a", STAGE_RUNNING);
    store_runs_insert(db, run);
    run->progress_done = 5;
    run_set_text(&run->message, "not UTF-8: \xff");
    store_queue_save_progress(db, run);
    store_attempts_add(db, run, RUN_FAILED, 9);
    store_errors_put(db, 1, 1, "kept");
    store_errors_put(db, 1, 2, "dropped");
    store_errors_truncate(db, 1, 1);
    commit(db);

    begin(db, DB_READ);
    g_autoptr(Run) found = store_runs_find(db, 1);
    g_assert_cmpint(found->progress_done, ==, 5);
    g_assert_true(g_str_has_prefix(found->message, "not UTF-8: "));
    g_auto(GStrv) errors = store_errors_list(db, 1);
    g_assert_cmpstrv(errors, ((const char *[]){"kept", NULL}));
    g_autoptr(GPtrArray) attempts = store_attempts_list(db, 1);
    g_assert_cmpint(((Run *)attempts->pdata[0])->state, ==, RUN_FAILED);
    commit(db);
}

static void processes_renew_their_nodes_and_claims(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    Process process = {INT64_MIN, "n", ROLE_TICK, "h", "p", 1, "gpu", "", .seen_at = 50};
    store_processes_put(db, &process);
    process.draining = true;
    store_processes_put(db, &process);
    store_nodes_set_boot(db, "n", "boot");
    add_run(db, 1, "a", STAGE_RUNNING);
    store_queue_suspect(db, 1, 60);
    g_autoptr(GPtrArray) suspected = store_queue_claims(db);
    g_assert_cmpint(((Claim *)suspected->pdata[0])->suspected_at, ==, 60);

    store_processes_renew_all(db, 40);
    g_autoptr(GPtrArray) claims = store_queue_claims(db);
    g_autoptr(GPtrArray) processes = store_processes_list(db);
    g_autoptr(GPtrArray) nodes = store_nodes_list(db);
    g_assert_cmpint(((Claim *)claims->pdata[0])->suspected_at, ==, 0);
    g_assert_cmpint(((Process *)processes->pdata[0])->id, ==, INT64_MIN);
    g_assert_true(((Process *)processes->pdata[0])->draining);
    g_assert_cmpint(((NodeRecord *)nodes->pdata[0])->ticked_at, ==, 40);
    g_assert_cmpstr(((NodeRecord *)nodes->pdata[0])->boot, ==, "boot");
    store_processes_remove(db, INT64_MIN);
    g_autoptr(GPtrArray) left = store_processes_list(db);
    g_assert_cmpuint(left->len, ==, 0);
    commit(db);
}

static void settings_are_replaced_and_removed(Rig *rig)
{
    Db *db = rig->db;
    begin(db, DB_WRITE);
    store_settings_put(db, "group", "a", "1");
    store_settings_put(db, "group", "a", "2");
    store_settings_put(db, "group", "b", "3");
    store_settings_put(db, "group", "b", NULL);
    g_autoptr(json_t) groups = store_settings_list(db, "group");
    g_autofree char *text = json_to_text(groups);
    g_assert_cmpstr(text, ==, "{\"a\":\"2\"}");
    store_head_write(db, &(StoreHead){.generation = 3, .paused_until = DULY_NEVER});
    StoreHead head = store_head_read(db);
    g_assert_cmpint(head.paused_until, ==, DULY_NEVER);
    g_assert_false(head.has_requests);
    commit(db);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_STORE_TEST(a_job_reads_back_as_it_was_written);
    ADD_STORE_TEST(deferred_rows_come_before_what_follows_and_go_with_a_rollback);
    ADD_STORE_TEST(jobs_are_listed_by_bytes_and_fire_by_time);
    ADD_STORE_TEST(followers_are_found_through_others);
    ADD_STORE_TEST(a_due_time_is_on_record_once);
    ADD_STORE_TEST(history_is_listed_newest_first_wherever_a_run_is_kept);
    ADD_STORE_TEST(every_filter_finds_what_a_search_of_all_runs_would);
    ADD_STORE_TEST(a_lane_offers_its_runs_by_priority_and_then_in_order);
    ADD_STORE_TEST(waiting_runs_are_woken_and_reopened);
    ADD_STORE_TEST(a_lock_passes_to_the_next_in_line);
    ADD_STORE_TEST(a_log_keeps_any_bytes_at_its_head_and_tail);
    ADD_STORE_TEST(a_run_keeps_its_progress_errors_and_attempts);
    ADD_STORE_TEST(processes_renew_their_nodes_and_claims);
    ADD_STORE_TEST(settings_are_replaced_and_removed);
    return g_test_run();
}
