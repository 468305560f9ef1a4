/* A request and its answer. One thread at a time has it. */
#pragma once

#include "http/clients.h"
#include "service/operations.h"

#include <event2/http.h>
#include <event2/keyvalq_struct.h>

typedef enum {
    LANE_QUICK, /* admits every request, and answers those that only read */
    LANE_WRITING,
    LANE_SLOW,
    LANE_PASSWORDS, /* slow work that strangers can ask for */
    LANE_POLLS,
    LANE_NONE, /* it has its answer */
} AnswerLane;

typedef enum {
    STATUS_OK = 200,
    STATUS_CREATED = 201,
    STATUS_NOT_MODIFIED = 304,
    STATUS_BAD_REQUEST = 400,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_WRONG_METHOD = 405,
    STATUS_TOO_LARGE = 413,
    STATUS_WRONG_TYPE = 415,
    STATUS_UNAVAILABLE = 503,
} HttpStatus;

typedef struct {
    struct evhttp_request *request;
    Client *client; /* for the connections' thread alone */
    const char *method;
    const char *own_host; /* as in the listen address */
    bool is_tls;
    AnswerLane lane;

    /* What admission has found out. */
    char *prefix;              /* the path of public_url, or "" */
    char *frame_origin;        /* that may frame the console, or NULL */
    bool is_secure, is_direct; /* of the page that asks: on HTTPS; not at public_url */
    const Operation *operation;
    Identity identity;
    json_t *input;

    HttpStatus status;
    GString *body;
    bool ends_connection;
    bool wants_tick; /* once the answer is sent */

    /* A stream is answered again and again, with `input` moved on each time. */
    bool is_streaming, is_stream_over;
    json_t *sent;
    int64_t spoke_at_us;

    /* A long poll is answered again until it has something to tell. The clock is the monotonic one.
     */
    struct {
        int64_t ends_at_us; /* 0 until it has been held */
        int64_t look_at_us; /* 0 unless this answer is to be held back */
        int changes_seen;
    } poll;
} Exchange;

Exchange *exchange_new(struct evhttp_request *request, Client *client);
void exchange_free(Exchange *exchange);

/* NULL if the request has no such header. */
const char *exchange_header(const Exchange *exchange, const char *name);
void exchange_set_header(Exchange *exchange, const char *name, const char *value);

/* Whether the method is GET or HEAD. */
bool exchange_only_reads(const Exchange *exchange);
