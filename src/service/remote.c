#include "service/remote.h"

#include "base/curl.h"
#include "service/api.h"
#include "service/downloads.h"
#include "service/operations.h"

#define MAX_ANSWER_BYTES ((size_t)512 << 20)
#define LONGEST_SILENCE_S 300L
#define TOKEN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_"

struct RemoteStore {
    Libcurl curl;
    CURL *handle;
    struct curl_slist *headers;
    char *url;
    char fault[CURL_ERROR_SIZE];
};

static size_t take_bytes(char *bytes, size_t unit G_GNUC_UNUSED, size_t size, void *answer)
{
    return g_string_append_len(answer, bytes, (gssize)size)->len <= MAX_ANSWER_BYTES ? size : 0;
}

static bool check_access(const char *url, const char *token, GError **error)
{
    if (!g_regex_match_simple("^https?://[^/@?#]+(/[^?#]*)?$", url, G_REGEX_RAW, 0))
        return error_set(error, DULY_ERROR_INVALID,
                         "a server is a URL such as http://" DEFAULT_LISTEN_ADDRESS
                         ", with no user or query");
    if (!*token)
        return error_set(error, DULY_ERROR_UNAUTHENTICATED,
                         "a server needs a token in DULY_TOKEN; `duly token create` makes one");
    return !token[strspn(token, TOKEN_CHARACTERS)] ||
           error_set(error, DULY_ERROR_UNAUTHENTICATED, "DULY_TOKEN does not hold a token");
}

RemoteStore *remote_new(const char *url, const char *token, const char *authority_path,
                        GError **error)
{
    g_autofree char *secret = g_strstrip(g_strdup(token ? token : ""));
    g_autofree RemoteStore *remote = g_new0(RemoteStore, 1);
    const Libcurl *curl = &remote->curl;
    if (!check_access(url, secret, error) || !libcurl_load(&remote->curl, error))
        return NULL;
    remote->url = g_strndup(url, strlen(url) - g_str_has_suffix(url, "/"));
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", secret, NULL);
    remote->headers = curl->curl_slist_append(curl->curl_slist_append(NULL, authorization),
                                              "Content-Type: application/json");
    CURL *handle = remote->handle = libcurl_new_handle(curl, "http,https");
    curl->curl_easy_setopt(handle, CURLOPT_HTTPHEADER, remote->headers);
    curl->curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, remote->fault);
    curl->curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl->curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl->curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl->curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, LONGEST_SILENCE_S);
    if (authority_path)
        curl->curl_easy_setopt(handle, CURLOPT_CAINFO, authority_path);
    return g_steal_pointer(&remote);
}

void remote_free(RemoteStore *remote)
{
    remote->curl.curl_easy_cleanup(remote->handle);
    remote->curl.curl_slist_free_all(remote->headers);
    g_free(remote->url);
    g_free(remote);
}

static char *escaped(const json_t *value)
{
    return json_is_string(value) ? g_uri_escape_string(json_string_value(value), NULL, FALSE)
                                 : json_to_text(value);
}

static void add_to_query(GString *url, const char *name, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        add_to_query(url, name, json_array_get(value, i));
    if (json_is_array(value) || json_is_null(value))
        return;
    g_autofree char *text = escaped(value);
    g_string_append_printf(url, "%c%s=%s", strchr(url->str, '?') ? '&' : '?', name, text);
}

/* Puts each parameter into the URL or, if the route has one, into `body`. */
static char *url_for(const RemoteStore *remote, const Operation *operation, const json_t *input,
                     json_t *body)
{
    const char *route = operation->routes[0], *name;
    GString *url = g_string_new(remote->url);
    g_string_append_printf(url, "%s%s", operation->is_hook ? "" : API_ROOT, route_path(route));
    json_t *value;
    json_object_foreach((json_t *)input, name, value) {
        if (route_has_parameter(route, name)) {
            g_autofree char *mark = g_strdup_printf("{%s}", name);
            g_autofree char *text = escaped(value);
            g_string_replace(url, mark, text, 1);
        } else if (route_has_body(route)) {
            json_object_set(body, name, value);
        } else {
            add_to_query(url, name, value);
        }
    }
    return g_string_free(url, FALSE);
}

static json_t *read_answer(const RemoteStore *remote, const Operation *operation,
                           const GString *answer, GError **error)
{
    long status = 0;
    remote->curl.curl_easy_getinfo(remote->handle, CURLINFO_RESPONSE_CODE, &status);
    if (operation->is_download && status / 100 == 2)
        return download_piece_new("", answer, NULL);
    g_autoptr(json_t) result = json_loadb(answer->str, answer->len, 0, NULL);
    if (result && status / 100 == 2)
        return g_steal_pointer(&result);
    const char *detail = json_member_text(result, "detail");
    if (detail)
        error_set(error, api_error_named(json_member_text(result, "code"))->code, "%s", detail);
    else
        error_set(error, DULY_ERROR_UNAVAILABLE,
                  "%s answered with status %ld, and not as Duly does", remote->url, status);
    return NULL;
}

static json_t *send_request(RemoteStore *remote, const Operation *operation, const char *url,
                            const char *body, GError **error)
{
    const Libcurl *curl = &remote->curl;
    const char *route = operation->routes[0];
    g_autofree char *method = g_strndup(route, strcspn(route, " "));
    g_autoptr(GString) answer = g_string_new(NULL);
    if (route_has_body(route))
        curl->curl_easy_setopt(remote->handle, CURLOPT_POSTFIELDS, body);
    else
        curl->curl_easy_setopt(remote->handle, CURLOPT_HTTPGET, 1L);
    /* libcurl sends a request again if a used connection closes without an answer. */
    curl->curl_easy_setopt(remote->handle, CURLOPT_FRESH_CONNECT,
                           (long)!g_str_equal(method, "GET"));
    curl->curl_easy_setopt(remote->handle, CURLOPT_CUSTOMREQUEST, method);
    curl->curl_easy_setopt(remote->handle, CURLOPT_URL, url);
    curl->curl_easy_setopt(remote->handle, CURLOPT_WRITEDATA, answer);
    CURLcode code = curl->curl_easy_perform(remote->handle);
    if (code == CURLE_OK)
        return read_answer(remote, operation, answer, error);
    error_set(error, DULY_ERROR_UNAVAILABLE, "no answer from %s: %s", remote->url,
              *remote->fault ? remote->fault : curl->curl_easy_strerror(code));
    return NULL;
}

json_t *remote_call(RemoteStore *remote, const char *name, const json_t *input, GError **error)
{
    const Operation *operation = operation_find(name, error);
    if (!operation || !parameters_check(operation->parameters, input, error))
        return NULL;
    if (!operation->routes[0]) {
        error_set(error, DULY_ERROR_INVALID, MESSAGE_NEEDS_STORE);
        return NULL;
    }
    g_autoptr(json_t) members = json_object();
    g_autofree char *url = url_for(remote, operation, input, members);
    g_autofree char *body = json_to_text(members);
    if (body && strlen(body) <= API_MAX_BODY_BYTES)
        return send_request(remote, operation, url, body, error);
    error_set(error, DULY_ERROR_INVALID, "a server takes UTF-8 text, and at most %d MiB at once",
              API_MAX_BODY_MIB);
    return NULL;
}
