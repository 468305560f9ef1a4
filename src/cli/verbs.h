/* Commands that have verbs, and the plain ways to show what an operation gives. */
#pragma once

#include "cli/present.h"

typedef struct {
    const char *name;
    ExitStatus (*run)(Cli *cli);
    int least_arguments, most_arguments; /* after the verb */
} Verb;

/* `verbs` ends with a row without a name. With no argument, the first is meant. */
ExitStatus cli_run_verb(Cli *cli, const Verb *verbs);

typedef struct {
    const char *headings[8];
    void (*add_row)(Cli *cli, Table *table, const json_t *item);
    const char *when_empty;
} Listing;

/* Each calls an operation, taking `input`, and prints the result as JSON or as told. */
ExitStatus cli_print_list(Cli *cli, const char *operation, json_t *input, const Listing *listing);
ExitStatus cli_act(Cli *cli, const char *operation, json_t *input, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
