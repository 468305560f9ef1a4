#include "kinds/http/requests.h"

#include "base/duration.h"
#include "engine/ending.h"
#include "engine/engine.h"
#include "kinds/http/headers.h"
#include "kinds/http/reply.h"
#include "kinds/http/tokens.h"
#include "kinds/secrets.h"
#include "kinds/tasks.h"

enum {
    STATUS_MOVED = 301,
    STATUS_FOUND = 302,
    STATUS_SEE_OTHER = 303,
    STATUS_TEMPORARY_REDIRECT = 307,
    STATUS_PERMANENT_REDIRECT = 308,
    STATUS_UNAUTHORIZED = 401,
};

struct Requests {
    struct event_base *loop;
    HttpClient *client; /* NULL until the first call, like `tokens` */
    Tokens *tokens;
    GHashTable *by_token; /* Exchange, by the token of its call */
    int64_t renewed_us;
};

/* One call: its token, its request and the redirects that follow. */
typedef struct {
    Requests *requests;
    Call *call;
    const HttpJob *http;
    int64_t started_us;
    struct event *timer;

    char *url, *body, *ca_file;
    const char *method;
    int redirect_count;
    bool has_left_origin;

    char *token;
    bool is_token_old; /* it was not fetched for this call, so it may have been revoked */
    TokenWaiter waiter;
    HttpTransfer *transfer;
} Exchange;

static void exchange_free(void *data)
{
    Exchange *exchange = data;
    g_clear_pointer(&exchange->transfer, http_transfer_cancel);
    token_waiter_leave(&exchange->waiter);
    event_free(exchange->timer);
    g_free(exchange->url);
    g_free(exchange->body);
    g_free(exchange->ca_file);
    g_free(exchange->token);
    g_free(exchange);
}

static void end(Exchange *exchange, RunState state, const char *message, bool overrules_report)
{
    Call *call = exchange->call;
    call_end(call, &(Outcome){state, message, overrules_report, -1, exchange->started_us,
                              g_get_monotonic_time(), .left_files = call->run->has_files});
    g_hash_table_remove(exchange->requests->by_token, &call->run->token);
}

G_GNUC_PRINTF(2, 3) static void fail(Exchange *exchange, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    end(exchange, RUN_FAILED, message, true);
}

/* Ends the exchange, and returns false, if its time or its lease is up. */
static bool watch_clock(Exchange *exchange)
{
    const Job *job = exchange->call->job;
    int64_t deadline_us = time_add(exchange->started_us, job->timeout_us);
    int64_t lease_ends_us = exchange->requests->renewed_us + LEASE_SHARE_FOR_WORK(job->lease_us);
    int64_t left_us = MIN(deadline_us, lease_ends_us) - g_get_monotonic_time();
    if (left_us > 0) {
        evtimer_add(exchange->timer,
                    (&(struct timeval){left_us / DULY_SECOND, left_us % DULY_SECOND}));
    } else if (lease_ends_us < deadline_us) {
        fail(exchange, MESSAGE_ABANDONED);
    } else {
        g_autofree char *message =
            g_strdup_printf("Timed out after %s", duration_format(job->timeout_us).text);
        end(exchange, RUN_TIMED_OUT, message, true);
    }
    return left_us > 0;
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *exchange)
{
    watch_clock(exchange);
}

static bool is_expected(const Exchange *exchange, int status)
{
    const bool *expected = exchange->http->expected;
    return expected ? status < HTTP_STATUS_COUNT && expected[status] : status / 100 == 2;
}

static bool is_redirect(const Exchange *exchange, int status)
{
    return ((status >= STATUS_MOVED && status <= STATUS_SEE_OTHER) ||
            status == STATUS_TEMPORARY_REDIRECT || status == STATUS_PERMANENT_REDIRECT) &&
           !is_expected(exchange, status);
}

/* After a redirect, the first server may have acted already. */
static bool wants_new_token(const Exchange *exchange, int status)
{
    return status == STATUS_UNAUTHORIZED && exchange->is_token_old &&
           exchange->redirect_count == 0 && !is_expected(exchange, status);
}

static void on_data(void *context, int status, const char *data, size_t size)
{
    Exchange *exchange = context;
    if (!is_redirect(exchange, status) && !wants_new_token(exchange, status))
        call_print(exchange->call, 0, data, size);
}

static HttpRoute route_of(const Exchange *exchange)
{
    return (HttpRoute){exchange->ca_file, secrets_text(exchange->call, exchange->http->proxy)};
}

static void on_reply(void *context, const HttpReply *reply);

static void send_request(Exchange *exchange)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) headers = headers_for_call(
        exchange->call, exchange->token, !exchange->has_left_origin, exchange->body, &error);
    if (!headers) {
        fail(exchange, "%s", error->message);
        return;
    }
    HttpRequest request = {exchange->url,  exchange->method,   headers,
                           exchange->body, route_of(exchange), exchange->http->max_bytes,
                           on_data,        on_reply,           exchange};
    exchange->transfer = http_client_send(exchange->requests->client, &request);
}

static void send_with_token(Exchange *exchange, const char *token, bool is_old)
{
    run_set_text(&exchange->token, token);
    exchange->is_token_old = is_old;
    send_request(exchange);
}

static void on_token(void *exchange, const char *token, const char *failure)
{
    if (token)
        send_with_token(exchange, token, false);
    else
        fail(exchange, "Cannot get a token: %s", failure);
}

static void get_token(Exchange *exchange)
{
    Call *call = exchange->call;
    const HttpAuth *auth = &exchange->http->auth;
    TokenGrant grant = {auth->token_url,
                        secrets_text(call, auth->client_id),
                        secrets_text(call, auth->client_secret),
                        secrets_text(call, auth->user),
                        secrets_text(call, auth->password),
                        auth->scope,
                        auth->client_in_body,
                        route_of(exchange)};
    g_autofree char *credentials = token_grant_credentials(&grant);
    call_conceal(call, credentials);
    bool is_first = !exchange->token;
    const char *token =
        tokens_get(exchange->requests->tokens, &grant, exchange->token, &exchange->waiter);
    if (token)
        send_with_token(exchange, token, is_first);
}

static bool only_reads(const char *method)
{
    return g_str_equal(method, "GET") || g_str_equal(method, "HEAD");
}

/* A server that has moved has not done the work, which a GET in its place would hide. */
static const char *redirect_fault(const Exchange *exchange, int status, const char *from,
                                  const char *to)
{
    if (!to)
        return "it leads to no http or https URL";
    if (exchange->redirect_count >= exchange->http->max_redirects)
        return "it is one more than max_redirects allows";
    if (g_str_has_prefix(from, "https:") && !g_str_has_prefix(to, "https:"))
        return "it leads from https to http";
    if (status == STATUS_MOVED && !only_reads(exchange->method))
        return "it would turn the request into a GET; change the job's url";
    if (status > STATUS_SEE_OTHER && exchange->body && exchange->http->body.secret &&
        !g_str_equal(from, to))
        return "it would take the secret body to another origin";
    return NULL;
}

static void follow(Exchange *exchange, const HttpReply *reply)
{
    const HttpClient *client = exchange->requests->client;
    g_autofree char *from = http_client_origin(client, exchange->url);
    g_autofree char *to =
        http_client_origin(client, reply->redirect_url ? reply->redirect_url : "");
    const char *fault = redirect_fault(exchange, reply->status, from ? from : "", to);
    if (fault) {
        fail(exchange, "HTTP %d: the redirect%s%s is not followed: %s", reply->status,
             to ? " to " : "", to ? to : "", fault);
        return;
    }
    if (reply->status <= STATUS_SEE_OTHER && !only_reads(exchange->method)) {
        exchange->method = "GET";
        g_clear_pointer(&exchange->body, g_free);
    }
    exchange->redirect_count++;
    exchange->has_left_origin |= g_strcmp0(from, to) != 0;
    run_set_text(&exchange->url, reply->redirect_url);
    send_request(exchange);
}

static void conclude(Exchange *exchange, const HttpReply *reply)
{
    g_autoptr(GError) error = NULL;
    bool is_understood = reply_report(exchange->call, reply, &error);
    bool is_good = is_expected(exchange, reply->status);
    if (is_good && !is_understood) {
        fail(exchange, "%s", error->message);
        return;
    }
    g_autofree char *message =
        is_good ? g_strdup_printf("HTTP %d", reply->status) : reply_describe(exchange->call, reply);
    end(exchange, is_good ? RUN_SUCCEEDED : RUN_FAILED, message, false);
}

static void on_reply(void *context, const HttpReply *reply)
{
    Exchange *exchange = context;
    exchange->transfer = NULL;
    if (reply->failure)
        fail(exchange, "%s", reply->failure);
    else if (is_redirect(exchange, reply->status))
        follow(exchange, reply);
    else if (wants_new_token(exchange, reply->status))
        get_token(exchange);
    else
        conclude(exchange, reply);
}

/* The model has checked those that are not secrets. */
static bool check_secret_url(const Call *call, TextOrSecret url, GError **error)
{
    const char *fault = url.secret ? http_url_fault(secrets_text(call, url)) : NULL;
    return !fault ||
           error_set(error, DULY_ERROR_INVALID, "The secret \"%s\": %s", url.secret, fault);
}

static void conceal_passwords(Call *call)
{
    const HttpJob *http = &call->job->http;
    secrets_conceal_url(call, secrets_text(call, http->url));
    secrets_conceal_url(call, secrets_text(call, http->proxy));
    call_conceal(call, http->auth.password.text);
    call_conceal(call, http->auth.client_secret.text);
}

static bool prepare(const KindHost *host, Exchange *exchange, GError **error)
{
    Requests *requests = exchange->requests;
    Call *call = exchange->call;
    const HttpJob *http = exchange->http;
    conceal_passwords(call);
    if (!check_secret_url(call, http->url, error) || !check_secret_url(call, http->proxy, error))
        return false;
    if (!requests->client && (requests->client = http_client_new(requests->loop, error)))
        requests->tokens = tokens_new(requests->client);
    if (!requests->client)
        return false;
    exchange->url = g_strdup(secrets_text(call, http->url));
    exchange->body =
        http->json ? json_to_text(http->json) : g_strdup(secrets_text(call, http->body));
    exchange->ca_file =
        http->ca_file ? tasks_path(host->tasks, call->job, http->ca_file, error) : NULL;
    return !http->ca_file || exchange->ca_file;
}

static void start(const KindHost *host, Call *call)
{
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){
        .requests = host->requests,
        .call = call,
        .http = &call->job->http,
        .started_us = g_get_monotonic_time(),
        .timer = evtimer_new(host->loop, on_timer, exchange),
        .method = call->job->http.method,
        .waiter = {on_token, exchange},
    };
    g_hash_table_insert(host->requests->by_token, &call->run->token, exchange);
    g_autoptr(GError) error = NULL;
    if (!prepare(host, exchange, &error))
        fail(exchange, "%s", error->message);
    else if (watch_clock(exchange))
        (exchange->http->auth.token_url ? get_token : send_request)(exchange);
}

static void stop(const KindHost *host, Call *call)
{
    Exchange *exchange = g_hash_table_lookup(host->requests->by_token, &call->run->token);
    if (exchange)
        end(exchange, RUN_CANCELLED, "Stopped", true);
}

const Kind HTTP_KIND = {"http", start, stop};

Requests *requests_new(struct event_base *loop)
{
    Requests requests = {
        loop, .by_token = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, exchange_free)};
    return g_memdup2(&requests, sizeof requests);
}

void requests_free(Requests *requests)
{
    g_hash_table_unref(requests->by_token);
    g_clear_pointer(&requests->tokens, tokens_free);
    g_clear_pointer(&requests->client, http_client_free);
    g_free(requests);
}

void requests_renew(Requests *requests, int64_t monotonic_us)
{
    requests->renewed_us = monotonic_us;
}
