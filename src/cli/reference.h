/* Commands that hand the tables of commands and of job keys to other programs. */
#pragma once

#include "cli/cli.h"

/* The ways to give a command its arguments: one for each subcommand, or else just one. */
char **reference_forms(const CliCommand *command);

ExitStatus man_command(Cli *cli);
ExitStatus complete_command(Cli *cli);
