/* Preloaded into Duly, this counts the moments before and after each write, flush and rename that a
 * worker thread makes, and at number $CRASH_AT sends the process $CRASH_SIGNAL. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void pass_point(void)
{
    static atomic_long passed;
    const char *point = getenv("CRASH_AT"), *number = getenv("CRASH_SIGNAL");
    if (point && number && gettid() != getpid() && ++passed == strtol(point, NULL, 10))
        (void)raise((int)strtol(number, NULL, 10));
}

static long call(long number, long first, long second, long third, long fourth, long fifth)
{
    pass_point();
    long result = syscall(number, first, second, third, fourth, fifth);
    pass_point();
    return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset)
{
    return call(SYS_pwrite64, descriptor, (long)data, (long)size, offset, 0);
}

int fdatasync(int descriptor)
{
    return (int)call(SYS_fdatasync, descriptor, 0, 0, 0, 0);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    return (int)call(SYS_renameat2, from_folder, (long)from, to_folder, (long)to, flags);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
