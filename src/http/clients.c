#include "http/clients.h"

#include "http/bounds.h"
#include "http/reply.h"
#include "service/api.h"

#include <event2/buffer.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

struct Clients {
    struct event_base *loop;
    Tls *tls;
    struct evconnlistener *listener;
    GHashTable *by_connection;
    GQueue waiting; /* those that are not held, the longest waiting first */
    size_t limit, held_bytes;
    struct bufferevent *newcomer;
    struct event *settle;
};

struct Client {
    Clients *clients;
    struct bufferevent *stream; /* NULL once it is gone */
    struct event *deadline, *rewording;
    GList place;
    size_t held_bytes;
    bool is_held;
    bool is_answered; /* from its request's arrival until the answer has been sent */
};

/* What evhttp refuses by itself. */
static const struct {
    int status;
    const char *reason;
} REFUSALS[] = {
    {400, "the request is not well-formed HTTP, or its line and headers are over " G_STRINGIFY(
              HTTP_MAX_HEAD_BYTES) " bytes"},
    {413, "the body is over " G_STRINGIFY(API_MAX_BODY_MIB) " MiB, or its chunks are malformed"},
    {417, "Expect may only be 100-continue"},
    {501, "the method is unknown"},
};

static void set_held_bytes(Client *client, size_t bytes)
{
    client->clients->held_bytes += bytes - client->held_bytes;
    client->held_bytes = bytes;
}

static void client_free(Client *client)
{
    set_held_bytes(client, 0);
    event_free(client->deadline);
    event_free(client->rewording);
    g_free(client);
}

void client_drop(Client *client)
{
    if (client->stream)
        bufferevent_trigger_event(client->stream, BEV_EVENT_READING | BEV_EVENT_TIMEOUT, 0);
}

/* Drops the client, and tells it why if that takes no waiting. */
static void turn_away(Client *client, const char *reason)
{
    g_autofree char *text = reply_last_words(STATUS_UNAVAILABLE, reason);
    if (!client->clients->tls && client_unsent_bytes(client) == 0)
        send(bufferevent_getfd(client->stream), text, strlen(text), MSG_DONTWAIT | MSG_NOSIGNAL);
    client_drop(client);
}

static void on_deadline(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *client)
{
    client_drop(client);
}

static void on_input(struct evbuffer *input G_GNUC_UNUSED, const struct evbuffer_cb_info *change,
                     void *context)
{
    Client *client = context;
    set_held_bytes(client, client->held_bytes + change->n_added);
    if (client->clients->held_bytes > HTTP_MAX_HELD_BYTES)
        event_active(client->clients->settle, 0, 0);
}

/* evhttp words its own refusals in HTML, and has no hook for them. This runs after it has written
 * one, and before the loop looks at the socket again. */
static void reword_refusal(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                           void *context)
{
    Client *client = context;
    if (!client->stream || client->is_answered)
        return;
    struct evbuffer *output = bufferevent_get_output(client->stream);
    char start[sizeof "HTTP/1.1 400"] = "";
    /* A stream lets only itself take from the front. */
    evbuffer_unfreeze(output, true);
    evbuffer_copyout(output, start, sizeof start - 1);
    int64_t status = g_ascii_strtoll(start + strlen("HTTP/1.1 "), NULL, 10);
    for (size_t i = 0; i < G_N_ELEMENTS(REFUSALS); i++) {
        if (REFUSALS[i].status != status)
            continue;
        g_autofree char *text = reply_last_words(REFUSALS[i].status, REFUSALS[i].reason);
        evbuffer_drain(output, evbuffer_get_length(output));
        client->is_answered = true;
        evbuffer_add(output, text, strlen(text));
    }
    if (!client->clients->tls)
        evbuffer_freeze(output, true);
}

static void on_output(struct evbuffer *output, const struct evbuffer_cb_info *change, void *context)
{
    Client *client = context;
    if (change->n_added > 0 && !client->is_answered)
        event_active(client->rewording, 0, 0);
    else if (!client->is_held && evbuffer_get_length(output) == 0)
        client->is_answered = false;
}

static void on_close(struct evhttp_connection *connection, void *context)
{
    Client *client = context;
    g_hash_table_remove(client->clients->by_connection, connection);
    evbuffer_remove_cb(bufferevent_get_input(client->stream), on_input, client);
    evbuffer_remove_cb(bufferevent_get_output(client->stream), on_output, client);
    client->stream = NULL;
    if (client->is_held)
        return;
    g_queue_unlink(&client->clients->waiting, &client->place);
    client_free(client);
}

static void wait_for(Client *client)
{
    g_queue_push_tail_link(&client->clients->waiting, &client->place);
    evtimer_add(client->deadline, &(struct timeval){HTTP_CLIENT_PATIENCE_S});
}

/* evhttp does not announce a connection, but makes it the argument of its stream's callbacks. */
static void adopt_newcomer(Clients *clients)
{
    struct bufferevent *stream = g_steal_pointer(&clients->newcomer);
    void *connection = NULL;
    if (!stream)
        return;
    bufferevent_getcb(stream, NULL, NULL, NULL, &connection);
    if (connection) {
        Client *client = g_new(Client, 1);
        *client =
            (Client){clients, stream, evtimer_new(clients->loop, on_deadline, client),
                     event_new(clients->loop, -1, 0, reword_refusal, client), .place.data = client};
        g_hash_table_insert(clients->by_connection, connection, client);
        evhttp_connection_set_closecb(connection, on_close, client);
        evbuffer_add_cb(bufferevent_get_input(stream), on_input, client);
        evbuffer_add_cb(bufferevent_get_output(stream), on_output, client);
        wait_for(client);
    }
    bufferevent_decref(stream);
}

static Client *largest_waiting(const Clients *clients)
{
    Client *largest = NULL;
    for (GList *place = clients->waiting.head; place; place = place->next) {
        Client *client = place->data;
        if (client->held_bytes > (largest ? largest->held_bytes : HTTP_MAX_HEAD_BYTES))
            largest = client;
    }
    return largest;
}

static void on_settle(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Clients *clients = context;
    adopt_newcomer(clients);
    if (g_hash_table_size(clients->by_connection) > clients->limit && clients->waiting.head)
        turn_away(clients->waiting.head->data, "there are too many connections");
    Client *largest = clients->held_bytes > HTTP_MAX_HELD_BYTES ? largest_waiting(clients) : NULL;
    if (largest)
        turn_away(largest, "too many large requests are arriving at once");
    if (clients->listener)
        evconnlistener_enable(clients->listener);
}

static struct bufferevent *on_accept(struct event_base *loop, void *context)
{
    Clients *clients = context;
    adopt_newcomer(clients);
    if (g_hash_table_size(clients->by_connection) >= clients->limit)
        evconnlistener_disable(clients->listener);
    clients->newcomer =
        clients->tls ? tls_new_stream(clients->tls, loop) : bufferevent_socket_new(loop, -1, 0);
    /* Given NULL, evhttp would go on without TLS. */
    if (!clients->newcomer)
        g_error("out of memory");
    bufferevent_incref(clients->newcomer);
    event_active(clients->settle, 0, 0);
    return clients->newcomer;
}

Clients *clients_new(struct event_base *loop, struct evhttp *http, Tls *tls)
{
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    Clients *clients = g_new(Clients, 1);
    *clients = (Clients){loop, tls, .by_connection = g_hash_table_new(NULL, NULL),
                         .limit = MIN(HTTP_MAX_CONNECTIONS, descriptors.rlim_cur / 2),
                         .settle = event_new(loop, -1, 0, on_settle, clients)};
    evhttp_set_bevcb(http, on_accept, clients);
    return clients;
}

void clients_free(Clients *clients)
{
    if (clients->newcomer)
        bufferevent_decref(clients->newcomer);
    event_free(clients->settle);
    g_hash_table_unref(clients->by_connection);
    g_free(clients);
}

size_t clients_limit(const Clients *clients)
{
    return clients->limit;
}

void clients_set_listener(Clients *clients, struct evconnlistener *listener)
{
    clients->listener = listener;
}

Client *client_hold(Clients *clients, struct evhttp_request *request)
{
    adopt_newcomer(clients);
    Client *client =
        g_hash_table_lookup(clients->by_connection, evhttp_request_get_connection(request));
    client->is_held = client->is_answered = true;
    g_queue_unlink(&clients->waiting, &client->place);
    evtimer_del(client->deadline);
    return client;
}

void client_release(Client *client)
{
    if (!client->stream) {
        client_free(client);
        return;
    }
    client->is_held = false;
    bufferevent_disable(client->stream, EV_READ);
    bufferevent_setwatermark(client->stream, EV_READ, 0, 0);
    set_held_bytes(client, evbuffer_get_length(bufferevent_get_input(client->stream)));
    wait_for(client);
}

bool client_is_gone(const Client *client)
{
    return !client->stream;
}

bool client_has_hung_up(const Client *client)
{
    return !client->stream ||
           poll(&(struct pollfd){bufferevent_getfd(client->stream), POLLRDHUP}, 1, 0) > 0;
}

size_t client_unsent_bytes(const Client *client)
{
    return client->stream ? evbuffer_get_length(bufferevent_get_output(client->stream)) : 0;
}

void client_watch_for_end(Client *client)
{
    if (!client->stream)
        return;
    bufferevent_setwatermark(client->stream, EV_READ, 0, HTTP_MAX_HEAD_BYTES);
    bufferevent_enable(client->stream, EV_READ);
}
