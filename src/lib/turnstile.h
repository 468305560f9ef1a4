/* Lets one of an application's processes on this node check in each interval. Processes are one
 * application if they could run the same jobs, so two applications never hold each other up. */
#pragma once

#include "lib/instance.h"

/* Sets whether this process is to check now, and how long it is until anyone may again. */
bool turnstile_pass(const Duly *duly, const Home *home, int64_t interval_us, bool *is_ours,
                    int64_t *wait_us, GError **error);
