#include "kinds/http/client.h"

#include "base/curl.h"

#include <string.h>

#define MAX_IDLE_CONNECTIONS 256L

/* Connections are closed once the client has had nothing to do for this long. */
#define IDLE_S 5

struct HttpClient {
    Libcurl curl;
    struct event_base *loop;
    CURLM *multi; /* NULL while idle */
    struct event *timer, *idle_timer;
    GHashTable *sockets; /* events, by descriptor */
    size_t transfer_count;
};

struct HttpTransfer {
    HttpClient *client;
    HttpRequest request; /* without what it pointed to */
    CURL *handle;
    struct curl_slist *headers;
    GString *body;
    bool is_too_large, may_have_effects;
    char failure[CURL_ERROR_SIZE];
};

static int status_of(const HttpTransfer *transfer)
{
    long status = 0;
    transfer->client->curl.curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static void detach(HttpTransfer *transfer)
{
    HttpClient *client = transfer->client;
    client->curl.curl_multi_remove_handle(client->multi, transfer->handle);
    if (--client->transfer_count == 0)
        evtimer_add(client->idle_timer, &(struct timeval){IDLE_S});
}

static void transfer_free(HttpTransfer *transfer)
{
    const Libcurl *curl = &transfer->client->curl;
    curl->curl_easy_cleanup(transfer->handle);
    curl->curl_slist_free_all(transfer->headers);
    g_string_free(transfer->body, TRUE);
    g_free(transfer);
}

void http_transfer_cancel(HttpTransfer *transfer)
{
    detach(transfer);
    transfer_free(transfer);
}

static char *describe_failure(const HttpTransfer *transfer, CURLcode code)
{
    const Libcurl *curl = &transfer->client->curl;
    if (transfer->is_too_large)
        return g_strdup_printf("The reply is larger than the limit of %" G_GINT64_FORMAT " bytes",
                               transfer->request.max_bytes);
    long sent_bytes = 0;
    curl->curl_easy_getinfo(transfer->handle, CURLINFO_REQUEST_SIZE, &sent_bytes);
    return g_strconcat(*transfer->failure ? transfer->failure : curl->curl_easy_strerror(code),
                       transfer->may_have_effects && sent_bytes > 0
                           ? "; the request was sent, and may have been carried out"
                           : "",
                       NULL);
}

static void finish(HttpTransfer *transfer, CURLcode code)
{
    const Libcurl *curl = &transfer->client->curl;
    g_autofree char *failure = code == CURLE_OK ? NULL : describe_failure(transfer, code);
    HttpReply reply = {status_of(transfer), failure, .body = transfer->body};
    curl->curl_easy_getinfo(transfer->handle, CURLINFO_REDIRECT_URL, &reply.redirect_url);
    curl->curl_easy_getinfo(transfer->handle, CURLINFO_CONTENT_TYPE, &reply.content_type);
    detach(transfer);
    transfer->request.done(transfer->request.context, &reply);
    transfer_free(transfer);
}

static void act(HttpClient *client, curl_socket_t fd, int readiness)
{
    const Libcurl *curl = &client->curl;
    int count;
    curl->curl_multi_socket_action(client->multi, fd, readiness, &count);
    for (const CURLMsg *message; (message = curl->curl_multi_info_read(client->multi, &count));) {
        HttpTransfer *transfer = NULL;
        curl->curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        if (message->msg == CURLMSG_DONE)
            finish(transfer, message->data.result);
    }
}

static void on_socket_ready(evutil_socket_t fd, short what, void *client)
{
    act(client, fd,
        (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *client)
{
    act(client, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(CURL *handle G_GNUC_UNUSED, curl_socket_t fd, int wanted, void *context,
                        void *socket_context G_GNUC_UNUSED)
{
    HttpClient *client = context;
    g_hash_table_remove(client->sockets, GINT_TO_POINTER(fd));
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    struct event *event =
        event_new(client->loop, fd, (short)(what | EV_PERSIST), on_socket_ready, client);
    g_hash_table_insert(client->sockets, GINT_TO_POINTER(fd), event);
    event_add(event, NULL);
    return 0;
}

static int set_timer(CURLM *multi G_GNUC_UNUSED, long delay_ms, void *context)
{
    HttpClient *client = context;
    if (delay_ms < 0)
        return evtimer_del(client->timer);
    return evtimer_add(client->timer, (&(struct timeval){delay_ms / 1000, delay_ms % 1000 * 1000}));
}

static void open_multi(HttpClient *client)
{
    const Libcurl *curl = &client->curl;
    CURLM *multi = client->multi = curl->curl_multi_init();
    if (!multi)
        g_error("out of memory");
    curl->curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl->curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, client);
    curl->curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl->curl_multi_setopt(multi, CURLMOPT_TIMERDATA, client);
    curl->curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, MAX_IDLE_CONNECTIONS);
}

static void close_multi(HttpClient *client)
{
    if (client->multi)
        client->curl.curl_multi_cleanup(g_steal_pointer(&client->multi));
    g_hash_table_remove_all(client->sockets);
    evtimer_del(client->timer);
}

static void on_idle(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *client)
{
    close_multi(client);
}

HttpClient *http_client_new(struct event_base *loop, GError **error)
{
    g_autofree HttpClient *client = g_new0(HttpClient, 1);
    if (!libcurl_load(&client->curl, error))
        return NULL;
    client->loop = loop;
    client->timer = evtimer_new(loop, on_timer, client);
    client->idle_timer = evtimer_new(loop, on_idle, client);
    client->sockets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)event_free);
    return g_steal_pointer(&client);
}

void http_client_free(HttpClient *client)
{
    close_multi(client);
    g_hash_table_unref(client->sockets);
    event_free(client->timer);
    event_free(client->idle_timer);
    g_free(client);
}

static size_t receive(char *data, size_t one G_GNUC_UNUSED, size_t size, void *context)
{
    HttpTransfer *transfer = context;
    const HttpRequest *request = &transfer->request;
    size_t taken = MIN(size, (size_t)request->max_bytes - transfer->body->len);
    g_string_append_len(transfer->body, data, (gssize)taken);
    if (request->receive)
        request->receive(request->context, status_of(transfer), data, taken);
    transfer->is_too_large = taken < size;
    return taken;
}

/* libcurl sends a request again if a connection that it has reused closes without an answer, though
 * the server may have acted on it. It never does so on a new connection. */
static void set_method(HttpTransfer *transfer, const HttpRequest *request)
{
    const Libcurl *curl = &transfer->client->curl;
    CURL *handle = transfer->handle;
    if (g_str_equal(request->method, "GET") || g_str_equal(request->method, "HEAD")) {
        curl->curl_easy_setopt(handle, CURLOPT_NOBODY, (long)g_str_equal(request->method, "HEAD"));
        return;
    }
    transfer->may_have_effects = true;
    curl->curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, 1L);
    curl->curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, 1L);
    curl->curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, request->body ? request->body : "");
    curl->curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    transfer->headers = curl->curl_slist_append(transfer->headers, "Expect:");
    if (!request->body)
        transfer->headers = curl->curl_slist_append(transfer->headers, "Content-Type:");
}

static void set_route(const Libcurl *curl, CURL *handle, const HttpRoute *route)
{
    if (route->ca_file) {
        curl->curl_easy_setopt(handle, CURLOPT_CAINFO, route->ca_file);
        curl->curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    if (route->proxy) {
        curl->curl_easy_setopt(handle, CURLOPT_PROXY, route->proxy);
        curl->curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
    }
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Or ending a transfer would hold the loop until its name lookup is over. */
    curl->curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
}

HttpTransfer *http_client_send(HttpClient *client, const HttpRequest *request)
{
    const Libcurl *curl = &client->curl;
    CURL *handle = libcurl_new_handle(curl, "http,https");
    HttpTransfer *transfer = g_new(HttpTransfer, 1);
    *transfer = (HttpTransfer){client, *request, handle, .body = g_string_new(NULL)};
    for (guint i = 0; i < request->headers->len; i++)
        transfer->headers = curl->curl_slist_append(transfer->headers, request->headers->pdata[i]);
    set_method(transfer, request);
    set_route(curl, handle, &request->route);
    curl->curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl->curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
    curl->curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl->curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl->curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->failure);
    curl->curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    if (!client->multi)
        open_multi(client);
    if (client->transfer_count++ == 0)
        evtimer_del(client->idle_timer);
    curl->curl_multi_add_handle(client->multi, handle);
    return transfer;
}

char *http_client_origin(const HttpClient *client, const char *url)
{
    const Libcurl *curl = &client->curl;
    CURLU *parts = curl->curl_url();
    char *scheme = NULL, *host = NULL, *port = NULL, *origin = NULL;
    if (curl->curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
        curl->curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
        curl->curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
        curl->curl_url_get(parts, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) == CURLUE_OK &&
        (g_str_equal(scheme, "http") || g_str_equal(scheme, "https"))) {
        g_autofree char *lower_host = g_ascii_strdown(host, -1);
        origin = g_strdup_printf("%s://%s:%s", scheme, lower_host, port);
    }
    curl->curl_free(scheme);
    curl->curl_free(host);
    curl->curl_free(port);
    curl->curl_url_cleanup(parts);
    return origin;
}

/* To libcurl, "Name:" removes a header and "Name;" is an empty one. */
void http_headers_add(GPtrArray *headers, const char *name, const char *value)
{
    g_ptr_array_add(headers, value[strspn(value, " \t")] ? g_strconcat(name, ": ", value, NULL)
                                                         : g_strconcat(name, ";", NULL));
}

char *http_basic_credentials(const char *user, const char *password)
{
    g_autofree char *pair = g_strconcat(user, ":", password, NULL);
    return g_base64_encode((const guchar *)pair, strlen(pair));
}
