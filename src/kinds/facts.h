/* What a run is told about itself. */
#pragma once

#include "engine/call.h"

typedef struct {
    const char *variable, *header; /* its two names */
    const char *value;             /* "" if there is none */
} Fact;

/* The same for each attempt at one chunk of a run. To be freed. */
char *facts_idempotency_key(const Run *run);

void facts_each(const Call *call, void (*take)(void *context, const Fact *fact), void *context);
