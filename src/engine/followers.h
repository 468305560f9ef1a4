/* The graph that `after` makes of jobs. */
#pragma once

#include "engine/turn.h"

/* Fails if the catalog has an `after` that names no job, or a cycle of them. */
bool followers_check(Turn *turn, GError **error);
