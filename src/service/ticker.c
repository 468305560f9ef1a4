#include "service/ticker.h"

#include "service/triggers.h"

#include <unistd.h>

/* One starts work, and the others wait for runs that have outlasted their budgets. */
#define MAX_TICKS 16

typedef enum {
    ORDER_WORK,
    ORDER_DRAIN,
    ORDER_CANCEL
} Order;

struct Ticker {
    const char *store;
    NodeOptions options;
    gint order;
    gint is_starting; /* from a request until its tick has joined the store or given up */
    GMutex mutex;
    struct Tick {
        Ticker *ticker;
        GThread *thread;
        gint is_going;
    } ticks[MAX_TICKS];
};

/* NULL, perhaps without an error, if there is to be no tick. */
static Node *join_store(Ticker *ticker, Service *service, GError **error)
{
    int permit = -1;
    if (!triggers_claim_tick(service, &permit, error) || permit < 0)
        return NULL;
    const Settings *settings = &service->scheduler.catalog->settings;
    NodeOptions options = ticker->options;
    options.budget_us = MAX(settings->tick_budget_us, 1);
    options.max_runs = settings->tick_max_jobs;
    options.max_chunks = settings->tick_chunks;
    Node *node = node_new(service, &options, error);
    while (node && !node_has_joined(node))
        if (g_atomic_int_get(&ticker->order) != ORDER_WORK ||
            !node_work(node, TICKER_ATTENTION_US, error))
            g_clear_pointer(&node, node_free);
    close(permit);
    return node;
}

static void finish(Ticker *ticker, Node *node, GError **error)
{
    for (int obeyed = ORDER_WORK; !node_is_done(node);) {
        int order = g_atomic_int_get(&ticker->order);
        if (order != obeyed)
            node_drain(node);
        if (order != obeyed && order == ORDER_CANCEL)
            engine_abort(node_engine(node), MESSAGE_CANCELLED_BY_SIGNAL);
        obeyed = order;
        if (!node_work(node, TICKER_ATTENTION_US, error))
            return;
    }
}

static void tick_once(Ticker *ticker)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Service) service = service_open(ticker->store, &error);
    g_autoptr(Node) node = service ? join_store(ticker, service, &error) : NULL;
    g_atomic_int_set(&ticker->is_starting, false);
    if (node)
        finish(ticker, node, &error);
    if (error && ticker->options.trouble)
        ticker->options.trouble(ticker->options.context, error);
}

static void *run_tick(void *context)
{
    struct Tick *tick = context;
    tick_once(tick->ticker);
    g_atomic_int_set(&tick->is_going, false);
    return NULL;
}

static struct Tick *find_tick(Ticker *ticker, bool is_going)
{
    for (struct Tick *tick = ticker->ticks; tick < ticker->ticks + MAX_TICKS; tick++)
        if (g_atomic_int_get(&tick->is_going) == is_going)
            return tick;
    return NULL;
}

void ticker_request(Ticker *ticker)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ticker->mutex);
    struct Tick *tick = find_tick(ticker, false);
    if (!tick || g_atomic_int_get(&ticker->order) != ORDER_WORK ||
        g_atomic_int_get(&ticker->is_starting))
        return;
    g_clear_pointer(&tick->thread, g_thread_join);
    tick->ticker = ticker;
    g_atomic_int_set(&ticker->is_starting, true);
    g_atomic_int_set(&tick->is_going, true);
    tick->thread = g_thread_new("duly-tick", run_tick, tick);
}

void ticker_stop(Ticker *ticker, bool cancels)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ticker->mutex);
    g_atomic_int_set(&ticker->order, cancels ? ORDER_CANCEL : ORDER_DRAIN);
}

bool ticker_is_busy(Ticker *ticker)
{
    return find_tick(ticker, true);
}

Ticker *ticker_new(const char *store, const NodeOptions *options)
{
    Ticker *ticker = g_new0(Ticker, 1);
    ticker->store = store;
    ticker->options = *options;
    ticker->options.role = ROLE_TICK;
    ticker->options.is_page_request = true;
    g_mutex_init(&ticker->mutex);
    return ticker;
}

void ticker_free(Ticker *ticker)
{
    ticker_stop(ticker, true);
    for (size_t i = 0; i < MAX_TICKS; i++)
        g_clear_pointer(&ticker->ticks[i].thread, g_thread_join);
    g_mutex_clear(&ticker->mutex);
    g_free(ticker);
}
