/* duly queue. */
#pragma once

#include "cli/cli.h"

ExitStatus queue_command(Cli *cli);
