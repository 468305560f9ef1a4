#include "notify/sendmail.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#define FIRST_LOOK_US 500
#define LONGEST_LOOK_US (100 * DULY_MILLISECOND)
#define ACCOUNT_BYTES 4096
#define MAX_COMPLAINT_BYTES 512

/* A host that ignores SIGCHLD, or reaps every child, takes the exit status away, and the mail would
 * be sent again. So a shell writes it down. The arguments pass through it as they are. */
#define NOTING_STATUS "/bin/sh", "-c", "\"$@\" 3>&-; echo $? >&3", "sh"
#define FD_STATUS 3
#define FD_COUNT 4
#define SHELL_SIGNAL_BASE 128

char *sendmail_find(void)
{
    static const char *const usual[] = {"sendmail", "/usr/sbin/sendmail", "/usr/lib/sendmail"};
    const char *chosen = g_getenv(SENDMAIL_VARIABLE);
    if (chosen)
        return *chosen ? g_find_program_in_path(chosen) : NULL;
    char *program = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && !program; i++)
        program = g_find_program_in_path(usual[i]);
    return program;
}

bool sendmail_serves(const char *user)
{
    g_autofree char *program = sendmail_find();
    if (!program || !user)
        return program;
    struct passwd entry, *found = NULL;
    char buffer[ACCOUNT_BYTES];
    getpwnam_r(user, &entry, buffer, sizeof buffer, &found);
    return found;
}

/* A mailer takes lines as the host ends them. From a file it can never get half a message. */
static bool write_input(int fd, const GString *wire, GError **error)
{
    g_autoptr(GString) text = g_string_sized_new(wire->len);
    for (const char *at = wire->str; *at; at++)
        if (*at != '\r')
            g_string_append_c(text, *at);
    return pwrite(fd, text->str, text->len, 0) == (ssize_t)text->len ||
           error_set_errno(error, "cannot hold the message");
}

/* The scheduler's own variables may hold the store's password. */
static char **mailer_environment(void)
{
    static const char *const passed[] = {"PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ"};
    char **environment = g_new0(char *, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++)
        if (g_getenv(passed[i]))
            environment = g_environ_setenv(environment, passed[i], g_getenv(passed[i]), TRUE);
    return environment;
}

/* In a group of its own, with none of the host's descriptors, mask or ignored signals. `fds` become
 * its own from 0 up. Returns 0 or an error number. */
static int spawn(const char *const *argv, const int fds[FD_COUNT], pid_t *pid)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < FD_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, fds[i], i);
    posix_spawn_file_actions_addclosefrom_np(&actions, FD_COUNT);
    g_auto(GStrv) environment = mailer_environment();
    int failure = posix_spawn(pid, argv[0], &actions, &attributes, (char **)argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* False if it had to be ended, with all that it started. */
static bool await(pid_t pid, const Patience *patience)
{
    int64_t deadline_us = g_get_monotonic_time() + patience->timeout_us;
    for (int64_t look_us = FIRST_LOOK_US;
         g_get_monotonic_time() < deadline_us && !patience_is_stopped(patience);
         look_us = MIN(look_us * 5 / 4, LONGEST_LOOK_US)) {
        if (waitpid(pid, NULL, WNOHANG) != 0)
            return true;
        g_usleep(look_us);
    }
    kill(-pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return false;
}

static Fate fate_of_exit(int code)
{
    if (code == EX_NOUSER || code == EX_NOHOST)
        return FATE_REFUSED;
    return code == EX_DATAERR ? FATE_REJECTED : FATE_DOWN;
}

/* -1 if the mailer was killed. */
static int read_exit_code(int fd)
{
    char text[8] = "";
    int64_t code = pread(fd, text, sizeof text - 1, 0) > 0 ? g_ascii_strtoll(text, NULL, 10) : -1;
    return code > SHELL_SIGNAL_BASE ? -1 : (int)code;
}

static Fate run(const char *program, const char *const *argv, const int fds[FD_COUNT],
                const Patience *patience, GError **error)
{
    pid_t pid;
    if ((errno = spawn(argv, fds, &pid)) != 0) {
        error_set_errno(error, "cannot start %s", program);
        return FATE_DOWN;
    }
    int code = await(pid, patience) ? read_exit_code(fds[FD_STATUS]) : -1;
    if (code < 0) {
        error_set(error, DULY_ERROR_UNAVAILABLE, "%s did not finish", program);
        return FATE_UNKNOWN;
    }
    if (code == 0)
        return FATE_SENT;
    char complaint[MAX_COMPLAINT_BYTES];
    ssize_t size = pread(fds[STDERR_FILENO], complaint, sizeof complaint, 0);
    error_set(error, DULY_ERROR_UNAVAILABLE, "%s exited with %d", program, code);
    sending_quote(error, complaint, MAX(size, 0));
    return fate_of_exit(code);
}

/* Above those that it is to become, even in a host that has closed its standard ones. */
static int make_file(const char *name)
{
    int low = memfd_create(name, MFD_CLOEXEC);
    if (low < 0)
        return -1;
    int fd = fcntl(low, F_DUPFD_CLOEXEC, FD_COUNT);
    close(low);
    return fd;
}

Fate sendmail_send(const char *program, const char *from, const char *to, const GString *wire,
                   const Patience *patience, GError **error)
{
    const char *with_sender[] = {NOTING_STATUS, program, "-i", "-f", from, "--", to, NULL};
    const char *without[] = {NOTING_STATUS, program, "-i", "--", to, NULL};
    int files[] = {make_file("message"), make_file("complaint"), make_file("status")};
    Fate fate = FATE_DOWN;
    if (files[0] < 0 || files[1] < 0 || files[2] < 0)
        error_set_errno(error, "cannot hold the message");
    else if (write_input(files[0], wire, error))
        fate = run(program, from ? with_sender : without,
                   (int[]){files[0], files[1], files[1], files[2]}, patience, error);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    return fate;
}
