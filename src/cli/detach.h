/* Going on in the background, beyond the reach of the web server that started the process. */
#pragma once

#include "cli/cli.h"

/* Where a detached tick's messages go, in the store's folder. */
#define DETACHED_LOG_NAME "tick.log"

typedef enum {
    DETACH_FAILED, /* it has printed why */
    DETACH_PARENT,
    DETACH_CHILD,
} Detached;

/* Closes the store, which must be open, and forks. The child returns once the parent has exited, in
 * a session of its own and with none of the parent's descriptors. */
Detached detach(Cli *cli);
