/* Server-sent events. A stream's operation is called again and again, so it shows what any node or
 * tick has written, and costs nothing while nobody listens. A long download is a stream too, whose
 * operation is called as fast as the client takes the pieces. */
#pragma once

#include "http/lanes.h"

/* On a lane's thread: takes up where Last-Event-ID says; turns a result into events. */
void stream_resume(Exchange *exchange);
void stream_present(Exchange *exchange, const json_t *result);

typedef struct Streams Streams;

Streams *streams_new(struct event_base *loop, Lanes *lanes, size_t limit);
void streams_free(Streams *streams);

/* Takes an answered exchange and sends its events. False if it is for reply_send instead. */
bool streams_take(Streams *streams, Exchange *exchange);

/* Ends each stream, and from now on any that is taken. */
void streams_end(Streams *streams);
