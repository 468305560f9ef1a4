#include "launcher/program/waiting.h"

#include "launcher/protocol.h"

#include <errno.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <unistd.h>

void wait_for_events(struct pollfd *fds, size_t count, int64_t until_us)
{
    int64_t left_us = MAX(until_us - launch_monotonic_us(), 0);
    struct timespec timeout = {left_us / DULY_SECOND, left_us % DULY_SECOND * 1000};
    ppoll(fds, count, until_us == DULY_NEVER ? NULL : &timeout, NULL);
}

int child_signals_open(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

void child_signals_clear(int fd)
{
    struct signalfd_siginfo signal;
    TEMP_FAILURE_RETRY(read(fd, &signal, sizeof signal));
}
