/* A thread that schedules for an instance, with a connection of its own. It has a node only while
 * there is a timer to keep or a check to finish, so the idle processes of an application in request
 * mode write nothing to the store. */
#pragma once

#include "lib/instance.h"

typedef struct Runner Runner;

/* These two want the lock of lib/process.h, and put the runner among the instance's. */

/* Follows the settings and the instance's doorbell. Takes `service`, which may be NULL. */
Runner *runner_start_timer(Duly *duly, Service *service, GError **error);

/* Makes one check, and ends. */
Runner *runner_start_tick(Duly *duly, GError **error);

/* Without the lock: waits for its end and frees it. Returns how many runs it ended, or -1 if it was
 * a tick that failed. */
int64_t runner_finish(Runner *runner, GError **error);

/* The rest want the lock. */

/* It starts nothing more, and cancels what is going at that reading of the monotonic clock. */
void runner_stop(Runner *runner, int64_t cancel_at_us);

/* For exit: stops it, and says whether it is still going. */
bool runner_wind_down(Runner *runner);

/* In a forked child: lets go of what would make the parent seem alive after its death. */
bool runner_disown(Runner *runner);
