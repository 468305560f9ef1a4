/* What the commands on accounts, tokens and the audit log share. */
#pragma once

#include "cli/verbs.h"

#define MESSAGE_ROLE_IS_MISSING "give --role viewer, --role operator or --role admin"

ExitStatus login_command(Cli *cli);
ExitStatus user_command(Cli *cli);
ExitStatus token_command(Cli *cli);
ExitStatus audit_command(Cli *cli);
