#include "kinds/export/target.h"

#include "base/file.h"
#include "base/text.h"
#include "kinds/transfer.h"
#include "model/template.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW_FILE_MODE 0644
#define NEW_FOLDER_MODE 0755

/* `in_folder` says whether a placeholder stands before the file's own name. */
static char *fill_in(const char *to, const SqlValue *facts, bool *in_folder)
{
    g_autoptr(GArray) pieces = template_parse(to, ESCAPE_NONE, 0, NULL);
    GString *filled = g_string_new(NULL);
    for (guint i = 0; i < pieces->len; i++) {
        const TemplatePiece *piece = &g_array_index(pieces, TemplatePiece, i);
        *in_folder |= i > 0 && strchr(piece->text, '/');
        g_string_append(filled, piece->text);
        if (piece->name)
            g_string_append(filled, facts[text_index(piece->name, FACT_NAMES)].data);
    }
    return g_string_free(filled, false);
}

/* `status` stays zeroed if there is no file. A rename would put a file in the place of a link or a
 * device, which nobody means. */
static bool look_at_file(const char *path, struct stat *status, GError **error)
{
    *status = (struct stat){0};
    if (lstat(path, status) != 0)
        return errno == ENOENT || error_set_errno(error, "Cannot look at %s", path);
    return S_ISREG(status->st_mode) ||
           error_set(error, DULY_ERROR_INVALID, "%s is %s", path,
                     S_ISLNK(status->st_mode) ? "a link; name the file that it points to"
                                              : "not a plain file");
}

static bool spare_database(const Target *target, GError **error)
{
    const char *name = task_facts(target->task)->job->exporting.connection;
    return !file_is_same(target->location, task_connection(target->task, name).url) ||
           error_set(error, DULY_ERROR_INVALID, "%s is the database itself", target->location);
}

/* A missing folder is made only where its name changes with the run. Elsewhere it is likelier a
 * slip, or a disk that is not mounted. */
static bool place_locally(Target *target, const char *path, bool makes_folder, GError **error)
{
    struct stat status;
    target->location = task_path(target->task, path, error);
    if (!target->location || !look_at_file(target->location, &status, error) ||
        !spare_database(target, error))
        return false;
    target->shown = g_strdup(target->location);
    g_autofree char *folder = g_path_get_dirname(target->location);
    if (task_facts(target->task)->run->dry_run)
        return makes_folder || access(folder, W_OK) == 0 ||
               error_set_errno(error, "Cannot create a file in %s", folder);
    if (makes_folder && g_mkdir_with_parents(folder, NEW_FOLDER_MODE) != 0)
        return error_set_errno(error, "Cannot create %s", folder);
    target->folder = g_steal_pointer(&folder);
    return true;
}

static bool place_remotely(Target *target, const char *url, GError **error)
{
    target->location = g_strdup(url);
    target->shown = transfer_describe(url);
    if (task_facts(target->task)->run->dry_run)
        return true;
    target->folder = g_strdup(task_folder(target->task, error));
    return target->folder;
}

Target *target_new(Task *task, const SqlValue *facts, GError **error)
{
    const Job *job = task_facts(task)->job;
    g_autoptr(Target) target = g_new(Target, 1);
    *target = (Target){task, job->remote.url != NULL};
    /* Jobs of one name in two stores may share a folder, but hardly a target. */
    const char *to = job->exporting.to;
    target->prefix =
        g_strdup_printf(".duly-%s-%08x-", job->name, (unsigned)text_stable_hash(to, strlen(to)));
    bool in_folder = false;
    g_autofree char *filled = fill_in(to, facts, &in_folder);
    bool is_placed = target->is_remote ? place_remotely(target, filled, error)
                                       : place_locally(target, filled, in_folder, error);
    return is_placed ? g_steal_pointer(&target) : NULL;
}

void target_free(Target *target)
{
    g_free(target->location);
    g_free(target->shown);
    g_free(target->folder);
    g_free(target->prefix);
    g_free(target);
}

static char *run_prefix(const Target *target)
{
    return g_strdup_printf("%s%" G_GINT64_FORMAT "-", target->prefix,
                           task_facts(target->task)->run->id);
}

char *target_draft_path(const Target *target, int64_t number)
{
    g_autofree char *prefix = run_prefix(target);
    return target->folder ? g_strdup_printf("%s/%s%" G_GINT64_MODIFIER "x.part", target->folder,
                                            prefix, number)
                          : NULL;
}

void target_sweep(const Target *target)
{
    const Job *job = task_facts(target->task)->job;
    bool is_only_run = job->overlap != OVERLAP_ALLOW && !job->run_on_all;
    g_autofree char *prefix = is_only_run ? g_strdup(target->prefix) : run_prefix(target);
    g_autoptr(GDir) folder = target->folder ? g_dir_open(target->folder, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (!g_str_has_prefix(name, prefix))
            continue;
        g_autofree char *path = g_build_filename(target->folder, name, NULL);
        unlink(path);
    }
}

bool target_size(const Target *target, int64_t *size, GError **error)
{
    if (target->is_remote)
        return transfer_size(target->task, target->location, size, error);
    struct stat status;
    bool looked = look_at_file(target->location, &status, error);
    *size = status.st_mode ? status.st_size : -1;
    return looked;
}

/* Only root can give a file away, and some file systems have no modes; neither stops the feed. */
static void inherit_access(const Target *target, int descriptor, const struct stat *old)
{
    if (old->st_mode && fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        task_print(target->task, "Cannot keep the group of %s: %s", target->shown,
                   g_strerror(errno));
    if (fchmod(descriptor, old->st_mode ? old->st_mode & ACCESSPERMS : NEW_FILE_MODE) != 0)
        task_print(target->task, "Cannot set the mode of %s: %s", target->shown, g_strerror(errno));
}

bool target_publish(const Target *target, const Draft *draft, const char *path, GError **error)
{
    if (target->is_remote)
        return transfer_upload(target->task, target->location, path, error);
    struct stat old;
    if (!look_at_file(target->location, &old, error))
        return false;
    inherit_access(target, draft_descriptor(draft), &old);
    return task_may_go_on(target->task, error) && file_publish(path, target->location, true, error);
}
