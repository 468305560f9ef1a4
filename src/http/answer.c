/* A request's way from its arrival to its operation's result. */
#include "http/answer.h"

#include "http/admission.h"
#include "http/downloads.h"
#include "http/input.h"
#include "http/pages.h"
#include "http/polls.h"
#include "http/reply.h"
#include "http/routes.h"
#include "http/streams.h"
#include "service/api.h"

static bool read_addresses(Service *service, Exchange *exchange, GUri **url)
{
    g_autoptr(GError) error = NULL;
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &service->scheduler, DB_READ, &error))
        return reply_error(exchange, error);
    *url = g_uri_parse(turn.catalog->settings.public_url, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    const char *path = *url ? g_uri_get_path(*url) : "";
    exchange->prefix = g_strdup(g_str_equal(path, "/") ? "" : path);
    const char *frame_origin = turn.catalog->settings.frame_origin;
    exchange->frame_origin = *frame_origin ? g_strdup(frame_origin) : NULL;
    return true;
}

/* A proxy may leave the prefix on or take it off. */
static const char *path_of(const Exchange *exchange)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(exchange->request));
    size_t size = strlen(exchange->prefix);
    if (!path)
        return "";
    bool has_prefix = strncmp(path, exchange->prefix, size) == 0 && path[size] == '/';
    return has_prefix && !g_str_has_prefix(path, API_ROOT "/") ? path + size : path;
}

static bool admit(Service *service, Exchange *exchange)
{
    g_autoptr(GUri) public_url = NULL;
    return admission_check_framing(exchange) && read_addresses(service, exchange, &public_url) &&
           admission_check_host(exchange, public_url) &&
           !pages_answer(exchange, path_of(exchange)) && routes_find(exchange, path_of(exchange)) &&
           (exchange->operation->is_hook || admission_check_origin(exchange, public_url)) &&
           admission_identify(service, exchange) && input_read(exchange);
}

static AnswerLane lane_of(const Operation *operation)
{
    if (operation->is_long_poll)
        return LANE_POLLS;
    if (operation->is_slow)
        return operation->role == ROLE_PUBLIC ? LANE_PASSWORDS : LANE_SLOW;
    return operation->access == DB_WRITE ? LANE_WRITING : LANE_QUICK;
}

/* A browser keeps no Strict cookie in another site's frame. It keeps the second one there, for that
 * site alone. */
static void set_cookie(Exchange *exchange, const char *session, int64_t lasts_s)
{
    bool is_secure = exchange->is_tls || exchange->is_secure;
    g_autofree char *common =
        g_strdup_printf("=%s; Max-Age=%" G_GINT64_FORMAT "; Path=%s/; HttpOnly; SameSite=", session,
                        lasts_s, exchange->is_direct ? "" : exchange->prefix);
    g_autofree char *strict =
        g_strconcat(SESSION_COOKIE, common, "Strict", is_secure ? "; Secure" : "", NULL);
    g_autofree char *framed = g_strconcat(FRAMED_COOKIE, common, "None; Secure; Partitioned", NULL);
    exchange_set_header(exchange, "Set-Cookie", strict);
    if (exchange->frame_origin)
        evhttp_add_header(evhttp_request_get_output_headers(exchange->request), "Set-Cookie",
                          framed);
}

static void open_session(Exchange *exchange, json_t *result)
{
    const char *session = json_member_text(result, "session");
    set_cookie(exchange, session,
               (json_member_time(result, "expires_at") - g_get_real_time()) / DULY_SECOND);
    g_autofree char *token = admission_forgery_token(session);
    exchange_set_header(exchange, FORGERY_HEADER, token);
    json_object_del(result, "session");
}

static void present(Exchange *exchange, json_t *result)
{
    const Operation *operation = exchange->operation;
    if (operation->session == SESSION_OPENED)
        open_session(exchange, result);
    if (operation->session == SESSION_CLOSED)
        set_cookie(exchange, "", 0);
    if (operation->is_long_poll)
        poll_present(exchange, result);
    int64_t version = json_member_integer(result, "version");
    if (version) {
        g_autofree char *tag = g_strdup_printf("\"%" G_GINT64_FORMAT "\"", version);
        exchange_set_header(exchange, "ETag", tag);
    }
    if (operation->media_type)
        reply_text(exchange, STATUS_OK, operation->media_type, json_string_value(result));
    else
        reply_json(exchange, operation->creates ? STATUS_CREATED : STATUS_OK, result);
}

static void present_trigger(Exchange *exchange, const json_t *result)
{
    const json_t *body = json_object_get(result, "body");
    reply_text(exchange, STATUS_OK, exchange->operation->media_type, "");
    g_string_append_len(exchange->body, json_string_value(body), (gssize)json_string_length(body));
    exchange->wants_tick = json_member_is_true(result, "tick");
}

static void call(Service *service, Exchange *exchange)
{
    const Operation *operation = exchange->operation;
    bool is_stream = g_strcmp0(operation->media_type, EVENT_STREAM) == 0;
    if (is_stream && !exchange->is_streaming)
        stream_resume(exchange);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) result =
        service_call_as(service, &exchange->identity, operation->name, exchange->input, &error);
    if (!result)
        reply_error(exchange, error);
    else if (is_stream)
        stream_present(exchange, result);
    else if (operation->is_download)
        download_present(exchange, result);
    else if (operation->is_trigger)
        present_trigger(exchange, result);
    else
        present(exchange, result);
}

void answer(Service *service, Exchange *exchange)
{
    /* A stream or a poll ends when its credentials do. */
    if ((exchange->is_streaming || exchange->poll.ends_at_us) &&
        !admission_identify(service, exchange))
        return;
    if (!exchange->operation) {
        if (!admit(service, exchange))
            return;
        exchange->lane = lane_of(exchange->operation);
        if (exchange->lane != LANE_QUICK)
            return;
    }
    call(service, exchange);
}
