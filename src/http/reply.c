#include "http/reply.h"

#include "service/api.h"

#include <event2/buffer.h>

#define RETRY_AFTER_S "5"

static const struct {
    const char *name, *value;
} COMMON_HEADERS[] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy",
     "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

void reply_text(Exchange *exchange, HttpStatus status, const char *media_type, const char *text)
{
    exchange->lane = LANE_NONE;
    exchange->status = status;
    g_string_assign(exchange->body, text);
    if (!exchange->is_streaming)
        exchange_set_header(exchange, "Content-Type", media_type);
}

static void reply_json_as(Exchange *exchange, HttpStatus status, const char *media_type,
                          const json_t *value)
{
    g_autofree char *text = json_to_text(value);
    reply_text(exchange, status, media_type, text ? text : "null");
}

void reply_json(Exchange *exchange, HttpStatus status, const json_t *value)
{
    reply_json_as(exchange, status, "application/json", value);
}

static json_t *problem_new(int status, const char *code, const char *detail)
{
    return json_pack("{ss si ss so}", "title", api_title_of(status), "status", status, "code", code,
                     "detail", json_text(detail));
}

static bool reply_problem(Exchange *exchange, HttpStatus status, const char *code,
                          const char *detail)
{
    g_autoptr(json_t) problem = problem_new(status, code, detail);
    reply_json_as(exchange, status, "application/problem+json", problem);
    if (exchange->is_streaming)
        return false;
    if (status == STATUS_UNAUTHORIZED)
        exchange_set_header(exchange, "WWW-Authenticate", "Bearer realm=\"Duly\"");
    if (status == STATUS_UNAVAILABLE)
        exchange_set_header(exchange, "Retry-After", RETRY_AFTER_S);
    return false;
}

bool reply_refuse(Exchange *exchange, HttpStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return reply_problem(exchange, status, api_error_of_status(status)->name, detail);
}

bool reply_error(Exchange *exchange, const GError *error)
{
    const ApiError *kind = api_error_of(error);
    /* A failure of the store names files, hosts and processes. */
    bool is_private = kind->status == STATUS_UNAVAILABLE && kind->code != DULY_ERROR_STALLED &&
                      exchange->identity.role < ROLE_VIEWER;
    return reply_problem(exchange, kind->status, kind->name,
                         is_private ? "the store cannot be used" : error->message);
}

char *reply_last_words(int status, const char *reason)
{
    g_autoptr(json_t) problem = problem_new(status, api_error_of_status(status)->name, reason);
    g_autofree char *body = json_to_text(problem);
    return g_strdup_printf(
        "HTTP/1.1 %d %s\r\nConnection: close\r\n%s"
        "Content-Type: application/problem+json\r\nContent-Length: %zu\r\n\r\n%s",
        status, api_title_of(status),
        status == STATUS_UNAVAILABLE ? "Retry-After: " RETRY_AFTER_S "\r\n" : "", strlen(body),
        body);
}

void reply_set_common_headers(Exchange *exchange)
{
    const struct evkeyvalq *own = evhttp_request_get_output_headers(exchange->request);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMON_HEADERS); i++)
        if (!evhttp_find_header(own, COMMON_HEADERS[i].name))
            exchange_set_header(exchange, COMMON_HEADERS[i].name, COMMON_HEADERS[i].value);
    if (exchange->ends_connection)
        exchange_set_header(exchange, "Connection", "close");
}

struct evbuffer *reply_take_body(Exchange *exchange)
{
    struct evbuffer *buffer = evhttp_request_get_output_buffer(exchange->request);
    /* evhttp would send it. */
    if (!g_str_equal(exchange->method, "HEAD"))
        evbuffer_add(buffer, exchange->body->str, exchange->body->len);
    g_string_truncate(exchange->body, 0);
    return buffer;
}

void reply_send(Exchange *exchange)
{
    reply_set_common_headers(exchange);
    reply_take_body(exchange);
    client_release(exchange->client);
    evhttp_send_reply(exchange->request, exchange->status, api_title_of(exchange->status), NULL);
    exchange_free(exchange);
}
