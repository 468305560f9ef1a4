#include "base/curl.h"

#define CONNECT_TIMEOUT_S 30L

bool libcurl_load(Libcurl *curl, GError **error)
{
    static const char *const names[] = {LIBCURL_FUNCTIONS(LIBRARY_NAME) NULL};
    if (!library_load("libcurl.so.4", names, curl, error))
        return false;
    /* Before 7.84, two threads must not do this at once. */
    G_LOCK_DEFINE_STATIC(starting);
    G_LOCK(starting);
    CURLcode code = curl->curl_global_init(CURL_GLOBAL_DEFAULT);
    G_UNLOCK(starting);
    return code == CURLE_OK || error_set(error, DULY_ERROR_UNAVAILABLE, "cannot start libcurl: %s",
                                         curl->curl_easy_strerror(code));
}

static void limit_protocols(const Libcurl *curl, CURL *handle, const char *protocols)
{
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl->curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, protocols);
    curl->curl_easy_setopt(handle, CURLOPT_REDIR_PROTOCOLS_STR, protocols);
#else
    static const struct {
        const char *name;
        long bit;
    } known[] = {{"http", CURLPROTO_HTTP},  {"https", CURLPROTO_HTTPS}, {"ftp", CURLPROTO_FTP},
                 {"ftps", CURLPROTO_FTPS},  {"sftp", CURLPROTO_SFTP},   {"smtp", CURLPROTO_SMTP},
                 {"smtps", CURLPROTO_SMTPS}};
    g_auto(GStrv) names = g_strsplit(protocols, ",", -1);
    long bits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        bits |= g_strv_contains((const char *const *)names, known[i].name) ? known[i].bit : 0;
    curl->curl_easy_setopt(handle, CURLOPT_PROTOCOLS, bits);
    curl->curl_easy_setopt(handle, CURLOPT_REDIR_PROTOCOLS, bits);
#endif
}

/* libcurl's own would be inherited by the programs that a host starts. */
static curl_socket_t open_socket(void *context G_GNUC_UNUSED, curlsocktype purpose G_GNUC_UNUSED,
                                 struct curl_sockaddr *address)
{
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

CURL *libcurl_new_handle(const Libcurl *curl, const char *protocols)
{
    CURL *handle = curl->curl_easy_init();
    if (!handle)
        g_error("out of memory");
    curl->curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl->curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    /* A firewall forgets a silent connection: FTP's commands, or a request that takes long. */
    curl->curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl->curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl->curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_S);
    curl->curl_easy_setopt(handle, CURLOPT_USERAGENT, "Duly/" DULY_VERSION);
    limit_protocols(curl, handle, protocols);
    return handle;
}
