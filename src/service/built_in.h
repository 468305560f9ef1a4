/* The job that every store has: housekeeping. It shows in the history, but not among users' jobs.
 */
#pragma once

#include "engine/turn.h"

bool built_in_install(const Scheduler *scheduler, GError **error);
