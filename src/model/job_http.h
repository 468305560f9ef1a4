/* What an `http` job asks for. */
#pragma once

#include "model/text_or_secret.h"

#include <stdbool.h>
#include <stdint.h>

#define HTTP_STATUS_COUNT 600
#define HTTP_MAX_CURSOR_BYTES 4096

typedef struct {
    TextOrSecret user, password, bearer;

    /* For OAuth2, where `user` and `password` go to the token's URL instead. */
    const char *token_url, *scope;
    TextOrSecret client_id, client_secret;
    bool client_in_body;
} HttpAuth;

typedef struct {
    TextOrSecret url;
    const char *method;
    const json_t *headers; /* names to text or secrets, or NULL */
    TextOrSecret body;
    const json_t *json; /* instead of `body`, or NULL */
    HttpAuth auth;
    const bool *expected; /* indexed by status; NULL for 200 to 299 */
    int64_t max_bytes;
    int max_redirects;
    const char *ca_file;
    TextOrSecret proxy;
} HttpJob;

/* Why this cannot be requested, or NULL. The text does not quote the URL. */
const char *http_url_fault(const char *url);

/* Whether it can be a header's value: it has no line break or other control character. */
bool http_is_header_value(const char *text);
