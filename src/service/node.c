#include "service/node.h"

#include "base/random.h"
#include "engine/presence.h"
#include "kinds/commands.h"
#include "kinds/http/requests.h"
#include "kinds/kinds.h"
#include "kinds/tasks.h"
#include "service/machine.h"
#include "service/postman.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* Enough for a loop, and for what other threads open meanwhile. */
#define LOOP_SPARE_DESCRIPTORS 8

/* The loop must go on reading output, so it waits only briefly for the store and tries again. */
#define STORE_PATIENCE_US (500 * DULY_MILLISECOND)

/* A process that is not a service gives up on the store after this long, if it has no results. */
#define OUTAGE_PATIENCE_US (30 * DULY_SECOND)

/* Losing the race for the store is no trouble until it has lasted this long. */
#define BUSY_TROUBLE_US (5 * DULY_SECOND)

/* Before a sleep this long, the store may tidy up. */
#define TIDY_AFTER_US (250 * DULY_MILLISECOND)

/* Before a sleep this long, caches are given back. */
#define REST_AFTER_US (5 * DULY_SECOND)

/* Once its work is over, a process goes on sending notices for this long. Only a service breaks off
 * the last one, since where there are only ticks a slow server would never get any. */
#define SERVICE_FAREWELL_US (3 * DULY_SECOND)
#define TICK_FAREWELL_US (10 * DULY_SECOND)

#define ID_BITS 62

#define NODE_NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-:=@/"

struct Node {
    Service *service;
    NodeOptions options;
    char *name, *record_path;
    struct event_base *loop;
    struct event *timer, *notice, *limit;
    Kinds kinds;
    Engine *engine;
    Postman *postman;
    bool is_sending; /* until the step after a round, which may find more */

    DulyTime armed_for;
    int64_t deadline_us; /* the end of the budget */
    bool is_poked, is_draining, has_stepped, has_worked;
    GError *displaced; /* set once the store's file is gone from its path */
    int64_t failing_since_us;
    void (*on_change)(void *context);
    void *change_context;
    char *trouble; /* the failure last told of */
};

static void on_timer(evutil_socket_t fd, short what G_GNUC_UNUSED, void *context)
{
    Node *node = context;
    uint64_t expirations;
    /* The read fails if the clock was set. */
    node->is_poked |= read(fd, &expirations, sizeof expirations) < 0;
    node->armed_for = 0;
}

static void tell_change(const Node *node)
{
    if (node->on_change)
        node->on_change(node->change_context);
}

static void on_notice(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Node *node = context;
    Db *db = node->service->scheduler.db;
    db->driver->drain(db);
    tell_change(node);
    node->is_poked = true;
}

static void on_limit(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                     void *context G_GNUC_UNUSED)
{
}

static void on_round_done(void *node)
{
    node_poke(node);
}

static void on_run(void *context, const Run *run)
{
    Node *node = context;
    node->has_worked = true;
    if (node->options.observe)
        node->options.observe(node->options.context, run);
}

static void on_unusable(void *context, const GPtrArray *records)
{
    Node *node = context;
    node->options.observe_unusable(node->options.context, records);
}

bool node_check_name(const char *what, const char *name, GError **error)
{
    return (*name && strlen(name) <= JOB_MAX_LABEL &&
            name[strspn(name, NODE_NAME_CHARACTERS)] == '\0') ||
           error_set(error, DULY_ERROR_INVALID,
                     "\"%.60s\" cannot name a %s: use letters, digits and . _ - : = @ /", name,
                     what);
}

char *node_join_names(const char *what, const char *const *names, GError **error)
{
    for (const char *const *name = names; name && *name; name++)
        if (!node_check_name(what, *name, error))
            return NULL;
    return names ? g_strjoinv(" ", (char **)names) : g_strdup("");
}

static bool make_engine(Node *node, int64_t id, GError **error)
{
    const NodeOptions *options = &node->options;
    g_autofree char *tags = node_join_names("tag", options->tags, error);
    g_autofree char *groups = tags ? node_join_names("group", options->groups, error) : NULL;
    if (!groups || !node_check_name("node", node->name, error))
        return false;
    g_autofree char *host = machine_identity();
    g_autofree char *boot = options->role == ROLE_SERVICE ? machine_boot_identity() : NULL;
    EngineOptions engine = {
        .process = {id, node->name, options->role, host,
                    (char *)node->service->scheduler.neighbours->place, getpid(), tags, groups,
                    options->slots, .offer = options->offer},
        .boot = boot,
        .max_runs = options->max_runs,
        .max_chunks = options->max_chunks,
        .only_ticks = options->only_ticks,
        .is_page_request = options->is_page_request,
        .only_job = options->only_job,
        .last_run_id = options->last_run_id,
        .observe = on_run,
        .observe_unusable = options->observe_unusable ? on_unusable : NULL,
        .context = node,
    };
    node->engine =
        engine_new(&node->service->scheduler, &SYSTEM_CLOCK, &node->kinds.executor, &engine);
    return true;
}

static bool make_kinds(Node *node, int64_t id, GError **error)
{
    const Home *home = node->service->home;
    node->record_path = home_record_path(home, id);
    CommandsOptions options = {
        node->record_path,
        home->runs_folder,
        home->shared_runs_folder,
        {node->options.allow_run_as, node->options.deny_run_as, home->store_owner},
    };
    node->kinds = kinds_new(&(KindHost){node->loop, .application = node->options.application});
    KindHost *host = &node->kinds.host;
    host->catalog = node->service->scheduler.catalog;
    host->keyring = keyring_new(home->folder, home->store_owner);
    host->requests = requests_new(node->loop);
    host->commands = commands_new(node->loop, &options, error);
    TasksOptions for_tasks = {home->runs_folder, node->service->location, options.run_as,
                              home->shared_runs_folder, host->keyring};
    host->tasks = host->commands ? tasks_new(node->loop, &for_tasks, error) : NULL;
    return host->tasks;
}

static struct event *listen_to(Node *node, int fd, event_callback_fn callback)
{
    struct event *event = event_new(node->loop, fd, EV_READ | EV_PERSIST, callback, node);
    event_add(event, NULL);
    return event;
}

/* libevent exits the process if it gets one descriptor for epoll but not two more for a pipe. */
static struct event_base *new_loop(void)
{
    int spare[LOOP_SPARE_DESCRIPTORS], count = 0;
    while (count < LOOP_SPARE_DESCRIPTORS && (spare[count] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        count++;
    for (int i = 0; i < count; i++)
        close(spare[i]);
    return count == LOOP_SPARE_DESCRIPTORS ? event_base_new() : NULL;
}

static bool make_loop(Node *node, GError **error)
{
    node->loop = new_loop();
    int timer_fd = node->loop ? timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC) : -1;
    if (timer_fd < 0)
        return error_set_errno(error, "cannot make an event loop");
    node->timer = listen_to(node, timer_fd, on_timer);
    node->limit = evtimer_new(node->loop, on_limit, NULL);
    return true;
}

/* A tick that finds nothing to do never needs to watch, which is slow to stop. */
static bool watch_store(Node *node, GError **error)
{
    Db *db = node->service->scheduler.db;
    int fd = db->driver->watch(db, error);
    if (fd >= 0)
        node->notice = listen_to(node, fd, on_notice);
    node->is_poked = true;
    return fd >= 0;
}

const char *node_choose_name(const char *name)
{
    name = name ? name : g_getenv("DULY_NODE");
    return name && *name ? name : g_get_host_name();
}

Node *node_new(Service *service, const NodeOptions *options, GError **error)
{
    if (service->scheduler.db->is_read_only) {
        error_set(error, DULY_ERROR_UNAVAILABLE, "%s is read-only, so no job can run on it",
                  service->label);
        return NULL;
    }
    g_autoptr(Node) node = g_new0(Node, 1);
    node->service = service;
    node->options = *options;
    node->name = g_strdup(node_choose_name(options->name));
    node->deadline_us =
        time_add(g_get_monotonic_time(), options->budget_us ? options->budget_us : DULY_FOREVER);
    int64_t id = random_id(ID_BITS, error);
    if (!id || !home_announce(service->home, id, error) || !make_loop(node, error) ||
        !make_kinds(node, id, error) || !make_engine(node, id, error))
        return NULL;
    node->postman = postman_new(service, node->loop, on_round_done, node);
    if (options->role == ROLE_SERVICE && !watch_store(node, error))
        return NULL;
    return g_steal_pointer(&node);
}

void node_free(Node *node)
{
    g_clear_pointer(&node->postman, postman_free);
    g_clear_pointer(&node->kinds.host.commands, commands_free);
    g_clear_pointer(&node->kinds.host.tasks, tasks_free);
    g_clear_pointer(&node->kinds.host.requests, requests_free);
    g_clear_pointer(&node->kinds.host.keyring, keyring_free);
    /* Without this the neighbours find the process dead, and others find it silent. */
    if (node->has_stepped && !node->failing_since_us && engine_call_count(node->engine) == 0)
        engine_leave(node->engine, NULL);
    g_clear_pointer(&node->engine, engine_free);
    home_withdraw(node->service->home);
    int timer_fd = node->timer ? event_get_fd(node->timer) : -1;
    g_clear_pointer(&node->timer, event_free);
    if (timer_fd >= 0)
        close(timer_fd);
    g_clear_pointer(&node->notice, event_free);
    g_clear_pointer(&node->limit, event_free);
    g_clear_pointer(&node->loop, event_base_free);
    g_free(node->name);
    g_free(node->record_path);
    g_free(node->trouble);
    g_clear_error(&node->displaced);
    g_free(node);
}

const char *node_name(const Node *node)
{
    return node->name;
}

Engine *node_engine(Node *node)
{
    return node->engine;
}

struct event_base *node_loop(Node *node)
{
    return node->loop;
}

void node_on_change(Node *node, void (*tell)(void *context), void *context)
{
    node->on_change = tell;
    node->change_context = context;
}

void node_poke(Node *node)
{
    node->is_poked = true;
}

void node_drain(Node *node)
{
    node->is_draining = true;
    engine_drain(node->engine);
}

static void tell_trouble(Node *node, const GError *failure)
{
    if (g_strcmp0(node->trouble, failure ? failure->message : NULL) == 0)
        return;
    run_set_text(&node->trouble, failure ? failure->message : NULL);
    if (node->options.trouble)
        node->options.trouble(node->options.context, failure);
}

static bool can_ride_out(const Node *node, const GError *failure, int64_t lasted_us)
{
    if (engine_call_count(node->engine) > 0)
        return true;
    if (failure->code == DULY_ERROR_CONFLICT)
        return false;
    return node->options.role == ROLE_SERVICE || lasted_us < OUTAGE_PATIENCE_US;
}

/* Working on would run jobs that nobody can see or change, and record them nowhere. */
static void stop_if_store_is_displaced(Node *node)
{
    if (node->displaced || service_is_in_place(node->service))
        return;
    error_set(&node->displaced, DULY_ERROR_CONFLICT, "%s was removed or replaced while in use",
              node->service->label);
    node_drain(node);
    if (node->options.trouble)
        node->options.trouble(node->options.context, node->displaced);
}

static bool has_finished(const Node *node)
{
    if (node->is_draining && node->failing_since_us)
        return engine_call_count(node->engine) == 0;
    if (!engine_is_idle(node->engine))
        return false;
    ProcessRole role = node->options.role;
    bool is_tick = role == ROLE_TICK || (role == ROLE_APP && !engine_keeps_time(node->engine));
    if (node->is_draining || !is_tick)
        return node->is_draining;
    /* A tick sits out a pause between chunks if its budget outlasts it. */
    DulyTime rest_ends_at = engine_rest_ends_at(node->engine);
    return !rest_ends_at ||
           rest_ends_at - g_get_real_time() >= node->deadline_us - g_get_monotonic_time();
}

static void send_notices(Node *node, bool has_stepped)
{
    if (has_stepped && !node->displaced && engine_has_notices_due(node->engine))
        postman_wake(node->postman);
    node->is_sending = postman_is_busy(node->postman);
    if (!node->is_sending || !has_finished(node))
        return;
    if (node->options.role == ROLE_SERVICE)
        postman_wind_down(node->postman, SERVICE_FAREWELL_US, SERVICE_FAREWELL_US);
    else
        postman_wind_down(node->postman, TICK_FAREWELL_US, DULY_FOREVER);
}

static bool step(Node *node, GError **error)
{
    stop_if_store_is_displaced(node);
    Db *db = node->service->scheduler.db;
    int64_t patience_us = db->patience_us;
    db->patience_us = STORE_PATIENCE_US;
    g_autoptr(GError) failure = NULL;
    node->is_poked = false;
    bool stepped = engine_step(node->engine, &failure);
    db->patience_us = patience_us;
    send_notices(node, stepped);
    if (stepped) {
        node->has_stepped = true;
        node->failing_since_us = 0;
        tell_trouble(node, NULL);
        tell_change(node);
        return true;
    }
    if (!node->failing_since_us)
        node->failing_since_us = g_get_monotonic_time();
    int64_t lasted_us = g_get_monotonic_time() - node->failing_since_us;
    if (!can_ride_out(node, failure, lasted_us)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (failure->code != DULY_ERROR_BUSY || lasted_us >= BUSY_TROUBLE_US)
        tell_trouble(node, failure);
    return true;
}

static void rest(Node *node)
{
    const Scheduler *scheduler = &node->service->scheduler;
    catalog_forget_jobs(scheduler->catalog);
    scheduler->db->driver->rest(scheduler->db);
    /* An application's heap is its own. */
    if (node->options.role != ROLE_APP)
        malloc_trim(0);
    node->has_worked = false;
}

/* An absolute timer follows the clock through steps and suspends, and never drifts. */
static void sleep_until(Node *node, DulyTime wake_at, int64_t longest_us)
{
    if (wake_at != node->armed_for) {
        struct itimerspec moment = {
            .it_value = {wake_at / DULY_SECOND, wake_at % DULY_SECOND * 1000}};
        timerfd_settime(event_get_fd(node->timer), TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET,
                        &moment, NULL);
        node->armed_for = wake_at;
    }
    if (!node->is_draining)
        longest_us = CLAMP(node->deadline_us - g_get_monotonic_time(), 0, longest_us);
    if (longest_us <= HEARTBEAT_US)
        evtimer_add(node->limit,
                    (&(struct timeval){longest_us / DULY_SECOND, longest_us % DULY_SECOND}));
    event_base_loop(node->loop, EVLOOP_ONCE);
    evtimer_del(node->limit);
}

bool node_work(Node *node, int64_t longest_us, GError **error)
{
    if (node->displaced && has_finished(node))
        return error_set(error, DULY_ERROR_CONFLICT, "%s", node->displaced->message);
    if (node->has_stepped && !node->is_draining && g_get_monotonic_time() >= node->deadline_us)
        node_drain(node);
    DulyTime wake_at = engine_wake_at(node->engine);
    int64_t sleep_us = wake_at - g_get_real_time();
    /* The engine never asks for a sleep this long, so the clock has been set back. */
    bool is_stale = sleep_us > 2 * HEARTBEAT_US;
    if (sleep_us <= 0 || is_stale || node->is_poked) {
        bool goes_on = step(node, error);
        event_base_loop(node->loop, EVLOOP_NONBLOCK | EVLOOP_ONCE);
        return goes_on;
    }
    if (!node->notice)
        return watch_store(node, error);
    Db *db = node->service->scheduler.db;
    if (db->driver->tidy && sleep_us > TIDY_AFTER_US && engine_call_count(node->engine) == 0)
        db->driver->tidy(db);
    if (node->has_worked && sleep_us > REST_AFTER_US && engine_call_count(node->engine) == 0)
        rest(node);
    sleep_until(node, wake_at, longest_us);
    return true;
}

bool node_has_joined(const Node *node)
{
    return node->has_stepped;
}

bool node_is_done(const Node *node)
{
    return !node->displaced && !node->is_sending && has_finished(node);
}
