#include "service/postman.h"

#include "kinds/secrets.h"
#include "notify/courier.h"
#include "notify/sendmail.h"
#include "store/opening.h"

#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* After the store has failed a round, the next one waits this long. */
#define PAUSE_US (5 * DULY_SECOND)

struct Postman {
    const Service *service;
    struct event_base *loop;
    void (*done)(void *context);
    void *context;

    GThread *thread;
    struct event *ended; /* made for the first round */
    int64_t paused_until_us;

    /* By the monotonic clock. */
    _Atomic int64_t takes_until_us, sends_until_us;
};

Postman *postman_new(const Service *service, struct event_base *loop, void (*done)(void *context),
                     void *context)
{
    Postman *postman = g_new0(Postman, 1);
    *postman = (Postman){
        service, loop, done, context, .takes_until_us = DULY_NEVER, .sends_until_us = DULY_NEVER};
    return postman;
}

static bool is_stopped(const void *context)
{
    const Postman *postman = context;
    return g_get_monotonic_time() >= postman->sends_until_us;
}

static bool may_take(const Postman *postman)
{
    return g_get_monotonic_time() < postman->takes_until_us;
}

static void send_all(Postman *postman, const Scheduler *scheduler, GError **error)
{
    const Home *home = postman->service->home;
    g_autoptr(Keyring) keyring = keyring_new(home->folder, home->store_owner);
    StoredSecrets secrets = {keyring, scheduler->catalog};
    SecretSource source = secrets_source(&secrets);
    g_autoptr(Courier) courier =
        courier_new(scheduler, &source, &(Patience){.is_stopped = is_stopped, .context = postman});
    while (may_take(postman) && courier_send_next(courier, error))
        continue;
}

/* Gives the store's failure, or NULL. */
static void *make_round(void *context)
{
    Postman *postman = context;
    const Service *service = postman->service;
    GError *failure = NULL;
    g_autoptr(Db) db = store_open(service->location, service->home->wake_path, &failure);
    if (db) {
        Scheduler scheduler = {db, catalog_new(zones_new(NULL)), &(Neighbours){.place = ""},
                               sendmail_serves};
        send_all(postman, &scheduler, &failure);
        catalog_free(scheduler.catalog);
    }
    eventfd_write(event_get_fd(postman->ended), 1);
    return failure;
}

static void join(Postman *postman)
{
    g_autoptr(GError) failure = g_thread_join(g_steal_pointer(&postman->thread));
    postman->paused_until_us = failure ? g_get_monotonic_time() + PAUSE_US : 0;
}

static void on_ended(evutil_socket_t fd, short what G_GNUC_UNUSED, void *context)
{
    Postman *postman = context;
    eventfd_t count;
    eventfd_read(fd, &count);
    join(postman);
    postman->done(postman->context);
}

static bool listen_for_end(Postman *postman)
{
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd < 0)
        return false;
    postman->ended = event_new(postman->loop, fd, EV_READ | EV_PERSIST, on_ended, postman);
    event_add(postman->ended, NULL);
    return true;
}

/* If the host has no thread or descriptor to spare, a later step tries again. */
void postman_wake(Postman *postman)
{
    if (!postman->thread && may_take(postman) &&
        g_get_monotonic_time() >= postman->paused_until_us &&
        (postman->ended || listen_for_end(postman)))
        postman->thread = g_thread_try_new("postman", make_round, postman, NULL);
}

void postman_wind_down(Postman *postman, int64_t take_us, int64_t send_us)
{
    if (postman->takes_until_us != DULY_NEVER)
        return;
    postman->takes_until_us = time_add(g_get_monotonic_time(), take_us);
    postman->sends_until_us = time_add(g_get_monotonic_time(), send_us);
}

bool postman_is_busy(const Postman *postman)
{
    return postman->thread;
}

void postman_free(Postman *postman)
{
    postman->takes_until_us = postman->sends_until_us = 0;
    if (postman->thread)
        join(postman);
    if (postman->ended) {
        int fd = event_get_fd(postman->ended);
        event_free(postman->ended);
        close(fd);
    }
    g_free(postman);
}
