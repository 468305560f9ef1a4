#include "cli/foreground.h"

#include "base/text.h"

#include <signal.h>
#include <unistd.h>

static const int SIGNALS[] = {SIGTERM, SIGINT, SIGHUP};

/* The first request lets runs finish, the second cancels them and the third does not wait. */
static void on_stop_request(Foreground *foreground, int signal_number)
{
    size_t running = engine_call_count(node_engine(foreground->node));
    if (++foreground->stop_requests > 2)
        _exit(128 + signal_number);
    node_drain(foreground->node);
    if (foreground->ticker)
        ticker_stop(foreground->ticker, foreground->stop_requests == 2);
    if (foreground->server)
        server_stop_listening(foreground->server);
    if (foreground->stop_requests == 2)
        engine_abort(node_engine(foreground->node), MESSAGE_CANCELLED_BY_SIGNAL);
    if (foreground->stop_requests == 1 && running > 0)
        journal_warn(foreground->journal,
                     "Stopping: waiting for %zu run%s. Signal again to cancel.", running,
                     text_plural((int64_t)running));
}

static void on_signal(evutil_socket_t signal_number, short what G_GNUC_UNUSED, void *context)
{
    Foreground *foreground = context;
    if (signal_number != SIGHUP) {
        on_stop_request(foreground, signal_number);
        return;
    }
    engine_reload(node_engine(foreground->node));
    if (foreground->watch)
        watch_reload(foreground->watch);
}

static void on_run(void *context, const Run *run)
{
    Foreground *foreground = context;
    foreground->started += run->state == RUN_RUNNING;
    foreground->ended += run_state_is_final(run->state) && run->started_at;
    foreground->failed += run_state_is_failure(run->state);
    if (foreground->logs_runs)
        journal_run(foreground->journal, run);
}

static void on_run_of_tick(void *foreground, const Run *run)
{
    journal_run(((Foreground *)foreground)->journal, run);
}

static void on_unusable(void *foreground, const GPtrArray *records)
{
    journal_unusable(((Foreground *)foreground)->journal, records);
}

static void on_trouble(void *context, const GError *error)
{
    Foreground *foreground = context;
    if (error)
        journal_warn(foreground->journal, "The store cannot be used, so nothing starts: %s",
                     error->message);
    else
        journal_warn(foreground->journal, "The store works again");
}

/* From the option or else from the environment variable; NULL if neither is given. */
static char **names_of(const Cli *cli, const char *option, const char *variable)
{
    const json_t *list = json_object_get(cli->options, option);
    const char *text = variable ? g_getenv(variable) : NULL;
    if (!list && !text)
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(list); i++)
        g_strv_builder_add(names, json_string_value(json_array_get(list, i)));
    g_auto(GStrv) words = g_strsplit_set(list ? "" : text, ", ", -1);
    for (char **word = words; *word; word++)
        if (**word)
            g_strv_builder_add(names, *word);
    return g_strv_builder_end(names);
}

Foreground *foreground_new(Cli *cli, NodeOptions *options)
{
    if (cli_count(cli, "slots", 1) == 0) {
        cli_usage_error(cli, "--slots must be at least 1");
        return NULL;
    }
    if (!cli_service(cli))
        return NULL;
    g_autoptr(Foreground) foreground = g_new0(Foreground, 1);
    foreground->journal = journal_new(cli->json, cli_flag(cli, "quiet"));
    foreground->logs_runs = options->role != ROLE_WAIT;
    if (options->role == ROLE_SERVICE)
        foreground->supervision = supervision_from_environment();
    foreground->tags = names_of(cli, "tag", "DULY_NODE_TAGS");
    foreground->groups = names_of(cli, "group", NULL);
    foreground->allowed = names_of(cli, "allow-run-as", "DULY_ALLOW_RUN_AS");
    foreground->denied = names_of(cli, "deny-run-as", "DULY_DENY_RUN_AS");
    options->name = cli_text(cli, "node");
    options->slots = cli_count(cli, "slots", NODE_DEFAULT_SLOTS);
    options->tags = (const char *const *)foreground->tags;
    options->groups = (const char *const *)foreground->groups;
    options->allow_run_as = (const char *const *)foreground->allowed;
    options->deny_run_as = (const char *const *)foreground->denied;
    options->observe = on_run;
    options->observe_unusable = options->role == ROLE_SERVICE ? on_unusable : NULL;
    options->trouble = on_trouble;
    options->context = foreground;

    g_autoptr(GError) error = NULL;
    foreground->node = node_new(cli->service, options, &error);
    if (!foreground->node) {
        cli_fail(cli, error);
        return NULL;
    }
    options->observe = on_run_of_tick;
    options->observe_unusable = NULL;
    if (options->role == ROLE_SERVICE)
        foreground->ticker = ticker_new(cli->service->location, options);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++) {
        foreground->signals[i] =
            evsignal_new(node_loop(foreground->node), SIGNALS[i], on_signal, foreground);
        evsignal_add(foreground->signals[i], NULL);
    }
    /* Someone who interrupts the one run that they are waiting for means to stop it. */
    foreground->stop_requests = options->role == ROLE_WAIT;
    return g_steal_pointer(&foreground);
}

void foreground_free(Foreground *foreground)
{
    g_clear_pointer(&foreground->server, server_free);
    g_clear_pointer(&foreground->ticker, ticker_free);
    g_clear_pointer(&foreground->watch, watch_free);
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
        g_clear_pointer(&foreground->signals[i], event_free);
    g_clear_pointer(&foreground->node, node_free);
    journal_free(foreground->journal);
    g_strfreev(foreground->tags);
    g_strfreev(foreground->groups);
    g_strfreev(foreground->allowed);
    g_strfreev(foreground->denied);
    g_free(foreground);
}

bool foreground_work(Cli *cli, Foreground *foreground, int64_t longest_us)
{
    g_autoptr(GError) error = NULL;
    if (node_work(foreground->node, longest_us, &error))
        return true;
    cli_fail(cli, error);
    return false;
}

ExitStatus foreground_finish(Cli *cli, Foreground *foreground)
{
    Supervision *supervision = &foreground->supervision;
    while (!node_is_done(foreground->node)) {
        if (!foreground_work(cli, foreground,
                             supervision->socket ? supervision->period_us : DULY_FOREVER))
            return cli->failure;
        supervision_tell(supervision, node_has_joined(foreground->node),
                         foreground->stop_requests > 0);
    }
    while (foreground->ticker && ticker_is_busy(foreground->ticker)) {
        if (!foreground_work(cli, foreground, TICKER_ATTENTION_US))
            return cli->failure;
        supervision_tell(supervision, true, true);
    }
    return EXIT_DONE;
}
