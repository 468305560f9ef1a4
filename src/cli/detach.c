#include "cli/detach.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* A longer log starts afresh. */
#define MAX_LOG_BYTES (1 << 20)

static int open_log(const Home *home, GError **error)
{
    int fd = home_open_file(home, DETACHED_LOG_NAME, O_WRONLY | O_APPEND, error);
    struct stat log;
    if (fd >= 0 && fstat(fd, &log) == 0 && log.st_size > MAX_LOG_BYTES && ftruncate(fd, 0) != 0)
        perror("duly: cannot empty " DETACHED_LOG_NAME);
    return fd;
}

/* A web server waits for its pipes to close, and its child may have inherited its sockets. */
static void leave_parent(int log, int line)
{
    setsid();
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    char byte = 0;
    if (send(line, &byte, 1, MSG_NOSIGNAL) == 1)
        TEMP_FAILURE_RETRY(recv(line, &byte, 1, 0));
    closefrom(STDERR_FILENO + 1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL);
}

Detached detach(Cli *cli)
{
    g_autoptr(GError) error = NULL;
    int log = open_log(cli->service->home, &error), line[2];
    g_clear_pointer(&cli->service, service_free);
    fflush(stdout);
    bool is_ready = log >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) == 0;
    pid_t child = is_ready ? fork() : -1;
    if (child < 0) {
        if (!error)
            error_set_errno(&error, "cannot start a tick");
        cli_fail(cli, error);
        return DETACH_FAILED;
    }
    close(line[child == 0 ? 0 : 1]);
    if (child == 0) {
        leave_parent(log, line[1]);
        json_object_set_new(cli->options, "quiet", json_true());
        return DETACH_CHILD;
    }
    /* Until the child has left, whoever ends this process's group would end it too. */
    TEMP_FAILURE_RETRY(recv(line[0], &(char){0}, 1, 0));
    return DETACH_PARENT;
}
