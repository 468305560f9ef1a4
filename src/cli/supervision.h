/* Telling systemd that the service is up and that its scheduling advances (sd_notify's protocol).
 */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

typedef struct {
    const char *socket; /* NULL where nothing listens */
    int64_t period_us;  /* how often a watchdog wants to hear, or DULY_FOREVER */
    int64_t told_us;
    bool is_ready, is_stopping;
} Supervision;

Supervision supervision_from_environment(void);

/* Call it at least every `period_us`. A loop that hangs stops calling, and is restarted. */
void supervision_tell(Supervision *supervision, bool is_ready, bool is_stopping);
