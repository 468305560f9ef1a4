#include "launcher/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static uid_t command_user(const Launch *launch)
{
    return launch->switch_user ? launch->uid : geteuid();
}

static bool remove_report(int folder_fd, const char *name)
{
    return unlinkat(folder_fd, name, 0) == 0 || errno == ENOENT ||
           (errno == EISDIR && unlinkat(folder_fd, name, AT_REMOVEDIR) == 0);
}

static bool reuse(int fd, const Launch *launch)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    if (status.st_uid != geteuid() && status.st_uid != command_user(launch)) {
        errno = EPERM;
        return false;
    }
    return fchmod(fd, S_IRWXU) == 0 && remove_report(fd, launch->report_name);
}

int run_folder_prepare(const Launch *launch)
{
    bool made = mkdir(launch->run_dir, S_IRWXU) == 0;
    if (!made && errno != EEXIST)
        return -1;
    int fd = open_folder(launch->run_dir);
    if (fd < 0)
        return -1;
    /* Without root, the switch of user itself fails later, and says so more clearly. */
    bool hand_over = launch->switch_user && geteuid() == 0;
    if ((made || reuse(fd, launch)) && (!hand_over || fchown(fd, launch->uid, launch->gid) == 0))
        return fd;
    int reason = errno;
    close(fd);
    errno = reason;
    return -1;
}

int run_folder_open_report(int folder_fd, const Launch *launch, int64_t *size_bytes)
{
    int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int fd = openat(folder_fd, launch->report_name, flags);
    if (fd < 0)
        return -1;
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        (launch->switch_user && status.st_uid != launch->uid)) {
        close(fd);
        return -1;
    }
    *size_bytes = status.st_size;
    return fd;
}

static bool stays_for_its_files(const char *run_dir)
{
    return rmdir(run_dir) != 0 && (errno == ENOTEMPTY || errno == EEXIST);
}

bool run_folder_tidy(const char *run_dir, const char *report_name)
{
    if (!stays_for_its_files(run_dir))
        return false;
    int fd = open_folder(run_dir);
    if (fd >= 0) {
        remove_report(fd, report_name);
        close(fd);
    }
    return stays_for_its_files(run_dir);
}
