/* What a run that has not ended is waiting for. */
#pragma once

#include "engine/lane.h"

/* Words that follow "waiting for", with times in `zone`; NULL if the run is running or has ended.
 */
char *waiting_explain(Turn *turn, const Run *run, const Zone *zone);

/* What a lane needs that nothing present has, in words that follow "waiting for". NULL if something
 * can take its runs, or if any scheduler would do. */
char *waiting_find_lack(Turn *turn, const Lane *lane);

/* Whether a run that is first in a lock's line has begun the work that the lock is for. */
bool waiting_holds_locks(const Run *first);
