/* Starting, poking, ticking and stopping. */
#include "lib/errors.h"
#include "lib/process.h"
#include "lib/runner.h"

#include <errno.h>

/* These two want the lock. */

static bool may_start(const Duly *duly, GError **error)
{
    return (duly->stopper_count == 0 && !process_is_exiting()) ||
           error_set(error, DULY_ERROR_CONFLICT, "Duly is being stopped");
}

/* Takes `*service` if it needs it. */
static bool start_timer(Duly *duly, Service **service, GError **error)
{
    if (duly->timer)
        return true;
    if (!may_start(duly, error))
        return false;
    Doorbell *bell = duly->bell;
    if (!bell && !(bell = doorbell_new(error)))
        return false;
    bell->was_poked = false;
    bell->quiet_until_us = 0;
    duly->bell = bell;
    duly->timer = runner_start_timer(duly, g_steal_pointer(service), error);
    duly->is_listening = duly->timer != NULL;
    return duly->timer;
}

/* The thread gets the connection that the application's calls have used, if there is one. */
bool duly_start(Duly *duly, DulyError *error)
{
    if (!process_begin_call(error))
        return false;
    GError *failure = NULL;
    g_mutex_lock(&duly->service_lock);
    if (duly->service || (duly->service = instance_open_store(duly, &failure))) {
        process_lock();
        start_timer(duly, &duly->service, &failure);
        process_unlock();
    }
    g_mutex_unlock(&duly->service_lock);
    bool is_started = !failure || errors_pass(error, failure);
    g_clear_error(&failure);
    process_end_call();
    return is_started;
}

/* If the lock is taken or there is no thread to be had, a later poke tries again. */
static Doorbell *start_for_poke(Duly *duly)
{
    if (duly->was_stopped || !process_is_usable(NULL) || !process_try_lock())
        return NULL;
    bool is_started = !duly->was_stopped && start_timer(duly, &(Service *){NULL}, NULL);
    process_unlock();
    return is_started ? duly->bell : NULL;
}

G_GNUC_NO_INLINE static void poke(Duly *duly)
{
    int host_errno = errno;
    Doorbell *bell = duly->is_listening ? duly->bell : start_for_poke(duly);
    if (bell)
        doorbell_poke(bell);
    errno = host_errno;
}

void duly_poke(Duly *duly)
{
    const Doorbell *bell = atomic_load_explicit(&duly->bell, memory_order_acquire);
    if (!bell || !doorbell_is_quiet(bell))
        poke(duly);
}

int64_t duly_tick(Duly *duly, DulyError *error)
{
    if (!process_is_usable(error))
        return -1;
    g_autoptr(GError) failure = NULL;
    process_lock();
    Runner *runner = may_start(duly, &failure) ? runner_start_tick(duly, &failure) : NULL;
    process_unlock();
    int64_t ended_count = runner ? runner_finish(runner, &failure) : -1;
    if (failure)
        errors_pass(error, failure);
    return ended_count;
}

static int64_t deadline_after(int64_t patience_ms)
{
    if (patience_ms < 0 || patience_ms > DULY_FOREVER / DULY_MILLISECOND)
        return DULY_NEVER;
    return time_add(g_get_monotonic_time(), patience_ms * DULY_MILLISECOND);
}

bool duly_stop(Duly *duly, int64_t patience_ms, DulyError *error)
{
    if (!process_is_usable(error))
        return false;
    if (run_is_on_this_thread())
        return errors_set(error, DULY_CONFLICT, "a handler cannot wait for its own end");
    process_lock();
    duly->stopper_count++;
    duly->was_stopped = true;
    duly->is_listening = false;
    for (guint i = 0; i < duly->runners->len; i++)
        runner_stop(duly->runners->pdata[i], deadline_after(patience_ms));
    Runner *timer = g_steal_pointer(&duly->timer);
    process_unlock();
    if (timer)
        runner_finish(timer, NULL);
    process_lock();
    while (duly->runners->len > 0)
        process_wait();
    duly->stopper_count--;
    process_unlock();
    return true;
}
