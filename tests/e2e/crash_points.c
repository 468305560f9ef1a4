/* Preloaded into Duly, this counts the moments before and after each write, flush and rename that a
 * worker thread makes, and at number $CRASH_AT sends the process $CRASH_SIGNAL. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fcntl.h>

static void pass_point(void)
{
    static atomic_long passed;
    const char *point = getenv("CRASH_AT"), *number = getenv("CRASH_SIGNAL");
    if (point && number && gettid() != getpid() && ++passed == strtol(point, NULL, 10))
        (void)raise((int)strtol(number, NULL, 10));
}

static long call(long number, long first, long second, long third, long fourth)
{
    pass_point();
    long result = syscall(number, first, second, third, fourth, 0L);
    pass_point();
    return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset)
{
    return call(SYS_pwrite64, descriptor, (long)data, (long)size, offset);
}

int fdatasync(int descriptor)
{
    return (int)call(SYS_fdatasync, descriptor, 0, 0, 0);
}

int rename(const char *from, const char *to)
{
    return (int)call(SYS_renameat2, AT_FDCWD, (long)from, AT_FDCWD, (long)to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
