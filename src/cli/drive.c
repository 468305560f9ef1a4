/* The commands that drive the scheduler, and duly serve. */
#include "cli/foreground.h"
#include "cli/init.h"
#include "cli/present.h"
#include "cli/tick.h"

#include <unistd.h>

#define REQUEST_PATIENCE_US (5 * DULY_SECOND)

static void log_apply(void *journal, const char *path, const json_t *result, const GError *error)
{
    if (error) {
        journal_warn(journal, "%s cannot be applied yet: %s", path, error->message);
        return;
    }
    const json_t *problems = json_object_get(result, "problems");
    for (size_t i = 0; i < json_array_size(problems); i++)
        journal_warn(journal, "%s", json_member_text(json_array_get(problems, i), "text"));
    g_autofree char *summary = files_summarise(result);
    bool is_empty = json_array_size(json_object_get(result, "changes")) == 0 &&
                    json_member_integer(result, "unchanged") == 0;
    if (!json_member_is_true(result, "applied"))
        journal_warn(journal, "%s was not applied; the jobs stay as they were", path);
    else if (is_empty)
        journal_say(journal, "%s defines nothing; the jobs stay as they were", path);
    else
        journal_say(journal, "Applied %s: %s", path, summary);
}

static bool apply_at_start(Cli *cli, Foreground *foreground, const ApplyOptions *options)
{
    const char *const *paths = (const char *const *)cli->arguments;
    foreground->watch =
        watch_new(foreground->node, cli->service, paths, options, log_apply, foreground->journal);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) result = files_apply(cli->service, paths, options, &error);
    if (!result) {
        cli_fail(cli, error);
        return false;
    }
    if (!json_member_is_true(result, "applied") && !cli_flag(cli, "start-anyway")) {
        cli_print_problems(json_object_get(result, "problems"));
        cli_usage_error(cli, "nothing was applied, and the service has not started");
        return false;
    }
    g_autofree char *names = g_strjoinv(", ", cli->arguments);
    log_apply(foreground->journal, names, result, NULL);
    return true;
}

static void log_server(void *journal, bool is_trouble, const char *text)
{
    (is_trouble ? journal_warn : journal_say)(journal, "%s", text);
}

static bool start_server(Cli *cli, Foreground *foreground)
{
    ServerOptions options = {cli_text_or_variable(cli, "listen", "DULY_LISTEN"),
                             cli_text_or_variable(cli, "tls-cert", "DULY_TLS_CERT"),
                             cli_text_or_variable(cli, "tls-key", "DULY_TLS_KEY"),
                             log_server,
                             foreground->journal,
                             foreground->ticker};
    if (g_strcmp0(options.address, "off") == 0)
        return true;
    cli->service->allow_run_as = (const char *const *)foreground->allowed;
    cli->service->deny_run_as = (const char *const *)foreground->denied;
    g_autoptr(GError) error = NULL;
    if (!options.certificate_path != !options.key_path)
        error_set(&error, DULY_ERROR_INVALID, "TLS needs both --tls-cert and --tls-key");
    else
        foreground->server = server_start(cli->service, foreground->node, &options, &error);
    if (!foreground->server)
        cli_fail(cli, error);
    return foreground->server;
}

static void offer_login(Cli *cli, Foreground *foreground)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) input = json_object();
    g_autoptr(json_t) link = service_call(cli->service, "links.create", input, &error);
    if (link)
        journal_say(foreground->journal, "Open the console: %s", json_member_text(link, "url"));
    else
        journal_say(foreground->journal, "No link to the console: %s", error->message);
}

/* A thread cannot be ended, so what it may still use is left to the exit. */
static G_NORETURN void abandon_requests(Foreground *foreground, ExitStatus status)
{
    journal_warn(foreground->journal,
                 "Stopped, breaking off an API request that was still under way");
    foreground->server = NULL;
    foreground->ticker = NULL;
    foreground_free(foreground);
    _exit(status);
}

static ExitStatus serve(Cli *cli)
{
    init_take_over_if_first_process();
    ApplyOptions apply = {.system = cli_flag(cli, "system"), .prune = true, .spare_empty = true};
    g_autoptr(Foreground) foreground = foreground_new(cli, &(NodeOptions){ROLE_SERVICE});
    if (!foreground || (cli->argument_count > 0 && !apply_at_start(cli, foreground, &apply)))
        return cli->failure;
    if (!start_server(cli, foreground))
        return cli->failure;
    if (foreground->server && cli_flag(cli, "login"))
        offer_login(cli, foreground);
    journal_say(foreground->journal, "Serving %s as node %s", cli->service->label,
                node_name(foreground->node));
    ExitStatus status = foreground_finish(cli, foreground);
    if (foreground->server && !server_stop(foreground->server, REQUEST_PATIENCE_US))
        abandon_requests(foreground, status);
    journal_say(foreground->journal, "Stopped");
    return status;
}

/* clang-format off */
#define SCHEDULER_OPTIONS \
    {"tag", OPTION_LIST, "TAG", "A tag of this node, for jobs' hosts (default: $DULY_NODE_TAGS)"}, \
    {"slots", OPTION_COUNT, "N", "Runs at a time, in each group that names no number (default: 256)"}, \
    {"group", OPTION_LIST, "GROUP", "Run only the jobs of this group"}, \
    {"quiet", OPTION_FLAG, NULL, "Log only failures and trouble", 'q'}, \
    NODE_OPTIONS
/* clang-format on */

static const Option SERVE_OPTIONS[] = {
    {"system", OPTION_FLAG, NULL, "The crontabs have a user column"},
    {"start-anyway", OPTION_FLAG, NULL, "If a file has errors, start with the jobs as they were"},
    {"listen", OPTION_TEXT, "ADDR:PORT|off",
     "Where the API is (default: $DULY_LISTEN or " DEFAULT_LISTEN_ADDRESS ")"},
    {"login", OPTION_FLAG, NULL, "Log a one-time link to the console, as duly login prints"},
    {"tls-cert", OPTION_TEXT, "FILE", "Speak HTTPS with this chain (default: $DULY_TLS_CERT)"},
    {"tls-key", OPTION_TEXT, "FILE", "Its private key (default: $DULY_TLS_KEY)"},
    SCHEDULER_OPTIONS,
    {NULL},
};

static const Option TICK_OPTIONS[] = {
    {"budget", OPTION_TEXT, "DURATION",
     "Start nothing more after this long (default: tick.budget)"},
    {"max-jobs", OPTION_COUNT, "N", "Work on at most this many runs (default: tick.max_jobs)"},
    {"chunks", OPTION_COUNT, "N", "Give each run at most this many chunks (default: tick.chunks)"},
    {"page", OPTION_FLAG, NULL, "Act as a page trigger: sampled, rate-limited, one tick at a time"},
    {"detach", OPTION_FLAG, NULL, "Return at once, and go on in the background"},
    SCHEDULER_OPTIONS,
    {NULL},
};

static const Option CGI_OPTIONS[] = {SCHEDULER_OPTIONS, {NULL}};

const CliCommand DRIVE_COMMANDS[] = {
    {"serve", "[FILE...]", "Run jobs as they fall due, and follow changes to the files",
     "duly serve jobs.yaml my.crontab", serve, 0, ANY_NUMBER, SERVE_OPTIONS, .needs_store = true},
    {"tick", "", "Run what is due now, then exit", "duly tick --budget 50s --quiet", tick_command,
     0, 0, TICK_OPTIONS, .needs_store = true},
    {"cgi", "", "Answer a page trigger for a web server, then run what is due",
     "duly cgi --store /var/lib/shop/duly.db", cgi_command, 0, 0, CGI_OPTIONS,
     .only_consults = true, .needs_store = true},
    {NULL},
};
