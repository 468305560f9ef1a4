/* duly connection, format, group and calendar. Job files and the console make them. */
#include "cli/present.h"

#include <stdio.h>

static ExitStatus list(Cli *cli, const char *kind)
{
    g_autoptr(json_t) entries = cli_call(cli, "declarations.list", json_pack("{ss}", "kind", kind));
    if (!entries)
        return cli->failure;
    if (cli->json)
        return cli_print_json(entries);
    g_autoptr(Table) table = table_new((const char *[]){"NAME", "IS", NULL});
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *url = json_member_text(entry, "masked_url");
        g_autofree char *value = json_to_text(json_object_get(entry, "value"));
        table_add(table, PLAIN, json_member_text(entry, "name"));
        table_add(table, PLAIN, url ? url : value);
    }
    if (table_row_count(table) > 0)
        table_print(table);
    else
        printf("There are no %s. A job file declares them under `%s:`.\n", kind, kind);
    return EXIT_DONE;
}

static ExitStatus remove_entry(Cli *cli, const char *kind, const char *name)
{
    g_autoptr(json_t) removed = cli_call(
        cli, "declarations.remove", json_pack("{ss so}", "kind", kind, "name", json_text(name)));
    if (!removed)
        return cli->failure;
    if (cli->json)
        return cli_print_json(removed);
    printf("Removed the %s %s\n", cli->command->name, name);
    return EXIT_DONE;
}

static ExitStatus test(Cli *cli, const char *name)
{
    g_autoptr(json_t) result =
        cli_call(cli, "connections.test", json_pack("{so}", "name", json_text(name)));
    if (!result)
        return cli->failure;
    bool connected = json_member_is_true(result, "connected");
    if (cli->json)
        cli_print_json(result);
    else
        terminal_print(connected ? PLAIN : RED, "%s %s\n",
                       connected ? "Connected to" : "Cannot connect:",
                       json_member_text(result, connected ? "server" : "error"));
    return connected ? EXIT_DONE : EXIT_FAILED;
}

static ExitStatus declared(Cli *cli)
{
    g_autofree char *kind = g_strconcat(cli->command->name, "s", NULL);
    if (cli->argument_count == 0 || cli_has_verb(cli, "list", 0))
        return list(cli, kind);
    if (cli_has_verb(cli, "remove", 1))
        return remove_entry(cli, kind, cli->arguments[1]);
    if (cli_has_verb(cli, "test", 1) && g_str_equal(kind, "connections"))
        return test(cli, cli->arguments[1]);
    return cli_usage_error(cli, "usage: duly %s %s", cli->command->name, cli->command->arguments);
}

const CliCommand DECLARED_COMMANDS[] = {
    {"connection", "[list | test NAME | remove NAME]", "List, test or remove connections",
     "duly connection list\n"
     "duly connection test shop\n"
     "duly connection remove shop",
     declared, 0, 2},
    {"format", "[list | remove NAME]", "List or remove formats of exports",
     "duly format list\n"
     "duly format remove product-feed",
     declared, 0, 2},
    {"group", "[list | remove NAME]", "List or remove groups",
     "duly group list\n"
     "duly group remove reports",
     declared, 0, 2},
    {"calendar", "[list | remove NAME]", "List or remove calendars",
     "duly calendar list\n"
     "duly calendar remove holidays",
     declared, 0, 2},
    {NULL},
};
