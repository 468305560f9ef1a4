/* Carrying out what SQL callers have asked for. Their transactions are long over, so a request that
 * cannot be granted is not an error here: it shows as its job's error, or as a skipped run. */
#pragma once

#include "engine/turn.h"

/* Takes the oldest requests, up to INBOX_BATCH. */
#define INBOX_BATCH 1000
void inbox_take(Turn *turn);
