#include "cli/verbs.h"

#include <stdio.h>

ExitStatus cli_run_verb(Cli *cli, const Verb *verbs)
{
    int count = cli->argument_count - 1;
    if (count < 0)
        return verbs->run(cli);
    for (const Verb *verb = verbs; verb->name; verb++)
        if (g_str_equal(verb->name, cli->arguments[0]) && count >= verb->least_arguments &&
            count <= verb->most_arguments)
            return verb->run(cli);
    return cli_usage_error(cli, "usage: duly %s %s", cli->command->name, cli->command->arguments);
}

ExitStatus cli_print_list(Cli *cli, const char *operation, json_t *input, const Listing *listing)
{
    g_autoptr(json_t) items = cli_call(cli, operation, input);
    if (!items)
        return cli->failure;
    if (cli->json)
        return cli_print_json(items);
    g_autoptr(Table) table = table_new(listing->headings);
    for (size_t i = 0; i < json_array_size(items); i++)
        listing->add_row(cli, table, json_array_get(items, i));
    if (table_row_count(table) > 0)
        table_print(table);
    else
        puts(listing->when_empty);
    return EXIT_DONE;
}

ExitStatus cli_act(Cli *cli, const char *operation, json_t *input, const char *format, ...)
{
    g_autoptr(json_t) result = cli_call(cli, operation, input);
    if (!result)
        return cli->failure;
    if (cli->json)
        return cli_print_json(result);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_print(PLAIN, "%s\n", sentence);
    return EXIT_DONE;
}
