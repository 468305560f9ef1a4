#pragma once

#include "cli/cli.h"

/* Writes all of a download to standard output. Takes `input`. */
ExitStatus cli_download(Cli *cli, const char *operation, json_t *input);
