#include "http/streams.h"

#include "http/bounds.h"
#include "http/reply.h"

#define LOOK_US (250 * DULY_MILLISECOND)

/* Proxies close a connection that is silent for long. */
#define LONGEST_SILENCE_US (15 * DULY_SECOND)

struct Streams {
    Lanes *lanes; /* NULL once they are ended */
    struct event *look, *pump;
    GQueue resting;
    size_t count, limit;
};

static void add_event(Exchange *exchange, const char *name, const json_t *data)
{
    g_autofree char *text = json_to_text(data);
    g_string_append_printf(exchange->body, "event: %s\ndata: %s\n\n", name, text);
}

/* Sends a run unless it is as it was last sent, and notes it in `sent`. */
static void add_run(Exchange *exchange, json_t *run, json_t *sent)
{
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, json_member_integer(run, "id"));
    if (!json_equal(run, json_object_get(exchange->sent, id)))
        add_event(exchange, "run", run);
    json_object_set(sent, id, run);
}

static void present_log(Exchange *exchange, const json_t *result, json_t *sent)
{
    const json_t *pieces = json_object_get(result, "pieces");
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        json_t *piece = json_array_get(pieces, i);
        gsize size;
        g_autofree char *bytes = (char *)g_base64_decode(json_member_text(piece, "data"), &size);
        g_autofree char *text = g_utf8_make_valid(size ? bytes : "", (gssize)size);
        int64_t end = json_member_integer(piece, "start") + (int64_t)size;
        json_object_set_new(piece, "text", json_string(text));
        json_object_set_new(exchange->input, "from", json_integer(end));
        g_string_append_printf(exchange->body, "id: %" G_GINT64_FORMAT "\n", end);
        add_event(exchange, "log", piece);
    }
    json_t *run = json_object_get(result, "run");
    add_run(exchange, run, sent);
    exchange->is_stream_over = json_member_text(run, "finished_at");
    if (exchange->is_stream_over)
        add_event(exchange, "end", run);
}

static void present_changes(Exchange *exchange, const json_t *result, json_t *sent)
{
    const json_t *runs = json_object_get(result, "items");
    for (size_t i = 0; i < json_array_size(runs); i++)
        add_run(exchange, json_array_get(runs, i), sent);
    if (json_member_is_true(result, "overflow"))
        g_string_append(exchange->body, "event: overflow\ndata: {}\n\n");
    if (!exchange->is_streaming || exchange->body->len > 0)
        g_string_append_printf(exchange->body, "id: %" G_GINT64_FORMAT "\n\n",
                               json_member_integer(json_object_get(result, "next"), "from"));
    json_object_update(exchange->input, json_object_get(result, "next"));
}

void stream_resume(Exchange *exchange)
{
    const char *id = exchange_header(exchange, "Last-Event-ID");
    int64_t from;
    if (id && g_ascii_string_to_signed(id, 10, 0, INT64_MAX, &from, NULL))
        json_object_set_new(exchange->input, "from", json_integer(from));
}

void stream_present(Exchange *exchange, const json_t *result)
{
    reply_text(exchange, STATUS_OK, EVENT_STREAM, "");
    json_t *sent = json_object();
    (json_object_get(result, "pieces") ? present_log : present_changes)(exchange, result, sent);
    json_decref(exchange->sent);
    exchange->sent = sent;
}

/* A download that is cut short must not look complete. */
static void end(Streams *streams, Exchange *exchange)
{
    if (exchange->operation->is_download &&
        (!exchange->is_stream_over || exchange->status != STATUS_OK))
        client_drop(exchange->client);
    streams->count--;
    client_release(exchange->client);
    evhttp_send_reply_end(exchange->request);
    exchange_free(exchange);
}

/* A client that is behind gets nothing new until it has caught up. */
static void look_again(Streams *streams, Exchange *exchange)
{
    bool is_behind = client_unsent_bytes(exchange->client) > 0;
    if (is_behind &&
        g_get_monotonic_time() - exchange->spoke_at_us > HTTP_CLIENT_PATIENCE_S * DULY_SECOND)
        client_drop(exchange->client);
    if (client_is_gone(exchange->client)) {
        end(streams, exchange);
    } else if (is_behind) {
        g_queue_push_tail(&streams->resting, exchange);
    } else {
        exchange->lane = LANE_QUICK;
        lanes_push(streams->lanes, exchange);
    }
}

static void plan_look(Streams *streams)
{
    if (streams->resting.length > 0 && !evtimer_pending(streams->look, NULL))
        evtimer_add(streams->look, (&(struct timeval){0, LOOK_US}));
}

static void on_look(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Streams *streams = context;
    for (guint left = streams->resting.length; left > 0; left--)
        look_again(streams, g_queue_pop_head(&streams->resting));
    plan_look(streams);
}

static void on_pump(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Streams *streams = context;
    for (guint left = streams->resting.length; left > 0; left--) {
        Exchange *exchange = g_queue_pop_head(&streams->resting);
        if (exchange->operation->is_download)
            look_again(streams, exchange);
        else
            g_queue_push_tail(&streams->resting, exchange);
    }
}

static void on_piece_sent(struct evhttp_connection *connection G_GNUC_UNUSED, void *streams)
{
    event_active(((Streams *)streams)->pump, 0, 0);
}

static bool is_stream(const Exchange *exchange)
{
    return exchange->sent || (exchange->operation && exchange->operation->is_download &&
                              exchange->status == STATUS_OK && !exchange->is_stream_over);
}

static bool begin(Streams *streams, Exchange *exchange)
{
    if (!is_stream(exchange) || g_str_equal(exchange->method, "HEAD") ||
        client_is_gone(exchange->client))
        return false;
    if (streams->count >= streams->limit) {
        struct evkeyvalq *headers = evhttp_request_get_output_headers(exchange->request);
        evhttp_remove_header(headers, "Content-Length");
        evhttp_remove_header(headers, "Content-Disposition");
        return reply_refuse(exchange, STATUS_UNAVAILABLE, "%zu streams are open already",
                            streams->count);
    }
    streams->count++;
    exchange->is_streaming = exchange->ends_connection = true;
    reply_set_common_headers(exchange);
    exchange_set_header(exchange, "X-Accel-Buffering", "no");
    evhttp_send_reply_start(exchange->request, STATUS_OK, "OK");
    client_watch_for_end(exchange->client);
    return true;
}

static void speak(Exchange *exchange)
{
    if (exchange->status != STATUS_OK) {
        g_string_append(g_string_prepend(exchange->body, "event: problem\ndata: "), "\n\n");
        exchange->is_stream_over = true;
    }
    int64_t now_us = g_get_monotonic_time();
    if (exchange->body->len == 0 && now_us - exchange->spoke_at_us >= LONGEST_SILENCE_US)
        g_string_append(exchange->body, ":\n\n");
    if (exchange->body->len == 0)
        return;
    exchange->spoke_at_us = now_us;
    evhttp_send_reply_chunk(exchange->request, reply_take_body(exchange));
}

static void send_piece(Streams *streams, Exchange *exchange)
{
    exchange->spoke_at_us = g_get_monotonic_time();
    if (exchange->status == STATUS_OK)
        evhttp_send_reply_chunk_with_cb(exchange->request, reply_take_body(exchange), on_piece_sent,
                                        streams);
    else
        exchange->is_stream_over = true;
}

bool streams_take(Streams *streams, Exchange *exchange)
{
    if (!exchange->is_streaming && !begin(streams, exchange))
        return false;
    if (exchange->operation->is_download)
        send_piece(streams, exchange);
    else
        speak(exchange);
    if (exchange->is_stream_over || !streams->lanes) {
        end(streams, exchange);
        return true;
    }
    g_queue_push_tail(&streams->resting, exchange);
    plan_look(streams);
    return true;
}

void streams_end(Streams *streams)
{
    streams->lanes = NULL;
    for (Exchange *exchange; (exchange = g_queue_pop_head(&streams->resting));)
        end(streams, exchange);
}

Streams *streams_new(struct event_base *loop, Lanes *lanes, size_t limit)
{
    Streams *streams = g_new(Streams, 1);
    *streams = (Streams){lanes, evtimer_new(loop, on_look, streams),
                         event_new(loop, -1, 0, on_pump, streams), .limit = limit};
    return streams;
}

void streams_free(Streams *streams)
{
    event_free(streams->look);
    event_free(streams->pump);
    g_free(streams);
}
