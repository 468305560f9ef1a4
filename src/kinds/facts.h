/* What a run is told about itself. */
#pragma once

#include "engine/call.h"

typedef struct {
    const char *variable, *header; /* its two names */
    const char *value;             /* "" if there is none */
} Fact;

void facts_each(const Call *call, void (*take)(void *context, const Fact *fact), void *context);
