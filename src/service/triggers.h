/* Page triggers: requests that make due work happen where nothing watches the clock.
 *
 * A request is answered from one read of the store. If that finds a tick worthwhile, whoever has
 * answered then asks for the right to start one, which one process at a time gets. */
#pragma once

#include "service/service.h"

/* Under the root of a service, or the URL of `duly cgi`. The secret follows the first. */
#define TRIGGER_TICK_PATH "/tick/"
#define TRIGGER_PIXEL_PATH "/tick.gif"

#define TRIGGER_TEXT_TYPE "text/plain; charset=utf-8"
#define TRIGGER_PIXEL_TYPE "image/gif"

/* Whether a page request is to lead to a tick. It writes nothing, and waits for no writer. */
bool triggers_want_tick(Service *service, bool *wants, GError **error);

/* Sets `*permit` to a descriptor, to be closed once the tick has joined the store; or to -1 if
 * another process was quicker. */
bool triggers_claim_tick(Service *service, int *permit, GError **error);
