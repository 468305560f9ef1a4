/* A node's sender of notices. It has a thread and a connection to the store only while some are
 * due, so that the loop never waits for a server and an idle node pays nothing. */
#pragma once

#include "service/service.h"

#include <event2/event.h>

typedef struct Postman Postman;

/* `done` is called on the loop's thread after each round. */
Postman *postman_new(const Service *service, struct event_base *loop, void (*done)(void *context),
                     void *context);

/* Breaks off a round, and waits for its end. */
void postman_free(Postman *postman);

/* Starts a round unless one is going. */
void postman_wake(Postman *postman);

/* The process wants to end. Notices are taken for `take_us` more, and what is being sent is broken
 * off after `send_us`. Only the first call counts. */
void postman_wind_down(Postman *postman, int64_t take_us, int64_t send_us);

bool postman_is_busy(const Postman *postman);
