#include "notify/sending.h"

#define MAX_QUOTED_BYTES 300

bool patience_is_stopped(const Patience *patience)
{
    return patience->is_stopped && patience->is_stopped(patience->context);
}

static int on_progress(void *patience, curl_off_t to_get G_GNUC_UNUSED,
                       curl_off_t got G_GNUC_UNUSED, curl_off_t to_send G_GNUC_UNUSED,
                       curl_off_t sent G_GNUC_UNUSED)
{
    return patience_is_stopped(patience);
}

CURL *sending_new_handle(const Libcurl *curl, const char *protocols)
{
    CURL *handle = libcurl_new_handle(curl, protocols);
    const char *authorities = g_getenv("SSL_CERT_FILE");
    if (authorities && *authorities)
        curl->curl_easy_setopt(handle, CURLOPT_CAINFO, authorities);
    return handle;
}

void patience_apply(const Patience *patience, const Libcurl *curl, CURL *handle)
{
    curl->curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS,
                           (long)(patience->timeout_us / DULY_MILLISECOND));
    curl->curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl->curl_easy_setopt(handle, CURLOPT_XFERINFODATA, patience);
    curl->curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
}

void sending_quote(GError **error, const char *text, size_t size)
{
    g_autofree char *line = g_utf8_make_valid(text, (gssize)MIN(size, MAX_QUOTED_BYTES));
    for (char *at = line; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    if (!error || !*g_strstrip(line))
        return;
    g_autoptr(GError) bare = g_steal_pointer(error);
    error_set(error, bare->code, "%s: %s", bare->message, line);
}
