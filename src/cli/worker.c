#include "cli/worker.h"

#include "base/text.h"

#include <signal.h>
#include <unistd.h>

static const int SIGNALS[] = {SIGTERM, SIGINT, SIGHUP};

/* The first request lets runs finish, the second cancels them and the third does not wait. */
static void on_stop_request(Worker *worker, int signal_number)
{
    size_t running = engine_call_count(node_engine(worker->node));
    if (++worker->stop_requests > 2)
        _exit(128 + signal_number);
    node_drain(worker->node);
    if (worker->ticker)
        ticker_stop(worker->ticker, worker->stop_requests == 2);
    if (worker->server)
        server_stop_listening(worker->server);
    if (worker->stop_requests == 2)
        engine_abort(node_engine(worker->node), MESSAGE_CANCELLED_BY_SIGNAL);
    if (worker->stop_requests == 1 && running > 0)
        journal_warn(worker->journal, "Stopping: waiting for %zu run%s. Signal again to cancel.",
                     running, text_plural((int64_t)running));
}

static void on_signal(evutil_socket_t signal_number, short what G_GNUC_UNUSED, void *context)
{
    Worker *worker = context;
    if (signal_number != SIGHUP) {
        on_stop_request(worker, signal_number);
        return;
    }
    engine_reload(node_engine(worker->node));
    if (worker->watch)
        watch_reload(worker->watch);
}

static void on_run(void *context, const Run *run)
{
    Worker *worker = context;
    worker->started += run->state == RUN_RUNNING;
    worker->ended += run_state_is_final(run->state) && run->started_at;
    worker->failed += run_state_is_failure(run->state);
    if (worker->logs_runs)
        journal_run(worker->journal, run);
}

static void on_run_of_tick(void *worker, const Run *run)
{
    journal_run(((Worker *)worker)->journal, run);
}

static void on_trouble(void *context, const GError *error)
{
    Worker *worker = context;
    if (error)
        journal_warn(worker->journal, "The store cannot be used, so nothing starts: %s",
                     error->message);
    else
        journal_warn(worker->journal, "The store works again");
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

Worker *worker_new(Cli *cli, NodeOptions *options)
{
    if (cli_count(cli, "slots", 1) == 0) {
        cli_usage_error(cli, "--slots must be at least 1");
        return NULL;
    }
    if (!cli_service(cli))
        return NULL;
    g_autoptr(Worker) worker = g_new0(Worker, 1);
    worker->journal = journal_new(cli->json, cli_flag(cli, "quiet"));
    worker->logs_runs = options->role != ROLE_WAIT;
    if (options->role == ROLE_SERVICE)
        worker->supervision = supervision_from_environment();
    worker->tags = names_of(cli, "tag", "DULY_NODE_TAGS");
    worker->groups = names_of(cli, "group", NULL);
    worker->allowed = names_of(cli, "allow-run-as", "DULY_ALLOW_RUN_AS");
    worker->denied = names_of(cli, "deny-run-as", "DULY_DENY_RUN_AS");
    options->name = cli_text(cli, "node");
    options->slots = cli_count(cli, "slots", NODE_DEFAULT_SLOTS);
    options->tags = (const char *const *)worker->tags;
    options->groups = (const char *const *)worker->groups;
    options->allow_run_as = (const char *const *)worker->allowed;
    options->deny_run_as = (const char *const *)worker->denied;
    options->observe = on_run;
    options->trouble = on_trouble;
    options->context = worker;

    g_autoptr(GError) error = NULL;
    worker->node = node_new(cli->service, options, &error);
    if (!worker->node) {
        cli_fail(cli, error);
        return NULL;
    }
    options->observe = on_run_of_tick;
    if (options->role == ROLE_SERVICE)
        worker->ticker = ticker_new(cli->service->location, options);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++) {
        worker->signals[i] = evsignal_new(node_loop(worker->node), SIGNALS[i], on_signal, worker);
        evsignal_add(worker->signals[i], NULL);
    }
    /* Someone who interrupts the one run that they are waiting for means to stop it. */
    worker->stop_requests = options->role == ROLE_WAIT;
    return g_steal_pointer(&worker);
}

void worker_free(Worker *worker)
{
    g_clear_pointer(&worker->server, server_free);
    g_clear_pointer(&worker->ticker, ticker_free);
    g_clear_pointer(&worker->watch, watch_free);
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
        g_clear_pointer(&worker->signals[i], event_free);
    g_clear_pointer(&worker->node, node_free);
    journal_free(worker->journal);
    g_strfreev(worker->tags);
    g_strfreev(worker->groups);
    g_strfreev(worker->allowed);
    g_strfreev(worker->denied);
    g_free(worker);
}

bool worker_work(Cli *cli, Worker *worker, int64_t longest_us)
{
    g_autoptr(GError) error = NULL;
    if (node_work(worker->node, longest_us, &error))
        return true;
    cli_fail(cli, error);
    return false;
}

ExitStatus worker_finish(Cli *cli, Worker *worker)
{
    Supervision *supervision = &worker->supervision;
    while (!node_is_done(worker->node)) {
        if (!worker_work(cli, worker, supervision->socket ? supervision->period_us : DULY_FOREVER))
            return cli->failure;
        supervision_tell(supervision, node_has_joined(worker->node), worker->stop_requests > 0);
    }
    while (worker->ticker && ticker_is_busy(worker->ticker)) {
        if (!worker_work(cli, worker, TICKER_ATTENTION_US))
            return cli->failure;
        supervision_tell(supervision, true, true);
    }
    return EXIT_DONE;
}
