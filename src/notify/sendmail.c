#include "notify/sendmail.h"

#include <pwd.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#define FIRST_LOOK_US 500
#define LONGEST_LOOK_US (100 * DULY_MILLISECOND)
#define ACCOUNT_BYTES 4096
#define MAX_COMPLAINT_BYTES 512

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

static void leave_group(void *unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
}

/* False if it had to be ended, with all that it started. */
static bool await(pid_t pid, const Patience *patience, int *status)
{
    int64_t deadline_us = g_get_monotonic_time() + patience->timeout_us;
    for (int64_t look_us = FIRST_LOOK_US;
         g_get_monotonic_time() < deadline_us && !patience_is_stopped(patience);
         look_us = MIN(look_us * 5 / 4, LONGEST_LOOK_US)) {
        pid_t ended = waitpid(pid, status, WNOHANG);
        if (ended != 0)
            return ended == pid;
        g_usleep(look_us);
    }
    /* One that has changed its user may be out of reach, and must not be waited for. */
    waitpid(pid, status, kill(-pid, SIGKILL) == 0 && kill(pid, SIGKILL) == 0 ? 0 : WNOHANG);
    return false;
}

static Fate fate_of_exit(int code)
{
    if (code == EX_NOUSER || code == EX_NOHOST)
        return FATE_REFUSED;
    return code == EX_DATAERR ? FATE_REJECTED : FATE_DOWN;
}

static Fate run(const char *const *argv, int input_fd, int output_fd, const Patience *patience,
                GError **error)
{
    g_auto(GStrv) environment = mailer_environment();
    g_autoptr(GError) failure = NULL;
    GPid pid;
    if (!g_spawn_async_with_fds(NULL, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                leave_group, NULL, &pid, input_fd, output_fd, output_fd,
                                &failure)) {
        error_set(error, DULY_ERROR_UNAVAILABLE, "%s", failure->message);
        return FATE_DOWN;
    }
    int status = 0;
    if (!await(pid, patience, &status) || !WIFEXITED(status)) {
        error_set(error, DULY_ERROR_UNAVAILABLE, "%s did not finish", argv[0]);
        return FATE_UNKNOWN;
    }
    if (WEXITSTATUS(status) == 0)
        return FATE_SENT;
    char complaint[MAX_COMPLAINT_BYTES];
    ssize_t size = pread(output_fd, complaint, sizeof complaint, 0);
    error_set(error, DULY_ERROR_UNAVAILABLE, "%s exited with %d", argv[0], WEXITSTATUS(status));
    sending_quote(error, complaint, MAX(size, 0));
    return fate_of_exit(WEXITSTATUS(status));
}

Fate sendmail_send(const char *program, const char *from, const char *to, const GString *wire,
                   const Patience *patience, GError **error)
{
    const char *with_sender[] = {program, "-i", "-f", from, "--", to, NULL};
    const char *without[] = {program, "-i", "--", to, NULL};
    int input_fd = memfd_create("message", MFD_CLOEXEC);
    int output_fd = memfd_create("complaint", MFD_CLOEXEC);
    Fate fate = FATE_DOWN;
    if (input_fd < 0 || output_fd < 0)
        error_set_errno(error, "cannot hold the message");
    else if (write_input(input_fd, wire, error))
        fate = run(from ? with_sender : without, input_fd, output_fd, patience, error);
    if (input_fd >= 0)
        close(input_fd);
    if (output_fd >= 0)
        close(output_fd);
    return fate;
}
