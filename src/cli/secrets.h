/* Reading what must not stand on a command line. */
#pragma once

#include "cli/cli.h"

/* Standard input, without the one line end that `echo` and editors add; or NULL. */
GString *secret_read_input(Cli *cli);
