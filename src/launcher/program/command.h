/* Turns a Launch into a process. */
#pragma once

#include "launcher/program/supervisor.h"

#define COMMAND_MAX_REASON_BYTES 4096

typedef struct {
    pid_t pid;     /* 0 if no process was made; one that failed before exec exits by itself */
    int output_fd; /* does not block; -1 if there is none */
    int folder_fd; /* -1 if there is none */
    RecordEntry entry;
    int64_t started_monotonic_us;
    bool lease_over;
} Command;

/* Returns when the program has been executed. Otherwise false, with a sentence in `reason`. Closes
 * `input_fd`, which is -1 with errno if the input could not be stored. */
bool command_start(Command *command, const Supervisor *supervisor, const Launch *launch,
                   int input_fd, char reason[COMMAND_MAX_REASON_BYTES]);
