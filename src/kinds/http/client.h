/* Requests that go on side by side on an event loop. Each is one exchange: no redirect is followed.
 * A request that is not a GET or HEAD is sent at most once. */
#pragma once

#include "base/error.h"

#include <event2/event.h>

typedef struct HttpClient HttpClient;
typedef struct HttpTransfer HttpTransfer;

/* How to reach a server. Either may be NULL. */
typedef struct {
    const char *ca_file, *proxy;
} HttpRoute;

typedef struct {
    int status;                              /* 0 if none came */
    const char *failure;                     /* why the exchange is incomplete, or NULL */
    const char *redirect_url, *content_type; /* or NULL */
    const GString *body;
} HttpReply;

typedef struct {
    const char *url, *method;
    const GPtrArray *headers; /* lines made by http_headers_add */
    const char *body;         /* or NULL */
    HttpRoute route;
    int64_t max_bytes;

    /* Told of the body as it comes; or NULL. It must not use the client. */
    void (*receive)(void *context, int status, const char *data, size_t size);
    /* The transfer is gone by then, and the reply afterwards. */
    void (*done)(void *context, const HttpReply *reply);
    void *context;
} HttpRequest;

/* Loads libcurl. */
HttpClient *http_client_new(struct event_base *loop, GError **error);

/* It must have no transfers. */
void http_client_free(HttpClient *client);

/* Copies what it needs. Leads to one call of `done`, from the loop, unless it is cancelled. */
HttpTransfer *http_client_send(HttpClient *client, const HttpRequest *request);
void http_transfer_cancel(HttpTransfer *transfer);

/* "https://host:443", with the port always there; or NULL for what is no http or https URL. */
char *http_client_origin(const HttpClient *client, const char *url);

/* Appends to an array that frees its lines. The value must pass http_is_header_value. */
void http_headers_add(GPtrArray *headers, const char *name, const char *value);

/* What follows "Basic ". */
char *http_basic_credentials(const char *user, const char *password);
