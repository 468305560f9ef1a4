/* Preloaded, it makes each flush take $FLUSH_DELAY_US longer, and adds a byte to $FLUSH_TALLY. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int flush(long call, int descriptor)
{
    const char *delay_us = getenv("FLUSH_DELAY_US"), *path = getenv("FLUSH_TALLY");
    int tally = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (!delay_us || write(tally, ".", 1) != 1)
        abort();
    close(tally);
    usleep(strtoul(delay_us, NULL, 10));
    return (int)syscall(call, descriptor);
}

int fsync(int fd)
{
    return flush(SYS_fsync, fd);
}

int fdatasync(int fildes)
{
    return flush(SYS_fdatasync, fildes);
}
