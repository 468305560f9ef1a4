#include "lib/process.h"

#include "lib/errors.h"
#include "lib/runner.h"

#include <pthread.h>
#include <stdlib.h>

#define EXIT_LOOK_US DULY_MILLISECOND

/* The library's only mutable global: the hooks of fork and exit take no argument. */
static struct {
    GMutex lock;
    GCond changed;
    GSList *instances;
    int call_count, fork_count;
    bool is_exiting;
    bool is_stray; /* set only in a new child, before it can have threads */
} process;

static int for_each_runner(bool (*visit)(Runner *runner))
{
    int count = 0;
    for (GSList *link = process.instances; link; link = link->next) {
        const GPtrArray *runners = ((Duly *)link->data)->runners;
        for (guint i = 0; i < runners->len; i++)
            count += !visit || visit(runners->pdata[i]);
    }
    return count;
}

static bool has_threads(void)
{
    return for_each_runner(NULL) > 0;
}

/* With threads there is nothing to save for the child, so the fork is not held up. */
static void before_fork(void)
{
    process_lock();
    process.fork_count++;
    while (process.call_count > 0 && !process.is_stray && !has_threads())
        process_wait();
    process.fork_count--;
    if (process.is_stray || has_threads())
        return;
    for (GSList *link = process.instances; link; link = link->next)
        g_clear_pointer(&((Duly *)link->data)->service, service_free);
}

static void after_fork_in_parent(void)
{
    process_announce();
    process_unlock();
}

static void drop_bell(void *instance, void *unused G_GNUC_UNUSED)
{
    Doorbell *bell = atomic_exchange(&((Duly *)instance)->bell, NULL);
    if (bell)
        doorbell_free(bell);
}

static void after_fork_in_child(void)
{
    process.fork_count = 0;
    if (!process.is_stray)
        process.is_stray = for_each_runner(runner_disown) > 0;
    if (!process.is_stray)
        g_slist_foreach(process.instances, drop_bell, NULL);
    process_unlock();
}

/* It polls, since the thread that exits may hold the lock, under a signal's handler. */
static void before_exit(void)
{
    int64_t deadline_us = g_get_monotonic_time() + EXIT_PATIENCE_US;
    for (; !process.is_stray && g_get_monotonic_time() < deadline_us; g_usleep(EXIT_LOOK_US)) {
        if (!process_try_lock())
            continue;
        process.is_exiting = true;
        int going = for_each_runner(runner_wind_down);
        process_unlock();
        if (going == 0)
            return;
    }
}

static void hook_fork(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

bool process_is_usable(DulyError *error)
{
    return !process.is_stray ||
           errors_set(error, DULY_FORKED,
                      "this process was forked while Duly was started; start it after the fork, "
                      "or call duly_stop before");
}

void process_lock(void)
{
    g_mutex_lock(&process.lock);
}

bool process_try_lock(void)
{
    return g_mutex_trylock(&process.lock);
}

void process_unlock(void)
{
    g_mutex_unlock(&process.lock);
}

void process_wait(void)
{
    g_cond_wait(&process.changed, &process.lock);
}

void process_announce(void)
{
    g_cond_broadcast(&process.changed);
}

bool process_is_exiting(void)
{
    return process.is_exiting;
}

static void hook_exit(void)
{
    atexit(before_exit);
}

void process_add(Duly *duly)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hook_exit);
    process_lock();
    process.instances = g_slist_prepend(process.instances, duly);
    process_unlock();
}

void process_remove(Duly *duly)
{
    process_lock();
    process.instances = g_slist_remove(process.instances, duly);
    process_unlock();
}

bool process_begin_call(DulyError *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!process_is_usable(error))
        return false;
    pthread_once(&once, hook_fork);
    process_lock();
    while (process.fork_count > 0)
        process_wait();
    process.call_count++;
    process_unlock();
    return true;
}

void process_end_call(void)
{
    process_lock();
    process.call_count--;
    if (process.fork_count > 0)
        process_announce();
    process_unlock();
}
