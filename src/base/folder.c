#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

static bool remove_entry(int parent_fd, const char *name, dev_t device, int depth);

/* A bind mount is on the same device, but is the root of a mount. */
bool folder_is_mounted(int fd, dev_t device)
{
    struct statx status;
    return statx(fd, "", AT_EMPTY_PATH, 0, &status) != 0 ||
           status.stx_attributes & STATX_ATTR_MOUNT_ROOT ||
           makedev(status.stx_dev_major, status.stx_dev_minor) != device;
}

/* Takes `fd`. */
static bool empty(int fd, dev_t device, int depth)
{
    DIR *folder = fdopendir(fd);
    if (!folder) {
        close(fd);
        return false;
    }
    int cause = depth > FOLDER_MAX_DEPTH ? ELOOP : folder_is_mounted(fd, device) ? EXDEV : 0;
    if (!cause)
        fchmod(fd, 0700);
    for (const struct dirent *entry; !cause && (entry = readdir(folder));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..") &&
            !remove_entry(fd, entry->d_name, device, depth + 1))
            cause = errno;
    closedir(folder);
    errno = cause;
    return !cause;
}

static bool remove_entry(int parent_fd, const char *name, dev_t device, int depth)
{
    if (unlinkat(parent_fd, name, 0) == 0 || errno == ENOENT)
        return true;
    if (errno != EISDIR)
        return false;
    int fd = openat(parent_fd, name, OPEN_FOLDER);
    if (fd < 0 && errno == EACCES && fchmodat(parent_fd, name, 0700, AT_SYMLINK_NOFOLLOW) == 0)
        fd = openat(parent_fd, name, OPEN_FOLDER);
    return fd >= 0 && empty(fd, device, depth) && unlinkat(parent_fd, name, AT_REMOVEDIR) == 0;
}

bool folder_remove(const char *parent, const char *name, GError **error)
{
    int parent_fd = open(parent, OPEN_FOLDER);
    struct stat status;
    bool removed = parent_fd >= 0 && fstat(parent_fd, &status) == 0 &&
                   remove_entry(parent_fd, name, status.st_dev, 0);
    if (!removed)
        error_set_errno(error, "cannot remove %s/%s", parent, name);
    if (parent_fd >= 0)
        close(parent_fd);
    return removed;
}
