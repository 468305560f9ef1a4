/* The table of operations. */
#include "service/operation.h"

typedef struct {
    const char *name;
    OperationFunction *function;
    DbAccess access;
} Operation;

static const Operation OPERATIONS[] = {
    {"jobs.list", jobs_list, DB_READ},
    {"jobs.show", jobs_show, DB_READ},
    {"jobs.dump", jobs_dump, DB_READ},
    {"jobs.why", jobs_why, DB_READ},
    {"jobs.create", jobs_create, DB_WRITE},
    {"jobs.update", jobs_update, DB_WRITE},
    {"jobs.copy", jobs_copy, DB_WRITE},
    {"jobs.remove", jobs_remove, DB_WRITE},
    {"jobs.apply", jobs_apply, DB_WRITE},
    {"jobs.enable", jobs_enable, DB_WRITE},
    {"jobs.disable", jobs_disable, DB_WRITE},
    {"jobs.pause", jobs_pause, DB_WRITE},
    {"jobs.resume", jobs_resume, DB_WRITE},
    {"jobs.skip", jobs_skip, DB_WRITE},
    {"jobs.backfill", jobs_backfill, DB_WRITE},
    {"jobs.run", jobs_run, DB_WRITE},
    {"runs.list", runs_list, DB_READ},
    {"runs.show", runs_show, DB_READ},
    {"runs.log", runs_log, DB_READ},
    {"runs.cancel", runs_cancel, DB_WRITE},
    {"runs.retry", runs_retry, DB_WRITE},
    {"runs.confirm", runs_confirm, DB_WRITE},
    {"runs.reject", runs_reject, DB_WRITE},
    {"config.list", config_list, DB_READ},
    {"config.set", config_set, DB_WRITE},
    {"config.context", config_context, DB_READ},
    {"secrets.list", secrets_list, DB_READ},
    {"secrets.set", secrets_set, DB_WRITE},
    {"secrets.remove", secrets_remove, DB_WRITE},
    {"uploads.list", uploads_list, DB_READ},
    {"uploads.write", uploads_write, DB_WRITE},
    {"uploads.discard", uploads_discard, DB_WRITE},
    {"uploads.keep", uploads_keep, DB_WRITE},
    {"uploads.remove", uploads_remove, DB_WRITE},
    {"store.backup", copying_backup, DB_READ},
    {"store.migrate", copying_migrate, DB_WRITE},
    {"status.show", status_show, DB_READ},
    {"nodes.list", nodes_list, DB_READ},
    {"agenda.show", agenda_show, DB_READ},
    {"schedules.preview", schedules_preview, DB_READ},
};

static const Operation *find_operation(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(OPERATIONS); i++)
        if (g_str_equal(OPERATIONS[i].name, name))
            return &OPERATIONS[i];
    error_set(error, DULY_ERROR_NOT_FOUND, "there is no operation \"%s\"", name);
    return NULL;
}

json_t *service_call(Service *service, const char *name, const json_t *input, GError **error)
{
    const Operation *operation = find_operation(name, error);
    g_auto(Turn) turn = {0};
    if (!operation || !turn_begin(&turn, &service->scheduler, operation->access, error))
        return NULL;
    turn.notify = true;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(json_t) result = operation->function(&(Request){service, &turn, input}, &refusal);

    /* After a failure of the store, what the operation found or missed means nothing. */
    if (turn.db && (result || turn.db->failure) && !turn_commit(&turn, error))
        return NULL;
    if (!result)
        g_propagate_error(error, g_steal_pointer(&refusal));
    return g_steal_pointer(&result);
}
