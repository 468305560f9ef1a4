/* The open connections, kept within their limits of number, memory and time, for which evhttp has
 * no means. The client that has kept the server waiting longest makes room for a new one, so
 * stalled clients shut nobody out. */
#pragma once

#include "http/tls.h"

#include <event2/http.h>
#include <event2/listener.h>

typedef struct Clients Clients;
typedef struct Client Client;

/* Borrows `tls`, which may be NULL. */
Clients *clients_new(struct event_base *loop, struct evhttp *http, Tls *tls);

/* After evhttp_free. */
void clients_free(Clients *clients);

size_t clients_limit(const Clients *clients);

/* The listener is paused while room is being made. NULL for none. */
void clients_set_listener(Clients *clients, struct evconnlistener *listener);

/* The client of a request that has arrived. It stays valid, and has no deadline, until released. */
Client *client_hold(Clients *clients, struct evhttp_request *request);
void client_release(Client *client);

bool client_is_gone(const Client *client);

/* Asks the socket, for a held client that nothing is being sent to. */
bool client_has_hung_up(const Client *client);

size_t client_unsent_bytes(const Client *client);

/* Lets a held client's hanging up be noticed before anything is sent to it. */
void client_watch_for_end(Client *client);
void client_drop(Client *client);
