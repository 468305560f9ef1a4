#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_is_same(const char *path, const char *other)
{
    struct stat one, two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
           one.st_ino == two.st_ino;
}

bool file_flush(const char *path, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool flushed = (descriptor >= 0 && fsync(descriptor) == 0) ||
                   error_set_errno(error, "cannot flush %s", path);
    if (descriptor >= 0)
        close(descriptor);
    return flushed;
}

/* Where the file system cannot rename without replacing, it can usually link. */
bool file_publish(const char *temporary, const char *path, bool replace, GError **error)
{
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, replace ? 0 : RENAME_NOREPLACE) != 0 &&
        (errno != EINVAL || link(temporary, path) != 0))
        return error_set_errno(error, "cannot create %s", path);
    g_autofree char *folder = g_path_get_dirname(path);
    return file_flush(folder, error);
}
