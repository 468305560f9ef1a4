/* One command's life under its supervisor. */
#pragma once

#include "launcher/program/supervisor.h"

/* Starts the command, watches it and sends its result. If it leaves processes in the background,
 * stays until they are gone. True if the supervisor can take another. See command_start for
 * `input_fd`. */
bool run_command(Supervisor *supervisor, const Launch *launch, int input_fd);
