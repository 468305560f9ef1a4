/* A supervisor is a fork of the launcher that runs one command at a time as its subreaper: every
 * process that the command starts stays its descendant, whatever that process does. */
#pragma once

#include "launcher/protocol.h"
#include "launcher/record.h"

typedef struct {
    const SharedPage *page;
    struct rlimit open_files; /* for commands */
    PidScope scope;
    pid_t launcher;
} SupervisorSetup;

typedef struct {
    const SupervisorSetup *setup;
    pid_t pid;
    size_t slot;
    Channel channel; /* closed once the launcher is gone */
    int child_signals_fd;
} Supervisor;

_Noreturn void supervisor_main(const SupervisorSetup *setup, int socket_fd, size_t slot);
