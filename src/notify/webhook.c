#include "notify/webhook.h"

#define SLACK_HOST "hooks.slack.com"
#define ZERO_WIDTH_SPACE "\u200b"

/* The answer's body may repeat the URL, so it is not kept. */
static size_t discard(char *data G_GNUC_UNUSED, size_t size, size_t count,
                      void *context G_GNUC_UNUSED)
{
    return size * count;
}

static Fate fate_of_status(long status, GError **error)
{
    if (status / 100 == 2)
        return FATE_SENT;
    error_set(error, DULY_ERROR_UNAVAILABLE, "it answered with HTTP status %ld", status);
    return status == 400 || status == 413 || status == 422 ? FATE_REJECTED : FATE_DEFERRED;
}

Fate webhook_post(const char *url, const json_t *body, const Patience *patience, GError **error)
{
    Libcurl curl;
    if (!libcurl_load(&curl, error))
        return FATE_DOWN;
    g_autofree char *text = json_to_text(body);
    struct curl_slist no_expect = {"Expect:"};
    struct curl_slist headers = {"Content-Type: application/json", &no_expect};
    CURL *handle = sending_new_handle(&curl, "http,https");
    patience_apply(patience, &curl, handle);
    curl.curl_easy_setopt(handle, CURLOPT_URL, url);
    curl.curl_easy_setopt(handle, CURLOPT_HTTPHEADER, &headers);
    curl.curl_easy_setopt(handle, CURLOPT_POSTFIELDS, text);
    curl.curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, discard);
    CURLcode code = curl.curl_easy_perform(handle);
    long status = 0;
    curl.curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    curl.curl_easy_cleanup(handle);
    if (status >= 200)
        return fate_of_status(status, error);
    error_set(error, DULY_ERROR_UNAVAILABLE, "%s", curl.curl_easy_strerror(code));
    return FATE_DOWN;
}

bool webhook_is_slack(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    return uri && g_uri_get_host(uri) && g_ascii_strcasecmp(g_uri_get_host(uri), SLACK_HOST) == 0;
}

/* Slack has no escape for the backquotes that would end a block. */
static void append_escaped(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        const char *escape = *at == '&'   ? "&amp;"
                             : *at == '<' ? "&lt;"
                             : *at == '>' ? "&gt;"
                                          : NULL;
        g_string_append_len(out, escape ? escape : at, escape ? -1 : 1);
        if (at[0] == '`' && (at[1] == '`' || !at[1]))
            g_string_append(out, ZERO_WIDTH_SPACE);
    }
}

json_t *webhook_slack_body(const char *headline, const char *details, const char *link)
{
    g_autoptr(GString) text = g_string_new("*");
    append_escaped(text, headline);
    g_string_append(text, "*");
    if (*details) {
        g_string_append(text, "\n```\n");
        append_escaped(text, details);
        g_string_append(text, "```");
    }
    if (*link) {
        g_string_append(text, "\n<");
        append_escaped(text, link);
        g_string_append(text, "|Open in Duly>");
    }
    return json_pack("{so}", "text", json_text(text->str));
}
