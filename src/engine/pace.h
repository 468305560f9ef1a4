/* When a process looks for due times, and whether it starts work, by its role and the settings. */
#pragma once

#include "model/settings.h"
#include "store/nodes.h"

/* How often the process checks by itself: INTERVAL_EXACT, INTERVAL_OFF or a duration. */
int64_t pace_interval_us(ProcessRole role, const Settings *settings);

/* Checks fall on the clock's multiples of the interval, so all processes make them together, and a
 * job that is due on the minute is on time with an interval of a minute. Not for INTERVAL_OFF. */
DulyTime pace_last_check(int64_t interval_us, DulyTime now);
DulyTime pace_check_for(int64_t interval_us, DulyTime due_at);

/* Between checks that requests bring about. A caller that comes once in each interval is a little
 * early half of the time. */
#define PACE_LEAST_GAP_US(interval_us) ((interval_us) / 20 * 19)
