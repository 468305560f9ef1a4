/* The least that starting commands can cost: COUNT shells from each of WORKERS small processes,
 * with no record and no supervision. Usage: bench-spawn WORKERS COUNT COMMAND */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int wait_for_children(void)
{
    int failures = 0;
    for (int status; wait(&status) > 0;)
        failures += status != 0;
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int start_shells(long count, char *command)
{
    char *argv[] = {"/bin/sh", "-c", command, NULL};
    char *env[] = {"PATH=/usr/bin:/bin", NULL};
    for (long i = 0; i < count; i++) {
        pid_t shell;
        if (posix_spawn(&shell, argv[0], NULL, NULL, argv, env) != 0)
            return EXIT_FAILURE;
    }
    return wait_for_children();
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    for (long worker = strtol(argv[1], NULL, 10); worker > 0; worker--)
        if (fork() == 0)
            return start_shells(strtol(argv[2], NULL, 10), argv[3]);
    return wait_for_children();
}
