/* The part of libcurl that Duly uses, loaded on first use. */
#pragma once

#include "base/library.h"

/* Its type checks are macros, which cannot stand for members of a table. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#undef curl_easy_setopt
#undef curl_easy_getinfo
#undef curl_multi_setopt

/* clang-format off */
#define LIBCURL_FUNCTIONS(X)                                                                       \
    X(curl_easy_cleanup) X(curl_easy_getinfo) X(curl_easy_init) X(curl_easy_perform)               \
    X(curl_easy_reset) X(curl_easy_setopt) X(curl_easy_strerror) X(curl_free) X(curl_global_init)  \
    X(curl_multi_add_handle) X(curl_multi_assign) X(curl_multi_cleanup) X(curl_multi_info_read)    \
    X(curl_multi_init) X(curl_multi_perform) X(curl_multi_poll) X(curl_multi_remove_handle)        \
    X(curl_multi_setopt) X(curl_multi_socket_action) X(curl_multi_wakeup) X(curl_slist_append)     \
    X(curl_slist_free_all) X(curl_url) X(curl_url_cleanup) X(curl_url_get) X(curl_url_set)
/* clang-format on */

typedef struct {
    LIBCURL_FUNCTIONS(LIBRARY_MEMBER)
} Libcurl;

/* Loads and initialises it. Any thread may call this, any number of times. */
bool libcurl_load(Libcurl *curl, GError **error);

/* A handle with what every transfer needs: no signals, no proxy from the environment, a limit on
 * the time to connect, Duly's name, and only the `protocols`, such as "http,https". */
CURL *libcurl_new_handle(const Libcurl *curl, const char *protocols);
