/* What a run that has not ended is waiting for. */
#pragma once

#include "engine/turn.h"

/* Words that follow "waiting for", with times in `zone`; NULL if the run is running or has ended.
 */
char *waiting_explain(Turn *turn, const Run *run, const Zone *zone);
