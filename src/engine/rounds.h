/* When housekeeping comes early, and which of its runs prunes the store. */
#pragma once

#include "engine/turn.h"

/* A round reads all of the index of history, so it is worth making only after so many new runs, and
 * after this share of those that are kept. */
#define ROUND_LEAST_RUNS 50000
#define ROUND_SHARE_OF_KEPT 10

#define SECTION_HOUSEKEEPING "housekeeping"

/* Housekeeping's own notes in the store. One that was never written reads as 0. */
int64_t rounds_read_note(Db *db, const char *name);
void rounds_write_note(Db *db, const char *name, int64_t value);

/* Queues housekeeping if enough runs have been made since the last round began. `node` asks. */
void rounds_hasten(Turn *turn, const char *node);

/* Every node has its own folders to sweep, but one is enough for the store. False if another run is
 * at it. */
bool rounds_begin(Turn *turn, int64_t run_id);
void rounds_end(Turn *turn, int64_t kept_runs);
