#include "http/server.h"

#include "http/bounds.h"
#include "http/lanes.h"
#include "http/listener.h"
#include "http/polls.h"
#include "http/reply.h"
#include "http/streams.h"
#include "service/api.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* A taken port is tried each second at first, when a predecessor may be about to let go of it. */
#define EAGER_TRIES 120
#define LATER_TRY_S 30

struct Server {
    const Service *service;
    ServerOptions options;
    ListenAddress address;
    Tls *tls;
    Node *node;
    struct event *changed; /* on the node's loop */

    GThread *thread;
    struct event_base *loop;
    struct evhttp *http;
    struct evhttp_bound_socket *socket;
    struct event *retry, *bell, *tick;
    int tries;
    Clients *clients;
    Lanes *lanes;
    Streams *streams;
    Polls *polls;
    GAsyncQueue *answered;
    GAsyncQueue *ended; /* gets one item when `thread` is through */
    gint stops_listening, stops, is_asked_to_tick;
};

static struct event *bell_new(struct event_base *loop, event_callback_fn callback, Server *server)
{
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct event *bell =
        fd < 0 ? NULL : event_new(loop, fd, EV_READ | EV_PERSIST, callback, server);
    if (bell)
        event_add(bell, NULL);
    return bell;
}

static void bell_ring(struct event *bell)
{
    eventfd_write(event_get_fd(bell), 1);
}

static void bell_free(struct event *bell)
{
    int fd = event_get_fd(bell);
    event_free(bell);
    close(fd);
}

/* The store's own notices do not pass through a pooler. */
static void on_changed(evutil_socket_t fd, short what G_GNUC_UNUSED, void *context)
{
    eventfd_read(fd, &(eventfd_t){0});
    Server *server = context;
    if (g_atomic_int_compare_and_exchange(&server->is_asked_to_tick, true, false))
        engine_begin_tick(node_engine(server->node));
    node_poke(server->node);
}

static void on_store_change(void *context)
{
    Server *server = context;
    if (polls_note_change(server->polls))
        bell_ring(server->bell);
}

static void on_answered(void *context, Exchange *exchange)
{
    Server *server = context;
    if (exchange->status < STATUS_BAD_REQUEST && exchange->operation &&
        exchange->operation->access == DB_WRITE) {
        if (exchange->operation->begins_tick)
            g_atomic_int_set(&server->is_asked_to_tick, true);
        bell_ring(server->changed);
    }
    g_async_queue_push(server->answered, exchange);
    bell_ring(server->bell);
}

static void on_request(struct evhttp_request *request, void *context)
{
    Server *server = context;
    Exchange *exchange = exchange_new(request, client_hold(server->clients, request));
    exchange->own_host = server->address.host;
    exchange->is_tls = server->tls;
    if (!server->lanes) {
        reply_refuse(exchange, STATUS_UNAVAILABLE, "the service is stopping");
        reply_send(exchange);
        return;
    }
    polls_stamp(server->polls, exchange);
    lanes_push(server->lanes, exchange);
}

/* The loop has written the answer by now, since it serves sockets before timers. */
static void on_tick(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    ticker_request(((Server *)context)->options.ticker);
}

static void send_answers(Server *server)
{
    for (Exchange *exchange; (exchange = g_async_queue_try_pop(server->answered));) {
        if (exchange->wants_tick)
            evtimer_add(server->tick, &(struct timeval){0});
        if (!polls_take(server->polls, exchange) && !streams_take(server->streams, exchange))
            reply_send(exchange);
    }
}

static void close_port(Server *server)
{
    evtimer_del(server->retry);
    polls_end(server->polls);
    clients_set_listener(server->clients, NULL);
    if (server->socket)
        evhttp_del_accept_socket(server->http, g_steal_pointer(&server->socket));
}

static void on_bell(evutil_socket_t fd, short what G_GNUC_UNUSED, void *context)
{
    Server *server = context;
    eventfd_read(fd, &(eventfd_t){0});
    send_answers(server);
    polls_look(server->polls);
    if (g_atomic_int_get(&server->stops_listening))
        close_port(server);
    if (g_atomic_int_get(&server->stops))
        event_base_loopbreak(server->loop);
}

/* Links point here until `public_url` is set. */
static void announce(Server *server)
{
    g_autofree char *for_links = listen_address_url(&server->address, server->tls, true);
    g_autoptr(json_t) input = json_pack("{so}", "url", json_text(for_links));
    g_autoptr(GError) error = NULL;
    g_autoptr(Service) service = service_open(server->service->location, &error);
    json_decref(service ? service_call(service, "config.listen", input, &error) : NULL);
    if (error)
        server->options.log(server->options.context, true, error->message);
    g_autofree char *url = listen_address_url(&server->address, server->tls, false);
    g_autofree char *text = g_strconcat("Listening on ", url, NULL);
    server->options.log(server->options.context, false, text);
}

static bool open_port(Server *server, GError **error)
{
    struct evconnlistener *listener = listener_open(server->loop, &server->address, error);
    if (!listener)
        return false;
    server->socket = evhttp_bind_listener(server->http, listener);
    clients_set_listener(server->clients, listener);
    announce(server);
    return true;
}

static void try_port_later(Server *server)
{
    evtimer_add(server->retry, &(struct timeval){++server->tries < EAGER_TRIES ? 1 : LATER_TRY_S});
}

static void on_retry(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *server)
{
    if (!open_port(server, NULL))
        try_port_later(server);
}

static bool open_port_or_wait(Server *server, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (open_port(server, server->options.address ? error : &failure))
        return true;
    if (!failure)
        return false;
    g_autofree char *text = g_strdup_printf(
        "The API is off, since Duly %s. Scheduling goes on, and the port is taken when it is free; "
        "--listen names another",
        failure->message);
    server->options.log(server->options.context, true, text);
    try_port_later(server);
    return true;
}

static void *tend_connections(void *context)
{
    Server *server = context;
    event_base_dispatch(server->loop);
    streams_end(server->streams);
    polls_end(server->polls);
    g_clear_pointer(&server->lanes, lanes_free);
    send_answers(server);
    g_atomic_int_set(&server->stops, false);
    event_base_loop(server->loop, EVLOOP_NONBLOCK | EVLOOP_ONCE);
    g_async_queue_push(server->ended, server);
    return NULL;
}

static bool put_together(Server *server, GError **error)
{
    server->loop = event_base_new();
    server->bell = server->loop ? bell_new(server->loop, on_bell, server) : NULL;
    server->changed = server->bell ? bell_new(node_loop(server->node), on_changed, server) : NULL;
    if (!server->changed)
        return error_set_errno(error, "cannot make an event loop");
    server->retry = evtimer_new(server->loop, on_retry, server);
    server->tick = evtimer_new(server->loop, on_tick, server);
    server->http = evhttp_new(server->loop);
    evhttp_set_max_headers_size(server->http, HTTP_MAX_HEAD_BYTES);
    evhttp_set_max_body_size(server->http, API_MAX_BODY_BYTES);
    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST |
                                                 EVHTTP_REQ_PUT | EVHTTP_REQ_DELETE |
                                                 EVHTTP_REQ_PATCH | EVHTTP_REQ_OPTIONS);
    evhttp_set_gencb(server->http, on_request, server);
    server->clients = clients_new(server->loop, server->http, server->tls);
    server->lanes = lanes_new(server->service, on_answered, server);
    server->streams = streams_new(server->loop, server->lanes,
                                  MIN(HTTP_MAX_STREAMS, clients_limit(server->clients) / 2));
    server->polls = polls_new(server->loop, server->lanes,
                              MIN(HTTP_MAX_POLLS, clients_limit(server->clients) / 2));
    node_on_change(server->node, on_store_change, server);
    return true;
}

Server *server_start(const Service *service, Node *node, const ServerOptions *options,
                     GError **error)
{
    Server *server = g_new(Server, 1);
    *server = (Server){service, *options, .node = node, .answered = g_async_queue_new(),
                       .ended = g_async_queue_new()};
    const char *address = options->address ? options->address : DEFAULT_LISTEN_ADDRESS;
    if (!listen_address_parse(address, &server->address, error) ||
        (options->certificate_path &&
         !(server->tls = tls_new(options->certificate_path, options->key_path, error))) ||
        !put_together(server, error) || !open_port_or_wait(server, error)) {
        server_free(server);
        return NULL;
    }
    server->thread = g_thread_new("duly-http", tend_connections, server);
    return server;
}

void server_stop_listening(Server *server)
{
    g_atomic_int_set(&server->stops_listening, true);
    bell_ring(server->bell);
}

static void ask_to_stop(Server *server)
{
    node_on_change(server->node, NULL, NULL);
    g_atomic_int_set(&server->stops, true);
    if (server->thread)
        server_stop_listening(server);
}

bool server_stop(Server *server, int64_t patience_us)
{
    ask_to_stop(server);
    return g_async_queue_timeout_pop(server->ended, patience_us);
}

void server_free(Server *server)
{
    ask_to_stop(server);
    g_clear_pointer(&server->thread, g_thread_join);
    g_clear_pointer(&server->lanes, lanes_free);
    g_clear_pointer(&server->streams, streams_free);
    g_clear_pointer(&server->polls, polls_free);
    g_clear_pointer(&server->http, evhttp_free);
    g_clear_pointer(&server->clients, clients_free);
    g_clear_pointer(&server->retry, event_free);
    g_clear_pointer(&server->tick, event_free);
    g_clear_pointer(&server->bell, bell_free);
    g_clear_pointer(&server->changed, bell_free);
    g_clear_pointer(&server->loop, event_base_free);
    g_clear_pointer(&server->tls, tls_free);
    g_async_queue_unref(server->answered);
    g_async_queue_unref(server->ended);
    g_free(server);
}
