/* Giving up the runs of processes that have died or are out of touch. */
#pragma once

#include "engine/turn.h"
#include "store/queue.h"

/* Goes through the `claims` of all `processes` but `self_id`, takes out of both what it has given
 * up, and returns when to look again. */
DulyTime recover_runs(Turn *turn, int64_t self_id, GPtrArray *processes, GPtrArray *claims);

/* The same, for a command that has loaded neither. */
void recover_all(Turn *turn);

/* Fails the attempt of a run whose work is known to be over. */
void recover_give_up(Turn *turn, const Claim *claim);
