#include "cli/tick.h"

#include "base/duration.h"
#include "cli/detach.h"
#include "cli/foreground.h"
#include "cli/init.h"
#include "service/triggers.h"

#include <unistd.h>

/* Flags override the store's settings. */
static bool read_tick_limits(Cli *cli, NodeOptions *options)
{
    g_autoptr(json_t) stored = cli_call(cli, "config.list", NULL);
    if (!stored)
        return false;
    g_autoptr(GError) error = NULL;
    Settings settings = settings_defaults();
    for (const Setting *setting = SETTINGS; setting->key; setting++)
        settings_set(&settings, setting, json_member_text(stored, setting->key), NULL);
    const char *budget = cli_text(cli, "budget");
    if (budget && !duration_parse(budget, &settings.tick_budget_us, &error)) {
        cli_usage_error(cli, "--budget: %s", error->message);
        return false;
    }
    options->budget_us = MAX(settings.tick_budget_us, 1);
    options->max_runs = cli_count(cli, "max-jobs", settings.tick_max_jobs);
    options->max_chunks = cli_count(cli, "chunks", settings.tick_chunks);
    return true;
}

static ExitStatus summarise(const Cli *cli, const Foreground *foreground)
{
    g_autoptr(json_t) summary =
        json_pack("{sI sI sI}", "started", (json_int_t)foreground->started, "ended",
                  (json_int_t)foreground->ended, "failed", (json_int_t)foreground->failed);
    return cli->json ? cli_print_json(summary) : EXIT_DONE;
}

ExitStatus tick_work(Cli *cli, bool is_page_request)
{
    g_autoptr(GError) error = NULL;
    NodeOptions options = {ROLE_TICK, .is_page_request = is_page_request};
    int permit = -1;
    if (!read_tick_limits(cli, &options))
        return cli->failure;
    if (is_page_request && !triggers_claim_tick(cli->service, &permit, &error))
        return cli_fail(cli, error);
    if (is_page_request && permit < 0)
        return summarise(cli, &(Foreground){0});
    g_autoptr(Foreground) foreground = foreground_new(cli, &options);
    bool is_well = foreground;
    while (is_well && !node_has_joined(foreground->node) && !node_is_done(foreground->node))
        is_well = foreground_work(cli, foreground, DULY_FOREVER);
    if (permit >= 0)
        close(permit);
    return is_well && foreground_finish(cli, foreground) == EXIT_DONE ? summarise(cli, foreground)
                                                                      : cli->failure;
}

ExitStatus tick_command(Cli *cli)
{
    init_take_over_if_first_process();
    g_autoptr(GError) error = NULL;
    bool is_page_request = cli_flag(cli, "page"), is_wanted = true;
    if (cli->json && cli_flag(cli, "detach"))
        return cli_usage_error(cli, "--detach leaves before there is anything for --json to tell");
    /* Bad limits are refused while somebody is listening. */
    if (cli_flag(cli, "detach") && !read_tick_limits(cli, &(NodeOptions){0}))
        return cli->failure;
    if (is_page_request && !cli_service(cli))
        return cli->failure;
    if (is_page_request && !triggers_want_tick(cli->service, &is_wanted, &error))
        return cli_fail(cli, error);
    if (!is_wanted)
        return summarise(cli, &(Foreground){0});
    Detached side = cli_flag(cli, "detach") ? detach(cli) : DETACH_CHILD;
    return side == DETACH_CHILD ? tick_work(cli, is_page_request) : cli->failure;
}
