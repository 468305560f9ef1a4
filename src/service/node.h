/* A working process, put together: the engine, the kinds of job and an event loop that sleeps until
 * either has something to do. */
#pragma once

#include "engine/engine.h"
#include "kinds/kind.h"
#include "service/service.h"

#include <event2/event.h>

#define NODE_DEFAULT_SLOTS 256

#define MESSAGE_CANCELLED_BY_SIGNAL "Cancelled by a signal to the scheduler"

typedef struct {
    ProcessRole role;
    const char *name;                        /* NULL for $DULY_NODE or the host's name */
    const char *const *tags, *const *groups; /* NULL for none */
    int64_t slots;
    const char *const *allow_run_as, *const *deny_run_as; /* NULL for no list */

    int64_t budget_us; /* after this long it starts nothing more; 0 for no limit */
    int64_t max_runs, max_chunks;
    bool is_page_request;
    const char *only_job;
    int64_t last_run_id;

    /* For ROLE_APP. */
    Offer offer;
    const Application *application;
    bool only_ticks; /* see EngineOptions */

    /* All optional. `trouble` gets each new failure of the store, and NULL when it is back. */
    void (*observe)(void *context, const Run *run);
    void (*observe_unusable)(void *context, const GPtrArray *records); /* see EngineOptions */
    void (*trouble)(void *context, const GError *error);
    void *context;
} NodeOptions;

/* Checks each of `names`, which may be NULL, and puts spaces between them. */
char *node_join_names(const char *what, const char *const *names, GError **error);

typedef struct Node Node;

/* `name` or, if that is NULL, $DULY_NODE or the host's name. */
const char *node_choose_name(const char *name);

/* `what` is "node", "tag" or "group". */
bool node_check_name(const char *what, const char *name, GError **error);

/* Borrows `service` and the lists in `options`. */
Node *node_new(Service *service, const NodeOptions *options, GError **error);

/* Ends whatever still runs. */
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

const char *node_name(const Node *node);
Engine *node_engine(Node *node);

/* For the owner's own events, which are handled inside node_work. */
struct event_base *node_loop(Node *node);

/* Has `tell`, which may be NULL, called whenever the store may have changed: on a notice, and after
 * each step, since notices do not pass through a pooler. */
void node_on_change(Node *node, void (*tell)(void *context), void *context);

/* Asks for a step, after a change that was made through the node's own Service. */
void node_poke(Node *node);

/* Starts nothing more, and makes the node done when its runs have ended. */
void node_drain(Node *node);

/* Takes a step if one is due, or else sleeps until something happens, for at most `longest_us`.
 * Fails only if the node cannot go on; it rides out failures of the store. */
bool node_work(Node *node, int64_t longest_us, GError **error);

/* Whether it has taken its first step. */
bool node_has_joined(const Node *node);

/* A service is done when it has drained. A tick, and an application that does not check by itself,
 * also are when they have nothing left to do. */
bool node_is_done(const Node *node);
