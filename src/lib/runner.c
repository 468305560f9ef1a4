#include "lib/runner.h"

#include "base/thread.h"
#include "engine/pace.h"
#include "engine/presence.h"
#include "lib/process.h"
#include "lib/turnstile.h"

#include <poll.h>
#include <unistd.h>

/* After a failure of the store or the node. */
#define RETRY_US (2 * DULY_SECOND)

/* Without a node, the settings are read on a notice, but no more often than this. */
#define LOOK_GAP_US (100 * DULY_MILLISECOND)

/* A runner that is stopping waits this long for a store that is away, and then drops its results.
 */
#define FAREWELL_OUTAGE_US (30 * DULY_SECOND)

#define MESSAGE_STOPPED "Cancelled because the application is stopping"

typedef struct {
    bool stops;
    int64_t cancel_at_us;
} Orders;

struct Runner {
    Duly *duly;
    bool is_tick;
    Doorbell *bell; /* a tick has its own */
    GThread *thread;

    /* Under the lock. Only the thread changes `service`. */
    Orders orders;
    Service *service;
    bool has_ended;

    /* The thread's. */
    Node *node;
    struct event *ringing;
    bool is_draining, is_aborting;
    bool has_joined;          /* so that the store knows what the application offers */
    bool owes_check;          /* until a step has made it */
    int64_t poke_interval_us; /* as last read; INTERVAL_OFF if pokes do not count */
    bool keeps_time;
    char *trouble;
    int64_t outage_since_us; /* of the node's store, or 0 */
    int64_t ended_count;
    GError *failure; /* of a tick */
};

static void tell_trouble(Runner *runner, const GError *error)
{
    const char *message = error ? error->message : NULL;
    if (g_strcmp0(runner->trouble, message) == 0)
        return;
    run_set_text(&runner->trouble, message);
    if (runner->duly->on_trouble)
        runner->duly->on_trouble(message, runner->duly->trouble_context);
}

static void on_trouble(void *context, const GError *error)
{
    Runner *runner = context;
    if (!error || !runner->outage_since_us)
        runner->outage_since_us = error ? g_get_monotonic_time() : 0;
    tell_trouble(runner, error);
}

static void on_run(void *context, const Run *run)
{
    ((Runner *)context)->ended_count += run_state_is_final(run->state) && run->started_at;
}

static void on_ring(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *bell)
{
    doorbell_silence(bell);
}

static void set_service(Runner *runner, Service *service)
{
    process_lock();
    Service *old = runner->service;
    runner->service = service;
    process_unlock();
    if (old)
        service_free(old);
}

static bool connect_to_store(Runner *runner, GError **error)
{
    if (!runner->service || (!runner->node && !service_is_in_place(runner->service))) {
        set_service(runner, NULL);
        set_service(runner, instance_open_store(runner->duly, error));
    }
    return runner->service;
}

static bool make_node(Runner *runner, GError **error)
{
    Duly *duly = runner->duly;
    /* Copies, since threads cannot share the counting of references. */
    g_autoptr(json_t) handlers = json_deep_copy(duly->offer.handlers);
    g_autoptr(json_t) values = json_deep_copy(duly->offer.values);
    NodeOptions options = {
        .role = ROLE_APP,
        .name = duly->node,
        .tags = (const char *const *)duly->tags,
        .groups = (const char *const *)duly->groups,
        .slots = duly->slots,
        .offer = {handlers, values},
        .application = &duly->application,
        .only_ticks = runner->is_tick,
        .observe = on_run,
        .trouble = on_trouble,
        .context = runner,
    };
    runner->node = node_new(runner->service, &options, error);
    if (!runner->node)
        return false;
    runner->ringing = event_new(node_loop(runner->node), runner->bell->fd, EV_READ | EV_PERSIST,
                                on_ring, runner->bell);
    event_add(runner->ringing, NULL);
    runner->is_draining = runner->is_aborting = false;
    runner->outage_since_us = 0;
    return true;
}

static void drop_node(Runner *runner)
{
    g_clear_pointer(&runner->ringing, event_free);
    g_clear_pointer(&runner->node, node_free);
}

/* A node's steps keep the catalog fresh. */
static bool read_settings(Runner *runner, GError **error)
{
    const Scheduler *scheduler = &runner->service->scheduler;
    g_auto(Turn) turn = {0};
    if (!runner->node &&
        !(turn_begin(&turn, scheduler, DB_READ, error) && turn_commit(&turn, error)))
        return false;
    if (!scheduler->catalog->generation)
        return true;
    const Settings *settings = &scheduler->catalog->settings;
    int64_t interval_us =
        settings->app_mode == APP_MODE_REQUEST ? settings->app_interval_us : INTERVAL_OFF;
    /* Due times are whole seconds. */
    interval_us = interval_us == INTERVAL_EXACT ? DULY_SECOND : interval_us;
    if (interval_us != runner->poke_interval_us)
        runner->bell->quiet_until_us = 0;
    runner->poke_interval_us = interval_us;
    runner->keeps_time = pace_interval_us(ROLE_APP, settings) != INTERVAL_OFF;
    return true;
}

static bool answer_poke(Runner *runner, GError **error)
{
    if (!runner->bell->was_poked)
        return true;
    int64_t quiet_us = DULY_FOREVER;
    bool is_ours = false;
    if (runner->poke_interval_us != INTERVAL_OFF &&
        !turnstile_pass(runner->duly, runner->service->home, runner->poke_interval_us, &is_ours,
                        &quiet_us, error))
        return false;
    runner->owes_check |= is_ours;
    runner->bell->quiet_until_us = time_add(g_get_monotonic_time(), quiet_us);
    runner->bell->was_poked = false;
    return true;
}

static void follow_orders(Runner *runner, const Orders *orders)
{
    if (orders->stops && !runner->is_draining)
        node_drain(runner->node);
    runner->is_draining = orders->stops;
    if (!runner->is_aborting && g_get_monotonic_time() >= orders->cancel_at_us) {
        engine_abort(node_engine(runner->node), MESSAGE_STOPPED);
        runner->is_aborting = true;
    }
}

static bool has_given_up(const Runner *runner)
{
    return runner->is_draining && runner->outage_since_us &&
           g_get_monotonic_time() - runner->outage_since_us >= FAREWELL_OUTAGE_US;
}

/* A check that a poke has won gets its step even if the order to stop comes right behind it. */
static bool work(Runner *runner, const Orders *orders, GError **error)
{
    if (runner->owes_check)
        engine_begin_tick(node_engine(runner->node));
    else
        follow_orders(runner, orders);
    runner->owes_check = false;
    bool awaits_cancel = orders->cancel_at_us != DULY_NEVER && !runner->is_aborting;
    int64_t longest_us =
        awaits_cancel ? MAX(orders->cancel_at_us - g_get_monotonic_time(), 0) : DULY_FOREVER;
    if (!node_work(runner->node, longest_us, error))
        return false;
    runner->has_joined |= node_has_joined(runner->node);
    if (node_has_joined(runner->node) && !runner->outage_since_us)
        tell_trouble(runner, NULL);
    if (node_is_done(runner->node) || has_given_up(runner))
        drop_node(runner);
    return true;
}

/* Returns whether it rang. */
static bool await_bell(Runner *runner, int other_fd, int64_t longest_us)
{
    struct pollfd fds[] = {{runner->bell->fd, POLLIN}, {other_fd, POLLIN}};
    poll(fds, G_N_ELEMENTS(fds), (int)(longest_us / DULY_MILLISECOND));
    if (fds[0].revents)
        doorbell_silence(runner->bell);
    return fds[0].revents;
}

/* A host that has no watch to spare is looked at by the heartbeat alone. */
static void await_news(Runner *runner)
{
    Db *db = runner->service->scheduler.db;
    int fd = db->driver->watch(db, NULL);
    if (!await_bell(runner, -1, LOOK_GAP_US) && !await_bell(runner, fd, HEARTBEAT_US) && fd >= 0)
        db->driver->drain(db);
}

static bool wants_node(const Runner *runner, const Orders *orders)
{
    return runner->owes_check || (!orders->stops && (runner->keeps_time || !runner->has_joined));
}

/* It watches before it reads, so that no change falls in between. */
static bool look(Runner *runner, GError **error)
{
    if (!connect_to_store(runner, error))
        return false;
    Db *db = runner->service->scheduler.db;
    if (!runner->node)
        db->driver->watch(db, NULL);
    return read_settings(runner, error) && answer_poke(runner, error);
}

static bool advance_timer(Runner *runner, const Orders *orders, GError **error)
{
    if (!look(runner, error))
        return false;
    if (!runner->node && wants_node(runner, orders) && !make_node(runner, error))
        return false;
    if (runner->node)
        return work(runner, orders, error);
    tell_trouble(runner, NULL);
    if (!orders->stops)
        await_news(runner);
    return true;
}

static Orders read_orders(Runner *runner)
{
    process_lock();
    Orders orders = runner->orders;
    process_unlock();
    return orders;
}

static void keep_time(Runner *runner)
{
    for (Orders orders = {0}; runner->node || !orders.stops;) {
        orders = read_orders(runner);
        g_autoptr(GError) error = NULL;
        if (advance_timer(runner, &orders, &error))
            continue;
        tell_trouble(runner, error);
        if (runner->node && engine_call_count(node_engine(runner->node)) > 0) {
            /* Only the turnstile fails beside runs, and they must not suffer for it. */
            runner->bell->quiet_until_us = g_get_monotonic_time() + RETRY_US;
            runner->bell->was_poked = false;
            continue;
        }
        drop_node(runner);
        if (!orders.stops)
            await_bell(runner, -1, RETRY_US);
    }
}

static void tick(Runner *runner)
{
    runner->owes_check = true;
    bool goes_on =
        connect_to_store(runner, &runner->failure) && make_node(runner, &runner->failure);
    while (goes_on && runner->node) {
        Orders orders = read_orders(runner);
        goes_on = work(runner, &orders, &runner->failure);
    }
    drop_node(runner);
}

static void *run(void *data)
{
    Runner *runner = data;
    (runner->is_tick ? tick : keep_time)(runner);
    set_service(runner, NULL);
    process_lock();
    runner->has_ended = true;
    process_unlock();
    return NULL;
}

static void runner_free(Runner *runner)
{
    if (runner->is_tick)
        doorbell_free(runner->bell);
    g_clear_pointer(&runner->service, service_free);
    g_free(runner->trouble);
    g_free(runner);
}

static Runner *start(const Runner *model, GError **error)
{
    Runner *runner = g_memdup2(model, sizeof *model);
    runner->orders.cancel_at_us = DULY_NEVER;
    runner->thread = thread_start("duly", run, runner, error);
    if (!runner->thread) {
        runner_free(runner);
        return NULL;
    }
    g_ptr_array_add(runner->duly->runners, runner);
    process_announce();
    return runner;
}

Runner *runner_start_timer(Duly *duly, Service *service, GError **error)
{
    return start(&(Runner){duly, false, duly->bell, .service = service}, error);
}

Runner *runner_start_tick(Duly *duly, GError **error)
{
    Doorbell *bell = doorbell_new(error);
    return bell ? start(&(Runner){duly, true, bell}, error) : NULL;
}

int64_t runner_finish(Runner *runner, GError **error)
{
    g_thread_join(runner->thread);
    int64_t ended_count = runner->failure ? -1 : runner->ended_count;
    if (runner->failure)
        g_propagate_error(error, runner->failure);
    process_lock();
    g_ptr_array_remove(runner->duly->runners, runner);
    runner_free(runner);
    process_announce();
    process_unlock();
    return ended_count;
}

void runner_stop(Runner *runner, int64_t cancel_at_us)
{
    runner->orders = (Orders){true, MIN(cancel_at_us, runner->orders.cancel_at_us)};
    doorbell_ring(runner->bell);
}

bool runner_wind_down(Runner *runner)
{
    if (!runner->orders.stops)
        runner_stop(runner, DULY_NEVER);
    return !runner->has_ended;
}

/* The lock on that file lasts for as long as any process has this descriptor. */
bool runner_disown(Runner *runner)
{
    if (runner->service)
        close(runner->service->home->alive_fd);
    return true;
}
