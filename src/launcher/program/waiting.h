/* How the launcher and its supervisors sleep. Every signal stays blocked in both. */
#pragma once

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

/* Polls until a monotonic time, which may be DULY_NEVER. */
void wait_for_events(struct pollfd *fds, size_t count, int64_t until_us);

/* A descriptor that is readable from a child's exit until child_signals_clear, or -1. */
int child_signals_open(void);
void child_signals_clear(int fd);
