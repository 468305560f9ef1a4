#include "launcher/record.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

PidScope pid_scope_current(void)
{
    PidScope scope = {0};
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        if (read(fd, scope.boot_id, sizeof scope.boot_id) < 0)
            scope = (PidScope){0};
        close(fd);
    }
    struct stat status;
    if (stat("/proc/self/ns/pid", &status) == 0)
        scope.pid_namespace = status.st_ino;
    return scope;
}

bool launch_record_write(int fd, size_t slot, const RecordEntry *entry)
{
    errno = ENOSPC; /* the reason for a short write */
    return pwrite(fd, entry, sizeof *entry, (off_t)(slot * sizeof *entry)) == sizeof *entry;
}

void launch_record_erase(int fd, size_t slot)
{
    launch_record_write(fd, slot, &(RecordEntry){0});
}

bool launch_record_read(int fd, size_t slot, RecordEntry *entry)
{
    return pread(fd, entry, sizeof *entry, (off_t)(slot * sizeof *entry)) == sizeof *entry &&
           entry->command > 0;
}

size_t launch_record_slot_count(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_size / sizeof(RecordEntry) : 0;
}
