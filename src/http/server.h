/* The HTTP server. One thread tends the connections and never waits for the store; others, each
 * with a connection to the store, answer. None of them is the thread that schedules. */
#pragma once

#include "service/ticker.h"

typedef struct {
    const char *address; /* ADDRESS:PORT, or NULL for the default, which is waited for if taken */
    const char *certificate_path, *key_path; /* both NULL for plain HTTP */

    /* Called on any thread. */
    void (*log)(void *context, bool is_trouble, const char *text);
    void *context;

    Ticker *ticker; /* for the page triggers */
} ServerOptions;

typedef struct Server Server;

/* Serves the store of `service`, and pokes `node` after each change. Borrows all but `options`
 * itself. It is made and freed on the node's thread. */
Server *server_start(const Service *service, Node *node, const ServerOptions *options,
                     GError **error);

/* Lets go of the port, for a successor. Connections that are open go on. */
void server_stop_listening(Server *server);

void server_free(Server *server);

/* False if an operation is still under way after this long, which server_free would wait for. */
bool server_stop(Server *server, int64_t patience_us);
