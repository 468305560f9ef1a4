#include "kinds/tasks.h"

#include "engine/ending.h"
#include "model/definitions.h"
#include "testing.h"

#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
    char *folder;
    struct event_base *loop;
    Tasks *tasks;
    GPtrArray *calls;
} Rig;

/* What the tasks' functions tell the test. */
static gint started_count, cancelled_count, destroyed_count, inherited_count;

static Rig rig_for_store_of(uid_t owner)
{
    Rig rig = {g_dir_make_tmp(NULL, NULL), event_base_new(),
               .calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_free)};
    TasksOptions options = {rig.folder, .run_as = {.store_owner = owner}};
    rig.tasks = tasks_new(rig.loop, &options, NULL);
    started_count = cancelled_count = destroyed_count = inherited_count = 0;
    return rig;
}

static Rig rig_new(void)
{
    return rig_for_store_of(NO_STORE_OWNER);
}

static void rig_clear(Rig *rig)
{
    g_clear_pointer(&rig->tasks, tasks_free);
    event_base_free(rig->loop);
    g_ptr_array_unref(rig->calls);
    g_assert_cmpint(g_rmdir(rig->folder), ==, 0);
    g_free(rig->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)

/* A call of run 1. */
static Call *new_call(Rig *rig, const char *keys)
{
    g_autofree char *text = g_strdup_printf("{'command': 'x', %s}", keys);
    g_autoptr(json_t) definition = json_of(text);
    g_autoptr(Zones) zones = zones_new(NULL);
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(Job) job = job_parse("job", definition, &(JobContext){zones, "UTC"}, problems);
    Call *call = call_new(run_new("job", TRIGGER_MANUAL, 0), job);
    g_ptr_array_add(rig->calls, call);
    call->run->id = call->run->attempt = 1;
    call->run->token = rig->calls->len;
    return call;
}

static Call *start(Rig *rig, const char *keys, TaskFunction function)
{
    Call *call = new_call(rig, keys);
    tasks_start(rig->tasks, call, function, NULL, NULL);
    return call;
}

static const Outcome *await_end(Rig *rig, const Call *call)
{
    while (!call->ended)
        event_base_loop(rig->loop, EVLOOP_ONCE);
    return &call->outcome;
}

/* Without turning the loop. */
static void await_count(const gint *count, int least)
{
    while (g_atomic_int_get(count) < least)
        g_usleep(1000);
}

static void count(void *counter)
{
    g_atomic_int_inc((gint *)counter);
}

static bool block_until_cancelled(Task *task, GError **error)
{
    gint cancelled = 0;
    task_on_stop(task, count, &cancelled);
    count(&started_count);
    await_count(&cancelled, 1);
    task_on_stop(task, NULL, NULL);
    g_assert_true(task_is_stopped(task) && !task_may_go_on(task, NULL));
    count(&cancelled_count);
    return error_set(error, DULY_ERROR_UNAVAILABLE, "interrupted");
}

static void a_task_is_stopped_when_asked(void)
{
    g_auto(Rig) rig = rig_new();
    Call *call = start(&rig, "'lease': '1h'", block_until_cancelled);
    await_count(&started_count, 1);
    g_assert_true(tasks_stop(rig.tasks, call));
    g_assert_cmpint(await_end(&rig, call)->state, ==, RUN_CANCELLED);
    g_assert_false(tasks_stop(rig.tasks, call));
}

static void a_task_is_stopped_at_its_timeout_even_if_the_loop_is_stuck(void)
{
    g_auto(Rig) rig = rig_new();
    Call *call = start(&rig, "'timeout': '2s'", block_until_cancelled);
    await_count(&cancelled_count, 1);
    g_assert_cmpint(await_end(&rig, call)->state, ==, RUN_TIMED_OUT);
    g_assert_cmpstr(call->outcome.message, ==, "Timed out after 2s");
}

static void a_task_is_stopped_when_its_lease_is_not_renewed(void)
{
    g_auto(Rig) rig = rig_new();
    tasks_renew(rig.tasks, g_get_monotonic_time() - 6 * DULY_SECOND);
    Call *call = start(&rig, "'lease': '10s'", block_until_cancelled);
    await_count(&cancelled_count, 1);
    g_assert_cmpint(await_end(&rig, call)->state, ==, RUN_FAILED);
    g_assert_cmpstr(call->outcome.message, ==, MESSAGE_ABANDONED);
}

static void a_renewal_that_comes_too_late_does_not_save_a_task(void)
{
    g_auto(Rig) rig = rig_new();
    Call *call = start(&rig, "'lease': '1h'", block_until_cancelled);
    await_count(&started_count, 1);
    tasks_renew(rig.tasks, g_get_monotonic_time() + DULY_HOUR);
    g_assert_cmpstr(await_end(&rig, call)->message, ==, MESSAGE_ABANDONED);
}

static void tasks_past_the_limit_wait_and_a_node_that_exits_ends_them_all(void)
{
    g_auto(Rig) rig = rig_new();
    for (int i = 0; i < TASKS_MAX_THREADS + 3; i++)
        start(&rig, "'lease': '1h'", block_until_cancelled);
    await_count(&started_count, TASKS_MAX_THREADS);
    Call *waiting = rig.calls->pdata[TASKS_MAX_THREADS];
    tasks_stop(rig.tasks, waiting);
    g_assert_true(waiting->ended);
    tasks_stop(rig.tasks, rig.calls->pdata[0]);
    await_end(&rig, rig.calls->pdata[0]);
    await_count(&started_count, TASKS_MAX_THREADS + 1);
    g_clear_pointer(&rig.tasks, tasks_free);
    g_assert_cmpint(cancelled_count, ==, TASKS_MAX_THREADS + 1);
}

static bool print_much_and_fail(Task *task, GError **error)
{
    for (int i = 0; i < 1000; i++) {
        task_write(task, "hun", 3);
        task_print(task, "ter2%996s", "");
        task_report(task, "error=row %d: hunter2", i);
    }
    return error_set(error, DULY_ERROR_INVALID, "hunter2 was refused");
}

static void all_output_arrives_masked_before_the_end(void)
{
    g_auto(Rig) rig = rig_new();
    Call *call = new_call(&rig, "'lease': '1h'");
    call_conceal(call, "hunter2");
    tasks_start(rig.tasks, call, print_much_and_fail, NULL, NULL);
    g_assert_cmpstr(await_end(&rig, call)->message, ==, "*** was refused");
    g_assert_cmpint(call->run->log_size, ==, 1000 * 1000);
    g_assert_cmpstr(call->errors->pdata[999], ==, "row 999: ***");
}

static bool keep_state(Task *task, GError **error G_GNUC_UNUSED)
{
    if (task_take_kept(task))
        count(&inherited_count);
    task_keep(task, &destroyed_count, count);
    if (task_facts(task)->run->chunk < 4)
        task_report(task, "cursor=more");
    return true;
}

static void state_is_kept_only_for_the_next_chunk_of_the_same_attempt(void)
{
    static const struct {
        int attempt, chunk, inherited, destroyed;
    } steps[] = {{1, 0, 0, 0}, {1, 1, 1, 0}, {2, 2, 1, 1}, {2, 4, 1, 3}};
    g_auto(Rig) rig = rig_new();
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        Call *call = new_call(&rig, "'lease': '1h'");
        call->run->attempt = steps[i].attempt;
        call->run->chunk = steps[i].chunk;
        tasks_start(rig.tasks, call, keep_state, NULL, NULL);
        await_end(&rig, call);
        g_assert_cmpint(inherited_count, ==, steps[i].inherited);
        g_assert_cmpint(destroyed_count, ==, steps[i].destroyed);
    }
}

static void state_that_no_chunk_comes_for_is_destroyed(void)
{
    g_auto(Rig) rig = rig_new();
    await_end(&rig, start(&rig, "'lease': '1h'", keep_state));
    g_assert_cmpint(g_atomic_int_get(&destroyed_count), ==, 0);
    await_count(&destroyed_count, 1);
}

static bool make_or_remove_file(Task *task, GError **error)
{
    const char *folder = task_folder(task, error);
    g_autofree char *path = folder ? g_build_filename(folder, "part", NULL) : NULL;
    return path && (g_unlink(path) == 0 || g_file_set_contents(path, "", 0, error));
}

static void a_runs_folder_stays_only_while_it_has_files(void)
{
    g_auto(Rig) rig = rig_new();
    g_assert_true(await_end(&rig, start(&rig, "'lease': '1h'", make_or_remove_file))->left_files);
    g_assert_false(await_end(&rig, start(&rig, "'lease': '1h'", make_or_remove_file))->left_files);
}

static void root_uses_no_files_for_another_accounts_store(void)
{
    if (geteuid() != 0) {
        g_test_skip("only root can do this");
        return;
    }
    g_auto(Rig) rig = rig_for_store_of(65534);
    const Outcome *outcome = await_end(&rig, start(&rig, "'lease': '1h'", make_or_remove_file));
    assert_contains(outcome->message, "would use files as root");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_task_is_stopped_when_asked);
    ADD_TEST(a_task_is_stopped_at_its_timeout_even_if_the_loop_is_stuck);
    ADD_TEST(a_task_is_stopped_when_its_lease_is_not_renewed);
    ADD_TEST(a_renewal_that_comes_too_late_does_not_save_a_task);
    ADD_TEST(tasks_past_the_limit_wait_and_a_node_that_exits_ends_them_all);
    ADD_TEST(all_output_arrives_masked_before_the_end);
    ADD_TEST(state_is_kept_only_for_the_next_chunk_of_the_same_attempt);
    ADD_TEST(state_that_no_chunk_comes_for_is_destroyed);
    ADD_TEST(a_runs_folder_stays_only_while_it_has_files);
    ADD_TEST(root_uses_no_files_for_another_accounts_store);
    return g_test_run();
}
