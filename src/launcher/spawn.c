#include "launcher/spawn.h"

#include "launcher/protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PASSED_FD_COUNT (LAUNCHER_FD_END - LAUNCHER_FD_SOCKET)

/* NULL if there is none beside `file`, which may itself be NULL. */
static char *find_beside(const char *file)
{
    if (!file || !g_path_is_absolute(file))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *beside = g_build_filename(folder, LAUNCHER_PROGRAM, NULL);
    return access(beside, X_OK) == 0 ? g_steal_pointer(&beside) : NULL;
}

/* NULL unless this code is in a shared library. */
static const char *own_library(void)
{
    static const char anchor;
    Dl_info info;
    struct link_map *object = NULL;
    return dladdr1(&anchor, &info, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name
               ? object->l_name
               : NULL;
}

char *launcher_program_path(void)
{
    const char *chosen = g_getenv("DULY_LAUNCHER");
    if (chosen && *chosen)
        return g_strdup(chosen);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    char *found = find_beside(own_library());
    found = found ? found : find_beside(program);
    return found ? found : g_build_filename(DULY_LIBEXEC_DIR, LAUNCHER_PROGRAM, NULL);
}

/* A session of its own and a full signal mask keep the service's signals away from the start. */
static int spawn_detached(const char *path, const posix_spawn_file_actions_t *actions, pid_t *pid)
{
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    char *argv[] = {LAUNCHER_PROGRAM, LAUNCHER_PROTOCOL, NULL};
    int failure = posix_spawn(pid, path, actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* Returns 0 or an error number. */
static int spawn_with(const char *path, const int fds[PASSED_FD_COUNT], pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = 0, copies[PASSED_FD_COUNT];
    for (int i = 0; i < PASSED_FD_COUNT; i++) {
        /* The copy lies above every target, so that placing one cannot overwrite another. */
        copies[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, LAUNCHER_FD_END);
        if (copies[i] < 0)
            failure = errno;
        else
            posix_spawn_file_actions_adddup2(&actions, copies[i], LAUNCHER_FD_SOCKET + i);
    }
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (failure == 0)
        failure = spawn_detached(path, &actions, pid);
    for (int i = 0; i < PASSED_FD_COUNT; i++) {
        if (copies[i] >= 0)
            close(copies[i]);
    }
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

int launcher_spawn(int record_fd, int page_fd, pid_t *pid, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set_errno(error, "Cannot make a socket for the launcher");
        return -1;
    }
    g_autofree char *path = launcher_program_path();
    int failure = spawn_with(path, (int[]){ends[1], record_fd, page_fd}, pid);
    close(ends[1]);
    if (failure == 0)
        return ends[0];
    close(ends[0]);
    errno = failure;
    error_set_errno(error, "Cannot start the launcher %s (DULY_LAUNCHER can name another)", path);
    return -1;
}

char *launcher_reap(pid_t pid)
{
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid)
        return g_strdup("The launcher died");
    if (WIFSIGNALED(status))
        return g_strdup_printf("The launcher was ended by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status) == LAUNCHER_EXIT_WRONG_PROTOCOL)
        return g_strdup("The launcher is from another version of Duly; restart the service");
    return g_strdup_printf("The launcher exited with status %d", WEXITSTATUS(status));
}
