/* The threads that answer. Each lane has its own, so that a wait for the store's lock or a hashed
 * password holds up no reader. They start when needed, and let go of the store when idle. */
#pragma once

#include "http/exchange.h"

typedef struct Lanes Lanes;

/* Each thread opens the store of `model`, which is borrowed. `done` gets each exchange that has its
 * answer, on the lane's thread. */
Lanes *lanes_new(const Service *model, void (*done)(void *context, Exchange *exchange),
                 void *context);

/* Refuses what is still waiting, and waits for the rest. */
void lanes_free(Lanes *lanes);

void lanes_push(Lanes *lanes, Exchange *exchange);
