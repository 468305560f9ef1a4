/* What a command is, and what it is handed. Commands are thin: they call the service's operations
 * and print what comes back. */
#pragma once

#include "service/service.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1, /* the operation or the awaited run failed, or the status is unhealthy */
    EXIT_USAGE = 2,  /* bad usage or bad input */
} ExitStatus;

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_COUNT, /* a whole number from 0 */
    OPTION_LIST,  /* may be repeated, and split at commas */
    OPTION_TEXTS, /* may be repeated */
} OptionType;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that reads best */
typedef struct {
    const char *name;
    OptionType type;
    const char *placeholder, *help;
    char letter;
} Option;

typedef struct Cli Cli;

#define ANY_NUMBER (-1)

typedef struct {
    /* `arguments` lists subcommands as "[list | remove NAME]". `example` has a line for each. */
    const char *name, *arguments, *summary, *example;
    ExitStatus (*run)(Cli *cli);
    int least_arguments, most_arguments;
    const Option *options; /* ends with a row without a name; or NULL */
    bool only_consults;    /* it does not create a store that is missing */
    bool needs_store;      /* it schedules, which cannot be done through a server */
} CliCommand;

struct Cli {
    const CliCommand *command;
    char **arguments;
    int argument_count;
    json_t *options; /* those given, by name */
    bool json;
    Service *service; /* see cli_service */
    Zone *zone;       /* see cli_zone */
    ExitStatus failure;
};

/* Each family of commands ends with a row without a name. */
extern const CliCommand DRIVE_COMMANDS[], FILE_COMMANDS[], JOB_COMMANDS[], DEFINE_COMMANDS[],
    RUN_COMMANDS[], CONTROL_COMMANDS[], TIME_COMMANDS[], STORE_COMMANDS[], COPY_COMMANDS[],
    ACCOUNT_COMMANDS[], SUPPLY_COMMANDS[];
extern const CliCommand NOTICE_COMMANDS[];

extern const CliCommand UPKEEP_COMMANDS[], DECLARED_COMMANDS[], REFERENCE_COMMANDS[];

typedef struct {
    const char *title;
    const CliCommand *commands;
} CliFamily;

/* Each ends with an empty row. */
extern const CliFamily FAMILIES[];
extern const Option COMMON_OPTIONS[];

#define DULY_PROMISE "Every due time runs once, or is on record with the reason why not."

/* NULL if there is none. */
const CliCommand *cli_command_named(const char *name);

/* Reads a command's options and arguments from what follows its name. Prints help if asked to. */
bool cli_parse(Cli *cli, char **words, GError **error);

/* Each prints the error, and returns the exit status that goes with it. */
ExitStatus cli_fail(Cli *cli, const GError *error);
ExitStatus cli_usage_error(Cli *cli, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Those below that return NULL or false have printed why, and have set `failure`. */

Service *cli_service(Cli *cli);

/* Takes `input`, which may be NULL. */
json_t *cli_call(Cli *cli, const char *operation, json_t *input);

/* Hands each item of a paged list to `take`, up to `limit` of them (0 for all). Takes `input`. */
bool cli_each_item(Cli *cli, const char *operation, json_t *input, int64_t limit,
                   void (*take)(Cli *cli, json_t *item, void *context), void *context);

bool cli_read_run_id(Cli *cli, const char *text, int64_t *id);

/* The store's zone, in which times are shown. */
const Zone *cli_zone(Cli *cli);

/* Whether the arguments are `verb` and this many more. */
bool cli_has_verb(const Cli *cli, const char *verb, int count);

const char *cli_text(const Cli *cli, const char *option);

/* NULL if that is empty. */
const char *cli_text_or_variable(const Cli *cli, const char *option, const char *variable);
bool cli_flag(const Cli *cli, const char *option);
int64_t cli_count(const Cli *cli, const char *option, int64_t fallback);

/* A new reference to an option's value, or NULL: for json_pack's "o*". */
json_t *cli_value(const Cli *cli, const char *option);

/* {"jobs": the arguments, "tags": --tag} */
json_t *cli_job_selection(const Cli *cli);

/* Prints the one JSON document of a command, and returns EXIT_DONE. */
ExitStatus cli_print_json(const json_t *value);

/* Prints each problem to standard error. */
void cli_print_problems(const json_t *problems);
