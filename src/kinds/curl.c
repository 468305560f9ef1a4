#include "kinds/curl.h"

#define CONNECT_TIMEOUT_S 30L

bool libcurl_load(Libcurl *curl, GError **error)
{
    static const char *const names[] = {LIBCURL_FUNCTIONS(LIBRARY_NAME) NULL};
    if (!library_load("libcurl.so.4", names, curl, error))
        return false;
    /* Counted, and safe on any thread since 7.84. */
    CURLcode code = curl->curl_global_init(CURL_GLOBAL_DEFAULT);
    return code == CURLE_OK || error_set(error, DULY_ERROR_UNAVAILABLE, "cannot start libcurl: %s",
                                         curl->curl_easy_strerror(code));
}

CURL *libcurl_new_handle(const Libcurl *curl, const char *protocols)
{
    CURL *handle = curl->curl_easy_init();
    if (!handle)
        g_error("out of memory");
    curl->curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl->curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl->curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_S);
    curl->curl_easy_setopt(handle, CURLOPT_USERAGENT, "Duly/" DULY_VERSION);
    curl->curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, protocols);
    curl->curl_easy_setopt(handle, CURLOPT_REDIR_PROTOCOLS_STR, protocols);
    return handle;
}
