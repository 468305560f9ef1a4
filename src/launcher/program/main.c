/* duly-launcher: hands each of its client's commands to a supervisor, and passes their messages
 * back. It lives exactly as long as the client wants it. */
#include "launcher/program/pool.h"
#include "launcher/program/waiting.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Past this much unsent, supervisors are not read, and hold their own output within its bounds. */
#define MAX_BACKLOG_BYTES (256 << 10)

/* Between looks at the supervisors, so that one that has finished is reused before one is forked.
 */
#define MAX_REQUESTS_PER_TURN 4

/* Commands inherit these. The raw call also reaches the signals that libc keeps for itself, which
 * posix_spawn leaves ignored. */
static void reset_signal_actions(void)
{
    static const uint64_t default_action[8];
    for (int signal = 1; signal < NSIG; signal++)
        syscall(SYS_rt_sigaction, signal, default_action, NULL, NSIG / 8);
}

static bool set_up_process(SupervisorSetup *setup)
{
    closefrom(LAUNCHER_FD_END);
    reset_signal_actions();
    umask(S_IWGRP | S_IWOTH);
    setup->page = mmap(NULL, sizeof(SharedPage), PROT_READ, MAP_SHARED, LAUNCHER_FD_PAGE, 0);
    close(LAUNCHER_FD_PAGE);

    struct rlimit open_files;
    if (setup->page == MAP_FAILED || getrlimit(RLIMIT_NOFILE, &open_files) != 0)
        return false;
    setup->open_files = (struct rlimit){setup->page->open_files_limit, open_files.rlim_max};
    open_files.rlim_cur = open_files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &open_files);
    setup->scope = pid_scope_current();
    setup->launcher = getpid();
    return fcntl(LAUNCHER_FD_RECORD, F_SETFD, FD_CLOEXEC) == 0 &&
           prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

/* The socket alone would miss the client's death while a fork of the client holds it open. */
static int watch_client_process(void)
{
    struct ucred client = {0};
    socklen_t size = sizeof client;
    getsockopt(LAUNCHER_FD_SOCKET, SOL_SOCKET, SO_PEERCRED, &client, &size);
    return syscall(SYS_pidfd_open, client.pid, 0);
}

/* True if more requests may be waiting. */
static bool pass_requests(Pool *pool, Channel *client)
{
    Message message;
    for (int i = 0; i < MAX_REQUESTS_PER_TURN; i++) {
        if (!channel_take(client, &message))
            return false;
        pool_pass_request(pool, &message);
    }
    return true;
}

static void serve(Pool *pool, Channel *client, int child_signals_fd)
{
    int client_process_fd = watch_client_process();
    for (bool behind = false;;) {
        size_t backlog = client->outgoing.size;
        struct pollfd fds[] = {
            {client->fd, POLLIN | POLLRDHUP | (backlog > 0 ? POLLOUT : 0)},
            {client_process_fd, POLLIN},
            {child_signals_fd, POLLIN},
            {backlog < MAX_BACKLOG_BYTES ? pool_fd(pool) : -1, POLLIN},
        };
        wait_for_events(fds, sizeof fds / sizeof *fds, behind ? 0 : pool_next_chore_us(pool));
        if ((fds[0].revents & ~(POLLIN | POLLOUT)) || fds[1].revents)
            return;
        if (fds[2].revents) {
            child_signals_clear(child_signals_fd);
            pool_reap(pool);
        }
        if (fds[3].revents)
            pool_pass_events(pool);
        if (!behind && (fds[0].revents & POLLIN))
            channel_receive(client);
        behind = pass_requests(pool, client);
        pool_do_chores(pool);
        channel_flush(client);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], LAUNCHER_PROTOCOL) != 0) {
        fputs(LAUNCHER_PROGRAM " " DULY_VERSION " is started by duly, not by hand.\n", stderr);
        return LAUNCHER_EXIT_WRONG_PROTOCOL;
    }
    SupervisorSetup setup;
    if (!set_up_process(&setup))
        return EXIT_FAILURE;
    Channel client = {.fd = LAUNCHER_FD_SOCKET};
    int child_signals_fd = child_signals_open();
    Pool *pool = child_signals_fd >= 0 ? pool_new(&setup, &client) : NULL;
    if (!pool)
        return EXIT_FAILURE;
    serve(pool, &client, child_signals_fd);
    pool_end(pool, child_signals_fd);
    /* Only the exit closes the socket: the client takes that as the sign to wait for the pid. */
    _exit(EXIT_SUCCESS);
}
