/* The engine's Executor: it checks a call's precondition and hands the call to its kind. */
#pragma once

#include "engine/engine.h"
#include "kinds/kind.h"

typedef struct {
    Executor executor;
    KindHost host;
} Kinds;

Kinds kinds_new(const KindHost *host);
