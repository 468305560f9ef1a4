/* Ends all descendants of the calling supervisor: SIGTERM once, then SIGKILL until none is left. */
#pragma once

#include "launcher/protocol.h"

typedef struct {
    bool begun, killing;
    pid_t terminated_group;
    int64_t kill_at_us;
    int64_t search_at_us, search_pause_us;
} Ending;

typedef struct {
    int64_t terminate_at_us, kill_at_us;
} LeaseLimits;

/* When to signal, as of the last renewal, for everything to be gone by the lease's end. */
LeaseLimits lease_limits(const SharedPage *page, int64_t lease_us);

/* Begins, or brings SIGKILL forward. Here and below, `command` is 0 once it has been reaped. */
void ending_request(Ending *ending, pid_t command, int64_t now_us, int64_t kill_at_us);

/* Call whenever a child has exited, and at the latest at the time returned. */
int64_t ending_advance(Ending *ending, pid_t command, int64_t now_us);
