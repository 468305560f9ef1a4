/* duly tick and duly cgi. */
#pragma once

#include "cli/cli.h"

ExitStatus tick_command(Cli *cli);
ExitStatus cgi_command(Cli *cli);

/* Works on the store as a tick. For a page request, it does so only if it gets the right to. */
ExitStatus tick_work(Cli *cli, bool is_page_request);
