/* The built-in job that removes old history from the store, and old run folders from this host. */
#include "base/folder.h"
#include "engine/retention.h"
#include "kinds/tasks.h"

#include <sys/stat.h>

typedef struct {
    Retention retention;
    Task *task;
    int64_t removed_folders;
} Housekeeping;

static bool rest(Retention *retention, int64_t pause_us, GError **error)
{
    /* Every commit of another connection empties this one's cache anyway. */
    retention->scheduler.db->driver->rest(retention->scheduler.db);
    if (pause_us > 0)
        g_usleep(pause_us);
    return !task_is_stopped(((Housekeeping *)retention)->task) ||
           error_set(error, DULY_ERROR_CONFLICT, "Stopped");
}

static bool sweep_folder(Housekeeping *self, const char *parent, const char *name, GError **error)
{
    int64_t run_id;
    struct stat status;
    g_autofree char *path = g_build_filename(parent, name, NULL);
    if (!g_ascii_string_to_signed(name, 10, 1, INT64_MAX, &run_id, NULL) ||
        lstat(path, &status) != 0)
        return true;
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &self->retention.scheduler, DB_READ, error))
        return false;
    bool is_due = retention_files_are_due(&turn, run_id, status.st_mtime * DULY_SECOND);
    if (!turn_commit(&turn, error))
        return false;
    g_autoptr(GError) fault = NULL;
    if (is_due && folder_remove(parent, name, &fault))
        self->removed_folders++;
    else if (is_due)
        task_report(self->task, "error=%s", fault->message);
    return rest(&self->retention, 0, error);
}

static bool sweep_folders(Housekeeping *self, GError **error)
{
    const TasksOptions *options = task_node_options(self->task);
    const char *parents[] = {options->runs_folder, options->shared_runs_folder, NULL};
    for (const char **parent = parents; *parent; parent++) {
        g_autoptr(GDir) folder = g_dir_open(*parent, 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));)
            if (!sweep_folder(self, *parent, name, error))
                return false;
    }
    return true;
}

/* Folders first, while their runs are still on record to say how long they stay. */
static bool tidy(Housekeeping *self, GError **error)
{
    DulyTime waits_until;
    if (!retention_check_clock(&self->retention, &waits_until, error))
        return false;
    if (waits_until) {
        task_report(
            self->task,
            "message=The clock has jumped, or Duly was down for long: nothing is removed before %s",
            time_format(waits_until).text);
        return true;
    }
    bool done = sweep_folders(self, error) &&
                retention_prune(&self->retention, task_facts(self->task)->run->id, error);
    if (self->retention.left_to_another)
        task_report(self->task, "message=Another node was pruning the store");
    task_report(self->task, "count.runs=%" G_GINT64_FORMAT, self->retention.removed_runs);
    task_report(self->task, "count.logs=%" G_GINT64_FORMAT, self->retention.removed_logs);
    task_report(self->task, "count.folders=%" G_GINT64_FORMAT, self->removed_folders);
    task_report(self->task, "count.uploads=%" G_GINT64_FORMAT, self->retention.removed_uploads);
    return done;
}

static bool keep_house(Task *task, GError **error)
{
    g_autoptr(Db) db = task_open_store(task, error);
    if (!db)
        return false;
    Neighbours nobody = {.place = ""};
    Housekeeping self = {{{db, catalog_new(zones_new(NULL)), &nobody}, rest}, task};
    bool done = tidy(&self, error);
    catalog_free(self.retention.scheduler.catalog);
    return done;
}

static void start(const KindHost *host, Call *call)
{
    tasks_start(host->tasks, call, keep_house, NULL, NULL);
}

const Kind HOUSEKEEPING_KIND = {"housekeeping", start, kind_stop_task};
