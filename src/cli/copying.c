/* duly backup and migrate. */
#include "base/text.h"
#include "cli/cli.h"

#include <stdio.h>

static ExitStatus copy(Cli *cli, const char *operation, const char *to, const char *advice)
{
    const Service *service = cli_service(cli);
    if (!service)
        return cli->failure;
    if (!service->home && !service->remote)
        return cli_usage_error(cli, "there is no store to copy; check --store or DULY_STORE");
    g_autoptr(json_t) result = cli_call(
        cli, operation, json_pack("{so sb}", "to", json_text(to), "force", cli_flag(cli, "force")));
    if (!result)
        return cli->failure;
    if (cli->json)
        return cli_print_json(result);
    int64_t jobs = json_member_integer(result, "jobs"), runs = json_member_integer(result, "runs");
    printf("Copied %" G_GINT64_FORMAT " job%s and %" G_GINT64_FORMAT " run%s to %s\n%s", jobs,
           text_plural(jobs), runs, text_plural(runs), json_member_text(result, "to"), advice);
    if (json_member_is_true(result, "needs_key"))
        puts("The key to its secrets is not copied. To use them there, name that file in "
             "DULY_SECRET_KEY_FILE.");
    return EXIT_DONE;
}

static ExitStatus backup(Cli *cli)
{
    return copy(cli, "store.backup", cli->arguments[0], "");
}

static ExitStatus migrate(Cli *cli)
{
    if (!cli_text(cli, "to"))
        return cli_usage_error(cli, "usage: duly migrate --to STORE");
    return copy(cli, "store.migrate", cli_text(cli, "to"),
                "Point DULY_STORE at it before you start a service or a tick.\n");
}

static const Option BACKUP_OPTIONS[] = {
    {"force", OPTION_FLAG, NULL, "Replace the file if it exists"},
    {NULL},
};

static const Option MIGRATE_OPTIONS[] = {
    {"to", OPTION_TEXT, "STORE", "A new file, or the postgresql:// URL of an empty database"},
    {NULL},
};

const CliCommand COPY_COMMANDS[] = {
    {"backup", "FILE", "Write a consistent copy of a live store, as a SQLite file",
     "duly backup /var/backups/duly.db", backup, 1, 1, BACKUP_OPTIONS, .only_consults = true},
    {"migrate", "--to STORE", "Copy jobs, history, logs and settings to a new store",
     "duly migrate --to postgresql://duly@db/duly", migrate, 0, 0, MIGRATE_OPTIONS,
     .only_consults = true},
    {NULL},
};
