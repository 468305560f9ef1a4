/* An agenda as a picture in the terminal. */
#pragma once

#include "cli/cli.h"

/* `agenda` is what agenda.show returns. */
void timeline_print(Cli *cli, const json_t *agenda);
