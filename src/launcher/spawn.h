/* Finds and starts the duly-launcher program, for the client. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Where it is, or should be. */
char *launcher_program_path(void);

/* Returns the client's end of a socket to the new process, or -1. */
int launcher_spawn(int record_fd, int page_fd, pid_t *pid, GError **error);

/* Waits for the process, whose socket has closed, and says in a sentence how it ended. */
char *launcher_reap(pid_t pid);
