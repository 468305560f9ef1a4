/* What the commands on accounts, tokens and the audit log share. */
#pragma once

#include "cli/present.h"

#define MESSAGE_ROLE_IS_MISSING "give --role viewer, --role operator or --role admin"

typedef struct {
    const char *name;
    ExitStatus (*run)(Cli *cli);
    int least_arguments, most_arguments; /* after the verb */
} Verb;

/* `verbs` ends with a row without a name. With no argument, the first is meant. */
ExitStatus accounts_run_verb(Cli *cli, const Verb *verbs);

typedef struct {
    const char *headings[8];
    void (*add_row)(Cli *cli, Table *table, const json_t *item);
    const char *when_empty;
} Listing;

/* Each calls an operation, taking `input`, and prints the result as JSON or as told. */
ExitStatus accounts_print_list(Cli *cli, const char *operation, json_t *input,
                               const Listing *listing);
ExitStatus accounts_act(Cli *cli, const char *operation, json_t *input, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

ExitStatus login_command(Cli *cli);
ExitStatus user_command(Cli *cli);
ExitStatus token_command(Cli *cli);
ExitStatus audit_command(Cli *cli);
