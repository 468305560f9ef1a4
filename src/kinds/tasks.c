#include "kinds/task_internal.h"

#include "base/thread.h"
#include "engine/ending.h"
#include "engine/engine.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define CREW_IDLE_US (10 * DULY_SECOND)

/* Housekeeping keeps to one thread. On any that is free, it would in time leave megabytes in each
 * of malloc's arenas, and an application's heap is not Duly's to trim. */
#define HOUSEKEEPER_IDLE_US (2 * DULY_HOUR)

void tasks_wake_loop(Tasks *tasks)
{
    if (!tasks->has_news)
        eventfd_write(event_get_fd(tasks->news), 1);
    tasks->has_news = true;
}

static void *run_cancel(void *data)
{
    const Task *task = data;
    task->cancel(task->cancel_data);
    return NULL;
}

void task_cancel_if_stopped(Task *task)
{
    if (task->stop && task->cancel && !task->canceller)
        task->canceller = thread_start("duly-cancel", run_cancel, task, NULL);
}

static void stop_task(Task *task, StopCause cause)
{
    if (task->stop)
        return;
    g_atomic_int_set(&task->stop, cause);
    task_cancel_if_stopped(task);
    g_cond_broadcast(&task->tasks->output_taken);
}

int64_t task_check_clock(Task *task, int64_t now_us)
{
    int64_t lease_ends_us =
        task->tasks->renewed_us + LEASE_SHARE_FOR_WORK(task->facts.job->lease_us);
    int64_t ends_us = MIN(task->deadline_us, lease_ends_us);
    if (now_us >= ends_us)
        stop_task(task, ends_us == lease_ends_us ? STOP_LEASE : STOP_TIMEOUT);
    return task->stop ? DULY_FOREVER : ends_us;
}

void kept_free(Kept *kept)
{
    if (kept && kept->state)
        kept->destroy(kept->state);
    g_free(kept);
}

static void dispose(void *kept)
{
    kept_free(kept);
}

/* Returns when there is next something to do. */
static int64_t check_clocks(Tasks *tasks)
{
    int64_t now_us = g_get_monotonic_time(), next_us = DULY_FOREVER;
    for (guint i = 0; i < tasks->running->len; i++) {
        int64_t ends_us = task_check_clock(tasks->running->pdata[i], now_us);
        next_us = MIN(next_us, ends_us);
    }
    for (guint i = tasks->kept->len; i-- > 0;) {
        int64_t expires_us = ((const Kept *)tasks->kept->pdata[i])->expires_us;
        if (expires_us > now_us) {
            next_us = MIN(next_us, expires_us);
            continue;
        }
        if (crew_add(tasks->disposal, tasks->kept->pdata[i], NULL))
            g_ptr_array_steal_index_fast(tasks->kept, i);
        crew_wake(tasks->disposal);
    }
    return next_us;
}

static void *watch_clock(void *data)
{
    Tasks *tasks = data;
    g_mutex_lock(&tasks->lock);
    while (!tasks->is_closing) {
        tasks->watchdog_wakes_us = check_clocks(tasks);
        if (tasks->watchdog_wakes_us == DULY_FOREVER)
            g_cond_wait(&tasks->clock_changed, &tasks->lock);
        else
            g_cond_wait_until(&tasks->clock_changed, &tasks->lock, tasks->watchdog_wakes_us);
    }
    g_mutex_unlock(&tasks->lock);
    return NULL;
}

static void watch_for(Tasks *tasks, int64_t moment_us)
{
    if (moment_us < tasks->watchdog_wakes_us)
        g_cond_signal(&tasks->clock_changed);
}

/* What another attempt or an earlier chunk left is destroyed: the run has gone on without it. */
static void inherit(Task *task)
{
    Tasks *tasks = task->tasks;
    const Run *run = task->facts.run;
    Kept *kept = NULL;
    g_mutex_lock(&tasks->lock);
    for (guint i = 0; i < tasks->kept->len && !kept; i++)
        if (((const Kept *)tasks->kept->pdata[i])->run_id == run->id)
            kept = g_ptr_array_steal_index_fast(tasks->kept, i);
    g_mutex_unlock(&tasks->lock);
    if (kept && kept->attempt == run->attempt && kept->chunk == run->chunk)
        task->inherited = kept;
    else
        kept_free(kept);
}

static void bequeath(Task *task, bool succeeded)
{
    Tasks *tasks = task->tasks;
    g_mutex_lock(&tasks->lock);
    if (task->left && succeeded && task->has_cursor && !task->has_question && !task->stop) {
        task->left->expires_us = g_get_monotonic_time() + TASK_KEPT_US;
        watch_for(tasks, task->left->expires_us);
        g_ptr_array_add(tasks->kept, g_steal_pointer(&task->left));
    }
    g_mutex_unlock(&tasks->lock);
    g_clear_pointer(&task->left, kept_free);
    g_clear_pointer(&task->inherited, kept_free);
}

static int64_t thread_cpu_us(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * DULY_SECOND + used.tv_nsec / 1000;
}

static void run_task(void *data)
{
    Task *task = data;
    Tasks *tasks = task->tasks;
    int64_t earlier_cpu_us = thread_cpu_us();
    Outcome *outcome = &task->outcome;
    outcome->started_monotonic_us = g_get_monotonic_time();
    inherit(task);
    bool succeeded = task_may_go_on(task, &task->failure) && task->function(task, &task->failure);
    task_on_stop(task, NULL, NULL);
    bequeath(task, succeeded);
    outcome->state = succeeded ? RUN_SUCCEEDED : RUN_FAILED;
    outcome->left_files =
        task->may_have_files && rmdir(task_folder_path(task)) != 0 && errno != ENOENT;
    outcome->cpu_us = thread_cpu_us() - earlier_cpu_us;
    outcome->ended_monotonic_us = g_get_monotonic_time();

    g_mutex_lock(&tasks->lock);
    task->has_ended = true;
    tasks_wake_loop(tasks);
    g_mutex_unlock(&tasks->lock);
}

static void task_free(void *data)
{
    Task *task = data;
    g_free(task->folder);
    g_clear_error(&task->failure);
    if (task->output) {
        g_string_free(task->output, TRUE);
        g_ptr_array_unref(task->reports);
    }
    g_free(task);
}

/* For a task that has not been launched, or has ended. */
static void finish(Task *task)
{
    static const RunState states[] = {RUN_FAILED, RUN_CANCELLED, RUN_TIMED_OUT, RUN_FAILED};
    Outcome outcome = task->outcome;
    g_autoptr(GError) cause = NULL;
    if (outcome.state != RUN_SUCCEEDED) {
        if (!task->stop || task_may_go_on(task, &cause))
            cause = g_steal_pointer(&task->failure);
        outcome.state = states[task->stop];
        outcome.message = cause ? cause->message : "Failed";
        outcome.overrules_report = true;
        outcome.was_interrupted = task->stop == STOP_LEASE;
    }
    g_hash_table_steal(task->tasks->by_token, &task->facts.run->token);
    if (task->done)
        task->done(task->context, task->call, &outcome);
    else
        call_end(task->call, &outcome);
    task_free(task);
}

static void launch(Task *task)
{
    Tasks *tasks = task->tasks;
    int64_t now_us = g_get_monotonic_time();
    task->deadline_us = time_add(now_us, task->facts.job->timeout_us);
    if (!tasks->watchdog)
        tasks->watchdog = thread_start("duly-watchdog", watch_clock, tasks, &task->failure);
    Crew *crew =
        g_str_equal(task->facts.job->name, HOUSEKEEPING_JOB) ? tasks->housekeeper : tasks->crew;
    if (!tasks->watchdog || !crew_add(crew, task, &task->failure)) {
        finish(task);
        return;
    }
    event_active(tasks->rouse, 0, 0);
    g_mutex_lock(&tasks->lock);
    g_ptr_array_add(tasks->running, task);
    watch_for(tasks, task_check_clock(task, now_us));
    g_mutex_unlock(&tasks->lock);
}

static void launch_waiting(Tasks *tasks)
{
    while (tasks->waiting.length > 0 && tasks->running->len < TASKS_MAX_THREADS)
        launch(g_queue_pop_head(&tasks->waiting));
}

static void pass_output(Task *task)
{
    if (!task->output)
        return;
    if (task->output->len > 0)
        call_print(task->call, 0, task->output->str, task->output->len);
    for (guint i = 0; i < task->reports->len; i++)
        call_report(task->call, task->reports->pdata[i]);
    g_string_truncate(task->output, 0);
    g_ptr_array_set_size(task->reports, 0);
    task->pending_bytes = 0;
}

static void on_news(evutil_socket_t fd, short what G_GNUC_UNUSED, void *context)
{
    Tasks *tasks = context;
    eventfd_t count;
    eventfd_read(fd, &count);
    g_autoptr(GPtrArray) ended = g_ptr_array_new();
    g_mutex_lock(&tasks->lock);
    tasks->has_news = false;
    for (guint i = tasks->running->len; i-- > 0;) {
        Task *task = tasks->running->pdata[i];
        pass_output(task);
        if (task->has_ended)
            g_ptr_array_add(ended, g_ptr_array_steal_index_fast(tasks->running, i));
    }
    g_cond_broadcast(&tasks->output_taken);
    g_mutex_unlock(&tasks->lock);
    for (guint i = 0; i < ended->len; i++)
        finish(ended->pdata[i]);
    launch_waiting(tasks);
}

static void on_rouse(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Tasks *tasks = context;
    crew_wake(tasks->crew);
    crew_wake(tasks->housekeeper);
}

Tasks *tasks_new(struct event_base *loop, const TasksOptions *options, GError **error)
{
    int fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (fd < 0) {
        error_set_errno(error, "cannot make an event descriptor");
        return NULL;
    }
    Tasks *tasks = g_new0(Tasks, 1);
    tasks->options = *options;
    tasks->news = event_new(loop, fd, EV_READ | EV_PERSIST, on_news, tasks);
    event_add(tasks->news, NULL);
    tasks->crew = crew_new(run_task, CREW_IDLE_US);
    tasks->housekeeper = crew_new(run_task, HOUSEKEEPER_IDLE_US);
    tasks->rouse = event_new(loop, -1, 0, on_rouse, tasks);
    tasks->disposal = crew_new(dispose, CREW_IDLE_US);
    tasks->by_token = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, task_free);
    tasks->running = g_ptr_array_new();
    tasks->kept = g_ptr_array_new_with_free_func((GDestroyNotify)kept_free);
    tasks->renewed_us = g_get_monotonic_time();
    g_mutex_init(&tasks->lock);
    g_cond_init(&tasks->clock_changed);
    g_cond_init(&tasks->output_taken);
    return tasks;
}

void tasks_free(Tasks *tasks)
{
    g_mutex_lock(&tasks->lock);
    tasks->is_closing = true;
    for (guint i = 0; i < tasks->running->len; i++)
        stop_task(tasks->running->pdata[i], STOP_ASKED);
    g_cond_signal(&tasks->clock_changed);
    g_mutex_unlock(&tasks->lock);
    g_clear_pointer(&tasks->watchdog, g_thread_join);
    event_free(tasks->rouse);
    crew_free(tasks->crew);
    crew_free(tasks->housekeeper);
    g_hash_table_unref(tasks->by_token);
    crew_free(tasks->disposal);
    g_queue_clear(&tasks->waiting);
    g_ptr_array_unref(tasks->running);
    g_ptr_array_unref(tasks->kept);
    int fd = event_get_fd(tasks->news);
    event_free(tasks->news);
    close(fd);
    g_cond_clear(&tasks->clock_changed);
    g_cond_clear(&tasks->output_taken);
    g_mutex_clear(&tasks->lock);
    g_free(tasks);
}

void tasks_start(Tasks *tasks, Call *call, TaskFunction function, TaskDone done,
                 const void *context)
{
    Task *task = g_new(Task, 1);
    const Run *run = call->run;
    *task = (Task){
        .tasks = tasks,
        .call = call,
        .run = *run,
        .facts = {call->job, &task->run, call->last_success_at, call->chunk_size, call->is_first,
                  tasks->options.store_location},
        .function = function,
        .done = done,
        .context = context,
        .may_have_files = run->has_files,
        .outcome = {RUN_FAILED, .exit_code = -1, .left_files = run->has_files},
    };
    g_hash_table_insert(tasks->by_token, &task->run.token, task);
    g_queue_push_tail(&tasks->waiting, task);
    launch_waiting(tasks);
}

bool tasks_stop(Tasks *tasks, Call *call)
{
    Task *task = g_hash_table_lookup(tasks->by_token, &call->run->token);
    if (!task)
        return false;
    g_mutex_lock(&tasks->lock);
    stop_task(task, STOP_ASKED);
    g_mutex_unlock(&tasks->lock);
    if (g_queue_remove(&tasks->waiting, task))
        finish(task);
    return true;
}

void kind_stop_task(const KindHost *host, Call *call)
{
    tasks_stop(host->tasks, call);
}

/* A lease that has run out stays so, since the run may have been given up meanwhile. */
void tasks_renew(Tasks *tasks, int64_t monotonic_us)
{
    g_mutex_lock(&tasks->lock);
    for (guint i = 0; i < tasks->running->len; i++)
        task_check_clock(tasks->running->pdata[i], monotonic_us);
    tasks->renewed_us = monotonic_us;
    g_mutex_unlock(&tasks->lock);
}
