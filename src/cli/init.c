#include "cli/init.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void reap(pid_t child)
{
    int status;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
        if (ended == child)
            _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

void init_take_over_if_first_process(void)
{
    if (getpid() != 1)
        return;
    sigset_t handled, before;
    sigemptyset(&handled);
    static const int signals[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaddset(&handled, signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &handled, &before);
    pid_t child = fork();
    if (child < 0) {
        perror("duly: cannot fork");
        exit(EXIT_FAILURE);
    }
    if (child == 0) {
        /* In a session of its own, it gets a terminal's signals once, through us. */
        setsid();
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }
    for (;;) {
        int received = sigwaitinfo(&handled, NULL);
        if (received == SIGCHLD)
            reap(child);
        else if (received > 0)
            kill(child, received);
    }
}
