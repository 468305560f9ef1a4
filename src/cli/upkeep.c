/* duly doctor and ping. */
#include "cli/cli.h"
#include "cli/queue.h"
#include "cli/terminal.h"

#include <stdio.h>

static ExitStatus doctor(Cli *cli)
{
    g_autoptr(json_t) result = cli_call(cli, "doctor.examine", NULL);
    if (!result)
        return cli->failure;
    const json_t *findings = json_object_get(result, "findings");
    for (size_t i = 0; !cli->json && i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *level = json_member_text(finding, "level");
        terminal_print(g_str_equal(level, "ok")        ? GREEN
                       : g_str_equal(level, "warning") ? YELLOW
                                                       : RED,
                       "%-9s", level);
        terminal_print(BOLD, "%-14s", json_member_text(finding, "check"));
        terminal_print(PLAIN, "%s\n", json_member_text(finding, "message"));
    }
    if (cli->json)
        cli_print_json(result);
    return json_member_is_true(result, "healthy") ? EXIT_DONE : EXIT_FAILED;
}

static ExitStatus ping(Cli *cli)
{
    g_autoptr(json_t) address = cli_call(
        cli, "pings.address",
        json_pack("{so sb}", "job", json_text(cli->arguments[0]), "renew", cli_flag(cli, "renew")));
    if (!address)
        return cli->failure;
    if (cli->json)
        return cli_print_json(address);
    puts(json_member_text(address, "url"));
    return EXIT_DONE;
}

static const Option PING_OPTIONS[] = {
    {"renew", OPTION_FLAG, NULL, "Make a new address; the old one stops working"},
    {NULL},
};

const CliCommand UPKEEP_COMMANDS[] = {
    {"doctor", "", "Look for what is wrong with this installation, or soon will be", "duly doctor",
     doctor, 0, 0},
    {"queue", "", "Show what runs, what waits, and who holds each lock", "duly queue",
     queue_command, 0, 0},
    {"ping", "JOB", "Print the secret address at which a ping job reports in",
     "duly ping offsite-backup", ping, 1, 1, PING_OPTIONS},
    {NULL},
};
