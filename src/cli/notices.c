/* duly notify. */
#include "base/text.h"
#include "cli/present.h"

#include <stdio.h>

#define SHOWN_JOBS 10

static ExitStatus test(Cli *cli)
{
    g_autoptr(json_t) results =
        cli_call(cli, "notify.test",
                 json_pack("{so so* so* so*}", "job", json_text(cli->arguments[1]), "email",
                           cli_value(cli, "email"), "webhook", cli_value(cli, "webhook"), "slack",
                           cli_value(cli, "slack")));
    if (!results)
        return cli->failure;
    if (cli->json)
        cli_print_json(results);
    ExitStatus status = EXIT_DONE;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *to = json_member_text(result, "to"), *error = json_member_text(result, "error");
        if (error)
            status = EXIT_FAILED;
        if (!cli->json && error)
            terminal_print(RED, "Not sent to %s: %s\n", to, error);
        else if (!cli->json)
            terminal_print(PLAIN, "Sent to %s\n", to);
    }
    return status;
}

static void print_recipients(const json_t *recipients)
{
    g_autoptr(Table) table =
        table_new((const char *[]){"TO", "WAITING", "HELD BACK", "NEXT TRY", "ERROR", NULL});
    for (size_t i = 0; i < json_array_size(recipients); i++) {
        const json_t *recipient = json_array_get(recipients, i);
        table_add(table, PLAIN, json_member_text(recipient, "to"));
        table_addf(table, PLAIN, "%" G_GINT64_FORMAT, json_member_integer(recipient, "waiting"));
        table_addf(table, PLAIN, "%" G_GINT64_FORMAT, json_member_integer(recipient, "held"));
        table_add(table, PLAIN, present_distance(json_member_time(recipient, "next_try_at")).text);
        table_add(table, RED, json_member_text(recipient, "error"));
    }
    if (table_row_count(table) > 0)
        table_print(table);
}

static ExitStatus show(Cli *cli)
{
    g_autoptr(json_t) view = cli_call(cli, "notify.show", NULL);
    if (!view)
        return cli->failure;
    if (cli->json)
        return cli_print_json(view);
    const char *mail = json_member_text(view, "mail");
    present_fact("Mail", "%s", mail ? mail : "none: set mail.url, or install a sendmail");
    const json_t *unheard = json_object_get(view, "unheard_jobs");
    size_t count = json_member_integer(view, "unheard_count");
    for (size_t i = 0; i < MIN(count, SHOWN_JOBS); i++)
        present_fact(i ? "" : "Unheard", "%s", json_string_value(json_array_get(unheard, i)));
    if (count > SHOWN_JOBS)
        present_fact("", "and %zu more", count - SHOWN_JOBS);
    present_fact("Outbox", "%" G_GINT64_FORMAT " waiting, %" G_GINT64_FORMAT " held back",
                 json_member_integer(view, "waiting"), json_member_integer(view, "held"));
    print_recipients(json_object_get(view, "recipients"));
    return EXIT_DONE;
}

static ExitStatus discard(Cli *cli)
{
    g_autoptr(json_t) result = cli_call(cli, "notify.discard", NULL);
    if (!result)
        return cli->failure;
    if (cli->json)
        return cli_print_json(result);
    int64_t count = json_member_integer(result, "discarded");
    printf("Discarded %" G_GINT64_FORMAT " notice%s\n", count, text_plural(count));
    return EXIT_DONE;
}

static ExitStatus notify(Cli *cli)
{
    if (cli->argument_count > 0 && g_str_equal(cli->arguments[0], "test"))
        return test(cli);
    bool discards = cli->argument_count == 1 && g_str_equal(cli->arguments[0], "discard");
    if ((cli->argument_count > 0 && !discards) || cli_text(cli, "email") ||
        cli_text(cli, "webhook") || cli_text(cli, "slack"))
        return cli_usage_error(cli, "usage: duly notify %s", cli->command->arguments);
    return discards ? discard(cli) : show(cli);
}

static const Option NOTIFY_OPTIONS[] = {
    {"email", OPTION_TEXT, "ADDRESS", "Send the test to this address"},
    {"webhook", OPTION_TEXT, "URL", "Post it to this URL as JSON"},
    {"slack", OPTION_TEXT, "URL", "Post it to this URL in Slack's shape"},
    {NULL},
};

const CliCommand NOTICE_COMMANDS[] = {
    {"notify", "[test [JOB] | discard]",
     "Show the outbox and whose failure nobody hears of, or send a test",
     "duly notify\n"
     "duly notify test --email ops@example.org\n"
     "duly notify discard",
     notify, 0, 2, NOTIFY_OPTIONS},
    {NULL},
};
