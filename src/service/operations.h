/* The table of operations. The command line, the API's routes, the checks of roles and inputs, and
 * the OpenAPI document all come from its rows. */
#pragma once

#include "service/operation.h"

typedef enum {
    PARAMETER_TEXT,
    PARAMETER_COUNT, /* a whole number from 0 */
    PARAMETER_FLAG,
    PARAMETER_TEXTS,
    PARAMETER_OBJECT,  /* of `members` or, without them, for the operation to check */
    PARAMETER_OBJECTS, /* a list of such */
} ParameterType;

/* A member of an operation's input. One that is null counts as absent. */
typedef struct Parameter Parameter;
struct Parameter { /* NOLINT(*.Padding): in the order in which rows read best */
    const char *name;
    ParameterType type;
    const char *help;
    bool is_required;
    const Parameter *members;
};

#define REQUIRED true
#define TAKES(...) ((const Parameter[]){__VA_ARGS__, {NULL}})

typedef enum {
    SESSION_KEPT,
    SESSION_OPENED, /* the result's "session" becomes the client's cookie */
    SESSION_CLOSED,
} SessionEffect;

#define OPERATION_MAX_ROUTES 4
#define EVENT_STREAM "text/event-stream"

typedef struct { /* NOLINT(*.Padding) */
    const char *name;
    OperationFunction *function;
    DbAccess access;
    Role role; /* the least that may call it */

    /* "METHOD /path/{parameter}", under /api/v1; none if it only makes sense locally. The other
     * parameters come in the query or a JSON body. Only what reads may be a GET. In a path, a list
     * takes one value, so the first route, which `--server` uses, has no list in it. */
    const char *routes[OPERATION_MAX_ROUTES];
    const char *summary;
    const Parameter *parameters; /* TAKES(...), or NULL; any other input is refused */

    /* If it writes, and has made no entries of its own (engine/audit.h), one is made for it. */
    bool is_audited;
    bool creates; /* it answers 201 */
    bool is_slow; /* it hashes passwords or waits, so the server keeps it apart from the rest */
    SessionEffect session;

    /* For tools that can do little but fetch a URL: the routes are at the server's root, "ANY" is a
     * method, and the Origin, the body and unknown parameters are ignored. */
    bool is_hook;

    /* The result has the answer's "body", and says whether a "tick" is to follow the answer. */
    bool is_trigger;

    /* A result with nothing to tell has "hold": {"longest_us", "look_in_us", "next"}. The server
     * then keeps it back, and calls again with "next" added to the input; see http/polls.h. */
    bool is_long_poll;

    /* NULL for JSON. Otherwise the result is text, or for EVENT_STREAM what events are made of. */
    const char *media_type;
    bool is_download; /* the result is as in downloads.h */
    bool begins_tick; /* in the service that has answered it */
} Operation;

/* Ends with a row without a name. */
extern const Operation OPERATIONS[];

const Operation *operation_find(const char *name, GError **error);

/* Fails with DULY_ERROR_UNAUTHENTICATED for a stranger, and DULY_ERROR_FORBIDDEN for the rest. */
bool operation_admits(const Operation *operation, const Identity *identity, GError **error);

const Parameter *parameters_find(const Parameter *parameters, const char *name);

/* `input` may be NULL. */
bool parameters_check(const Parameter *parameters, const json_t *input, GError **error);
