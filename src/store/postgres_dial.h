/* From a URL to a connection. libpq's non-blocking way to connect still blocks on name lookups, and
 * never gets past a silent host to the next one, so each attempt has a short-lived thread. */
#pragma once

#include "store/postgres_library.h"

/* The URL without its password and options, for messages. NULL if the URL cannot be read. */
char *dial_describe(const Libpq *pq, const char *url, GError **error);

typedef struct Dial Dial;

Dial *dial_start(const Libpq *pq, const char *url);

/* Hands over the connection, good or bad, or returns NULL if the attempt is still going. */
PGconn *dial_wait(Dial *dial, int64_t timeout_us);

/* An attempt that is still going cleans up after itself. */
void dial_free(Dial *dial);
