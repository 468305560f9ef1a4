/* The launcher's supervisors: forked on demand, reused while there is work, dismissed when idle. */
#pragma once

#include "launcher/program/supervisor.h"

typedef struct Pool Pool;

/* Events are queued on `client`. NULL on failure. */
Pool *pool_new(const SupervisorSetup *setup, Channel *client);

void pool_pass_request(Pool *pool, const Message *message);

/* When it is readable, call pool_pass_events. */
int pool_fd(const Pool *pool);
void pool_pass_events(Pool *pool);

/* Call when a child has exited. */
void pool_reap(Pool *pool);

/* Dismisses idle supervisors and ends the commands of dead ones, if the time has come. */
void pool_do_chores(Pool *pool);
int64_t pool_next_chore_us(const Pool *pool);

/* Kills every running command, and waits up to LAUNCHER_EXIT_WAIT_US for them to be gone. */
void pool_end(Pool *pool, int child_signals_fd);
