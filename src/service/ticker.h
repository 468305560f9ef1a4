/* The ticks that page requests start inside a service which does not watch the clock itself. Each
 * is a node of its own, on a thread of its own. Any thread may call these. */
#pragma once

#include "service/node.h"

/* A tick notices within this long that it is to stop. */
#define TICKER_ATTENTION_US (100 * DULY_MILLISECOND)

typedef struct Ticker Ticker;

/* Ticks have the name, tags, slots and accounts of `options`, and the store's limits. They call its
 * functions on their own threads. Borrows `store`, and what `options` points to. */
Ticker *ticker_new(const char *store, const NodeOptions *options);

/* Cancels what still runs, and waits for that. */
void ticker_free(Ticker *ticker);

/* Starts a tick, if it gets the right to. It never waits. */
void ticker_request(Ticker *ticker);

/* Nothing more starts; with `cancels`, what runs is also cancelled. */
void ticker_stop(Ticker *ticker, bool cancels);

bool ticker_is_busy(Ticker *ticker);
