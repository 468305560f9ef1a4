/* bench-application STORE CALLS: offers the handler "nothing", and prints the time at which each
 * CALLS-th call of it starts. Ends with its standard input. */
#include <duly.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    atomic_long made;
    long between_lines;
} Calls;

static bool count_call(DulyRun *run, void *context)
{
    Calls *calls = context;
    if (++calls->made % calls->between_lines != 0)
        return true;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%ld.%09ld\n", (long)now.tv_sec, now.tv_nsec);
    return fflush(stdout) == 0 || duly_run_fail(run, "Nobody reads the time");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    Calls calls = {.between_lines = strtol(argv[2], NULL, 10)};
    DulyError error;
    Duly *duly = duly_open(argv[1], &error);
    bool started = duly && duly_handle(duly, "nothing", NULL, count_call, &calls, &error) &&
                   duly_start(duly, &error);
    if (!started)
        fprintf(stderr, "%s\n", error.message);
    while (started && getchar() != EOF)
        continue;
    duly_close(duly);
    return !started;
}
