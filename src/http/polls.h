/* Long polls. One that has nothing to tell is held without a thread, and is answered afresh when
 * the store has changed or its operation has said to. */
#pragma once

#include "http/lanes.h"

/* On a lane's thread: takes "hold" out of a result, and notes what it says. */
void poll_present(Exchange *exchange, json_t *result);

typedef struct Polls Polls;

Polls *polls_new(struct event_base *loop, Lanes *lanes, size_t limit);
void polls_free(Polls *polls);

/* On any thread. If it returns true, polls_look is to be called. */
bool polls_note_change(Polls *polls);
void polls_look(Polls *polls);

/* For each exchange, before it first goes to a lane. */
void polls_stamp(Polls *polls, Exchange *exchange);

/* Takes an answered exchange to hold it. False if it is to be sent instead. */
bool polls_take(Polls *polls, Exchange *exchange);

/* Sends away each poll, and from now on any that would be held. */
void polls_end(Polls *polls);
