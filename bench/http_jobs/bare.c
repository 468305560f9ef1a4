/* bench-http-bare URL COUNT AT_ONCE: libcurl by itself. Prints when it began. */
#include "base/curl.h"

#include <stdio.h>

static size_t discard(char *data G_GNUC_UNUSED, size_t one G_GNUC_UNUSED, size_t size,
                      void *context G_GNUC_UNUSED)
{
    return size;
}

int main(int argc, char **argv)
{
    Libcurl curl;
    if (argc != 4 || !libcurl_load(&curl, NULL))
        return 2;
    int64_t count = g_ascii_strtoll(argv[2], NULL, 10),
            at_once = g_ascii_strtoll(argv[3], NULL, 10);
    printf("%f\n", (double)g_get_real_time() / G_USEC_PER_SEC);
    CURLM *multi = curl.curl_multi_init();
    for (int64_t started = 0, done = 0; done < count;) {
        for (; started < count && started - done < at_once; started++) {
            CURL *handle = libcurl_new_handle(&curl, "http");
            curl.curl_easy_setopt(handle, CURLOPT_URL, argv[1]);
            curl.curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, discard);
            curl.curl_multi_add_handle(multi, handle);
        }
        int unused;
        curl.curl_multi_poll(multi, NULL, 0, 1000, NULL);
        curl.curl_multi_perform(multi, &unused);
        for (const CURLMsg *message; (message = curl.curl_multi_info_read(multi, &unused));
             done++) {
            CURL *handle = message->easy_handle;
            if (message->data.result != CURLE_OK)
                return 1;
            curl.curl_multi_remove_handle(multi, handle);
            curl.curl_easy_cleanup(handle);
        }
    }
    curl.curl_multi_cleanup(multi);
    return 0;
}
