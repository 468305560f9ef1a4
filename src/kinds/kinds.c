#include "kinds/kinds.h"

#include "kinds/commands.h"
#include "kinds/database/precondition.h"
#include "kinds/http/requests.h"
#include "kinds/secrets.h"
#include "kinds/tasks.h"
#include "model/app_values.h"

static const Kind *const KINDS[] = {&HOUSEKEEPING_KIND, &COMMAND_KIND, &SQL_KIND,
                                    &BACKUP_KIND,       &HTTP_KIND,    &EXPORT_KIND,
                                    &IMPORT_KIND,       &MAIL_KIND,    &HANDLER_KIND};

static const Kind *find_kind(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (g_str_equal(KINDS[i]->name, name))
            return KINDS[i];
    return NULL;
}

static bool can_run(Executor *executor G_GNUC_UNUSED, const Lane *lane)
{
    return find_kind(lane->kind);
}

static void on_precondition(const void *host, Call *call, const Outcome *outcome,
                            const char *last_line)
{
    const Job *job = call->job;
    if (outcome->state == RUN_SUCCEEDED && !call->stopping) {
        find_kind(job->kind)->start(host, call);
        return;
    }
    Outcome refusal = *outcome;
    g_autofree char *message = NULL;
    if (outcome->state == RUN_SUCCEEDED) {
        refusal.state = RUN_CANCELLED;
    } else if (outcome->exit_code > 0) {
        message = job->precondition.message
                      ? g_strdup(job->precondition.message)
                      : g_strdup_printf("The precondition does not hold: %s",
                                        *last_line ? last_line : outcome->message);
        refusal.message = message;
        refusal.state = job->precondition.skips ? RUN_SKIPPED : RUN_FAILED;
    }
    refusal.exit_code = -1;
    call_end(call, &refusal);
}

static void on_query(const void *host, Call *call, const Outcome *outcome)
{
    Outcome judged = *outcome;
    const char *finding = outcome->state == RUN_FAILED ? precondition_finding(outcome) : NULL;
    judged.exit_code = finding ? 1 : -1;
    on_precondition(host, call, &judged, finding ? finding : "");
}

static bool fill_app_values(const KindHost *host, Call *call, GError **error)
{
    if (!call->job->needs_filling)
        return true;
    g_autoptr(json_t) values =
        host->application ? host->application->values(host->application) : NULL;
    JobContext context = catalog_job_context(host->catalog);
    Job *filled = app_values_fill(call->job, values, &context, error);
    if (!filled) {
        g_prefix_error(error, "Cannot use the application's values: ");
        return false;
    }
    job_unref(call->job);
    call->job = filled;
    return true;
}

static void start(Executor *executor, Call *call)
{
    const KindHost *host = &((Kinds *)executor)->host;
    g_autoptr(GError) error = NULL;
    if (!fill_app_values(host, call, &error) || !secrets_resolve(call, host->keyring, &error)) {
        call_end(call, &(Outcome){RUN_FAILED, error->message, true, .exit_code = -1,
                                  .left_files = call->run->has_files});
        return;
    }
    const Command *check = &call->job->precondition.command;
    if (call->is_first && (check->line || check->argv))
        commands_start(host->commands, call, check, false, on_precondition, host);
    else if (call->is_first && call->job->precondition.query)
        tasks_start(host->tasks, call, precondition_ask, on_query, host);
    else
        find_kind(call->job->kind)->start(host, call);
}

static void stop(Executor *executor, Call *call)
{
    const KindHost *host = &((Kinds *)executor)->host;
    if (!commands_stop(host->commands, call) && !tasks_stop(host->tasks, call))
        find_kind(call->job->kind)->stop(host, call);
}

static void renew(Executor *executor, int64_t monotonic_us)
{
    const KindHost *host = &((Kinds *)executor)->host;
    commands_renew(host->commands, monotonic_us);
    tasks_renew(host->tasks, monotonic_us);
    requests_renew(host->requests, monotonic_us);
}

static bool has_key(Executor *executor, const char *fingerprint)
{
    return keyring_has(((Kinds *)executor)->host.keyring, fingerprint, NULL);
}

Kinds kinds_new(const KindHost *host)
{
    return (Kinds){{can_run, start, stop, renew, has_key}, *host};
}
