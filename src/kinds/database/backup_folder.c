#include "kinds/database/backup_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* What follows the job's name. SQLite adds to a partial file's name for its journals. */
#define PARTIAL_PATTERN "@\\d+-\\d+\\.partial"
#define FINAL_PATTERN "-\\d{4}-\\d\\d-\\d\\dT\\d{6}Z-\\d+\\.(db|dump|sql)\\z"

char *backup_partial_path(const char *folder, const Run *run)
{
    return g_strdup_printf("%s/.%s@%" G_GINT64_FORMAT "-%d.partial", folder, run->job, run->id,
                           (int)run->attempt);
}

char *backup_final_name(const Run *run, DulyTime time, const char *extension)
{
    TimeText date = time_format(time);
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%s-%s-%" G_GINT64_FORMAT ".%s", run->job, date.text, run->id, extension);
    g_string_replace(name, ":", "", 0);
    return g_string_free(g_steal_pointer(&name), false);
}

static int compare_newest_first(const void *one, const void *other)
{
    const char *first = *(const char *const *)one, *second = *(const char *const *)other;
    int by_date = strncmp(second, first, strrchr(first, '-') - first);
    return by_date ? by_date : strverscmp(second, first);
}

static GPtrArray *list_names(const char *folder, const char *prefix, const Job *job,
                             const char *pattern, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    g_autofree char *whole = g_strdup_printf("^\\Q%s%s\\E%s", prefix, job->name, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (g_regex_match(regex, name, 0, NULL))
            g_ptr_array_add(names, g_strdup(name));
    return names;
}

static bool remove_file(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return unlink(path) == 0 || errno == ENOENT || error_set_errno(error, "Cannot remove %s", path);
}

bool backup_folder_prepare(const char *folder, const Job *job, const Run *run, GError **error)
{
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return error_set_errno(error, "Cannot create %s", folder);
    bool runs_alone = job->overlap != OVERLAP_ALLOW && !job->run_on_all;
    g_autoptr(GPtrArray) left = list_names(folder, ".", job, PARTIAL_PATTERN, NULL);
    for (guint i = 0; runs_alone && left && i < left->len; i++)
        remove_file(folder, left->pdata[i], NULL);

    g_autofree char *partial = backup_partial_path(folder, run);
    int descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return error_set_errno(error, "Cannot create a file in %s", folder);
    close(descriptor);
    return true;
}

bool backup_folder_prune(const char *folder, const Job *job, const char *newest, int *removed,
                         GError **error)
{
    if (job->backup.keep == 0)
        return true;
    g_autoptr(GPtrArray) names = list_names(folder, "", job, FINAL_PATTERN, error);
    if (!names)
        return false;
    g_ptr_array_sort(names, compare_newest_first);
    int kept = 1;
    for (guint i = 0; i < names->len; i++) {
        if (g_str_equal(names->pdata[i], newest) || kept++ < job->backup.keep)
            continue;
        if (!remove_file(folder, names->pdata[i], error))
            return false;
        ++*removed;
    }
    return true;
}
