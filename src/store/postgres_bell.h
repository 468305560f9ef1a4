/* One descriptor that tells a watcher to look at the store, whichever connection is current. It
 * follows the socket of a connection that listens; while there is none, it rings every second. */
#pragma once

#include "base/error.h"

typedef struct Bell Bell;

Bell *bell_new(GError **error);
void bell_free(Bell *bell);
int bell_descriptor(const Bell *bell);

/* `socket` is -1 for none. A socket must be let go before it is closed. */
void bell_follow(Bell *bell, int socket);

/* For a notice that has been read from the socket already. */
void bell_ring(Bell *bell);
void bell_silence(Bell *bell);
