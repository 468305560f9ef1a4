/* Copies of the whole store. Both operations name places on this host, and return {"to", "jobs",
 * "runs", "needs_key"}. */
#include "base/path.h"
#include "engine/audit.h"
#include "engine/presence.h"
#include "engine/recover.h"
#include "service/operation.h"
#include "store/copy.h"

static json_t *view_copy(const Request *request, const char *to, StoreSize size)
{
    return json_pack("{so sI sI sb}", "to", json_text(to), "jobs", (json_int_t)size.jobs, "runs",
                     (json_int_t)size.runs, "needs_key",
                     catalog_key_fingerprint(request->service->scheduler.catalog) != NULL);
}

static const char *destination(const Request *request, GError **error)
{
    const char *to = json_member_text(request->input, "to");
    if (to && *to)
        return to;
    error_set(error, DULY_ERROR_INVALID, "say where the copy should go");
    return NULL;
}

/* In: {"to": PATH, "force"} */
json_t *copying_backup(const Request *request, GError **error)
{
    const char *path = destination(request, error);
    if (!path)
        return NULL;
    if (strstr(path, "://")) {
        error_set(error, DULY_ERROR_INVALID,
                  "a backup is a file; to copy to a database, use `duly migrate --to URL`");
        return NULL;
    }
    if (!path_check_database(path, error))
        return NULL;
    Db *db = request->turn->db;
    StoreSize size = store_size(db);
    bool replace = json_member_is_true(request->input, "force");
    return store_back_up(db, path, replace, error) ? view_copy(request, path, size) : NULL;
}

/* A process that went on with the old store would run every job a second time. */
static bool check_nobody_works(Turn *turn, const char *label, GError **error)
{
    g_autoptr(GPtrArray) processes = store_processes_list(turn->db);
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = processes->pdata[i];
        if (process->role != ROLE_WORKER && process_is_live(turn, process))
            return error_set(error, DULY_ERROR_CONFLICT,
                             "process %" G_GINT64_FORMAT " on %s is working on %s. Stop every "
                             "service and tick, migrate, then start them on the new store. One "
                             "that died on another host counts as working for %d s",
                             process->pid, process->node, label,
                             (int)(SILENCE_OF_THE_ABSENT_US / DULY_SECOND));
    }
    return true;
}

static bool check_empty(Turn *turn, const char *label, GError **error)
{
    StoreSize size = store_size(turn->db);
    return (size.jobs == 0 && size.runs == 0) ||
           error_set(error, DULY_ERROR_CONFLICT,
                     "%s has jobs or runs already; migrate to a new file or an empty database",
                     label);
}

static json_t *copy_to(const Request *request, const Service *target, GError **error)
{
    const Service *source = request->service;
    g_auto(Turn) from = {0};
    g_auto(Turn) to = {0};
    if (!turn_begin(&from, &source->scheduler, DB_READ, error))
        return NULL;
    StoreSize size = store_size(from.db);
    if (!turn_begin(&to, &target->scheduler, DB_WRITE, error) ||
        !check_empty(&to, target->label, error) || !check_nobody_works(&to, target->label, error))
        return NULL;
    store_copy(from.db, to.db);
    to.head = store_head_read(to.db);
    to.actor = request->turn->actor;
    audit_note(&to, "store.migrate", NULL,
               json_pack("{so}", "from", audit_view_text(source->label)));
    return turn_commit(&to, error) ? view_copy(request, target->label, size) : NULL;
}

/* In: {"to": STORE}. Only this host can tell that its processes are dead, and only in their old
 * store, so their runs are given up before the copy. */
json_t *copying_migrate(const Request *request, GError **error)
{
    const char *store = destination(request, error);
    if (!store || !check_nobody_works(request->turn, request->service->label, error))
        return NULL;
    recover_all(request->turn);
    if (!turn_commit(request->turn, error))
        return NULL;
    g_autoptr(Service) target = service_open(store, error);
    return target ? copy_to(request, target, error) : NULL;
}
