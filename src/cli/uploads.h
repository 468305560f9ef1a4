#pragma once

#include "cli/cli.h"

/* Sends the file, or standard input for "-", and calls the operation with its id as "upload".
 * Otherwise like cli_call. */
json_t *cli_call_with_upload(Cli *cli, const char *operation, json_t *input, const char *path);

ExitStatus upload_command(Cli *cli);
