#include "service/run_files.h"

#include "base/folder.h"
#include "kinds/environment.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#define OPEN_FILE (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

/* An account that owns the store can put another folder in the place of the store's own. */
static bool is_trusted(const Home *home, const char *parent, const struct stat *status)
{
    return geteuid() != 0 || parent == home->shared_runs_folder ||
           home->store_owner == NO_STORE_OWNER || status->st_uid == home->store_owner;
}

static bool open_in(const Home *home, const char *parent, const char *name, RunFolder *folder)
{
    int parent_fd = open(parent, OPEN_FOLDER);
    if (parent_fd < 0)
        return false;
    struct stat status;
    if (fstat(parent_fd, &status) == 0 && is_trusted(home, parent, &status))
        folder->fd = openat(parent_fd, name, OPEN_FOLDER);
    close(parent_fd);
    if (folder->fd >= 0 &&
        (fstat(folder->fd, &folder->status) != 0 || folder_is_mounted(folder->fd, status.st_dev)))
        run_folder_close(folder);
    return folder->fd >= 0;
}

bool run_files_open_folder(const Home *home, const Run *run, RunFolder *folder, GError **error)
{
    folder->fd = -1;
    g_autofree char *name = g_strdup_printf("%" G_GINT64_FORMAT, run->id);
    if (home && run->attempt > 0 &&
        (open_in(home, home->shared_runs_folder, name, folder) ||
         open_in(home, home->runs_folder, name, folder)))
        return true;
    if (!run->has_files)
        return error_set(error, DULY_ERROR_NOT_FOUND, "run %s has left no files", name);
    return error_set(error, DULY_ERROR_NOT_FOUND,
                     "the files of run %s are not here: they are on the node %s, or are no longer "
                     "kept (keep.files)",
                     name, run->node);
}

void run_folder_close(RunFolder *folder)
{
    if (folder->fd >= 0)
        close(folder->fd);
    folder->fd = -1;
}

static bool is_own_file(const RunFolder *folder, const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_nlink == 1 &&
           status->st_uid == folder->status.st_uid;
}

static bool is_step_down(const char *name)
{
    return *name && !g_str_equal(name, ".") && !g_str_equal(name, "..");
}

static int open_entry(const RunFolder *folder, int parent_fd, const char *name, int flags)
{
    int fd = is_step_down(name) ? openat(parent_fd, name, flags) : -1;
    if (fd < 0 || !folder_is_mounted(fd, folder->status.st_dev))
        return fd;
    close(fd);
    return -1;
}

/* The look before keeps devices unopened. The look after refuses a hard link that was removed just
 * after it was opened, which leaves its file with one name. */
static int open_file(const RunFolder *folder, int parent_fd, const char *name, struct stat *status)
{
    struct stat named;
    if (fstatat(parent_fd, name, &named, AT_SYMLINK_NOFOLLOW) != 0 || !is_own_file(folder, &named))
        return -1;
    int fd = open_entry(folder, parent_fd, name, OPEN_FILE);
    if (fd < 0 || (fstat(fd, status) == 0 && is_own_file(folder, status) &&
                   fstatat(parent_fd, name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
                   is_own_file(folder, &named) && named.st_ino == status->st_ino))
        return fd;
    close(fd);
    return -1;
}

static int open_below(const RunFolder *folder, int parent_fd, char **names, struct stat *status)
{
    if (!names[1])
        return open_file(folder, parent_fd, *names, status);
    int inner_fd = open_entry(folder, parent_fd, *names, OPEN_FOLDER);
    if (inner_fd < 0)
        return -1;
    int fd = open_below(folder, inner_fd, names + 1, status);
    close(inner_fd);
    return fd;
}

int run_files_open(const RunFolder *folder, const char *path, struct stat *status, GError **error)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    bool is_allowed =
        *names && g_strv_length(names) <= RUN_FILES_MAX_DEPTH && !g_str_equal(path, REPORT_NAME);
    int fd = is_allowed ? open_below(folder, folder->fd, names, status) : -1;
    if (fd < 0)
        error_set(error, DULY_ERROR_NOT_FOUND,
                  "the run has no file \"%s\" of its own; links are not followed", path);
    return fd;
}

/* A job can give its file any time. */
static DulyTime modified_at(const struct stat *status)
{
    return CLAMP(status->st_mtime, 0, (time_t)UINT32_MAX) * DULY_SECOND;
}

typedef struct {
    const RunFolder *folder;
    GPtrArray *files; /* of json_t */
    int entries, withheld;
    bool is_cut;
} Listing;

static void list_folder(Listing *listing, int fd, const char *prefix, int depth);

static bool list_entry(Listing *listing, int parent_fd, const char *name, const char *path,
                       int depth)
{
    int fd = open_entry(listing->folder, parent_fd, name, OPEN_FOLDER);
    if (fd >= 0) {
        list_folder(listing, fd, path, depth + 1);
        return true;
    }
    struct stat status;
    if ((fd = open_file(listing->folder, parent_fd, name, &status)) < 0)
        return false;
    close(fd);
    g_ptr_array_add(listing->files,
                    json_pack("{ss sI so}", "path", path, "bytes", (json_int_t)status.st_size,
                              "modified_at", json_time(modified_at(&status))));
    return true;
}

/* Takes `fd`. */
static void list_folder(Listing *listing, int fd, const char *prefix, int depth)
{
    DIR *entries = depth <= RUN_FILES_MAX_DEPTH ? fdopendir(fd) : NULL;
    if (!entries) {
        listing->is_cut = true;
        close(fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(entries));) {
        g_autofree char *path = g_build_filename(prefix, entry->d_name, NULL);
        if (!is_step_down(entry->d_name) || g_str_equal(path, REPORT_NAME))
            continue;
        if (++listing->entries > RUN_FILES_MAX_ENTRIES) {
            listing->is_cut = true;
            break;
        }
        if (!g_utf8_validate(path, -1, NULL) ||
            !list_entry(listing, fd, entry->d_name, path, depth))
            listing->withheld++;
    }
    closedir(entries);
}

static int by_path(const void *one, const void *other)
{
    return strcmp(json_member_text(*(json_t *const *)one, "path"),
                  json_member_text(*(json_t *const *)other, "path"));
}

json_t *run_files_list(const RunFolder *folder)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    Listing listing = {folder, files};
    int fd = openat(folder->fd, ".", OPEN_FOLDER);
    if (fd >= 0)
        list_folder(&listing, fd, "", 1);
    g_ptr_array_sort(files, by_path);
    json_t *items = json_array();
    for (guint i = 0; i < files->len; i++)
        json_array_append_new(items, files->pdata[i]);
    return json_pack("{so si sb}", "items", items, "withheld", listing.withheld, "is_complete",
                     fd >= 0 && !listing.is_cut);
}
