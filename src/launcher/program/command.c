#include "launcher/program/command.h"

#include "launcher/process_table.h"
#include "launcher/program/ending.h"
#include "launcher/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_NOT_STARTED 127
#define LIBC_DEFAULT_PATH "/bin:/usr/bin"

typedef enum {
    FAILED_NOTHING,
    FAILED_INPUT,
    FAILED_FOLDER,
    FAILED_PROCESS,
    FAILED_RECORD,
    FAILED_USER,
    FAILED_DIR,
    FAILED_LEASE,
    FAILED_ABANDONED,
    FAILED_EXEC,
} Failure;

/* Shared with the child until it calls exec. */
typedef struct {
    Command *command;
    const Supervisor *supervisor;
    const Launch *launch;
    int input_fd, output_fd;
    volatile Failure failure;
    volatile int error_number;
} Start;

static bool set_up_process(const Start *start)
{
    return setsid() > 0 && dup2(start->input_fd, STDIN_FILENO) >= 0 &&
           dup2(start->output_fd, STDOUT_FILENO) >= 0 &&
           dup2(start->output_fd, STDERR_FILENO) >= 0 &&
           setrlimit(RLIMIT_NOFILE, &start->supervisor->setup->open_files) == 0;
}

static bool record_self(const Start *start)
{
    RecordEntry *entry = &start->command->entry;
    entry->command = getpid();
    entry->seen_ticks = process_ticks_now();
    return launch_record_write(LAUNCHER_FD_RECORD, start->supervisor->slot, entry);
}

/* The pipe changes hands too, or the command could not open /dev/stdout. */
static bool switch_user(const Launch *launch)
{
    if (geteuid() != 0 && launch->uid == geteuid() && launch->gid == getegid())
        return true;
    return setgroups(launch->group_count, launch->groups) == 0 &&
           fchown(STDOUT_FILENO, launch->uid, launch->gid) == 0 && setgid(launch->gid) == 0 &&
           setuid(launch->uid) == 0;
}

/* Runs in the supervisor's memory, so it allocates nothing. Returns only on failure. */
static Failure become_command(const Start *start)
{
    const Supervisor *supervisor = start->supervisor;
    const Launch *launch = start->launch;
    if (!set_up_process(start))
        return FAILED_PROCESS;
    if (!record_self(start))
        return FAILED_RECORD;
    if (launch->switch_user && !switch_user(launch))
        return FAILED_USER;
    if (*launch->dir && chdir(launch->dir) != 0)
        return FAILED_DIR;

    /* Checked after recording: whoever found the slot free has already seen one of these deaths. */
    if (getppid() != supervisor->pid || channel_hung_up(&supervisor->channel))
        return FAILED_ABANDONED;
    start->command->started_monotonic_us = launch_monotonic_us();
    if (start->command->started_monotonic_us >=
        lease_limits(supervisor->setup->page, launch->lease_us).terminate_at_us)
        return FAILED_LEASE;

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(launch->argv[0], (char *const *)launch->argv);
    return FAILED_EXEC;
}

static void fail(Start *start, Failure failure)
{
    start->error_number = errno;
    start->failure = failure;
}

/* vfork copies no page tables, and posix_spawn can neither switch user nor record before exec. */
static pid_t fork_command(Start *start)
{
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t pid = vfork();
    if (pid == 0) {
        fail(start, become_command(start));
        _exit(EXIT_NOT_STARTED);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    return pid;
}

static void make_process(Start *start)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        fail(start, FAILED_PROCESS);
        return;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    start->command->output_fd = ends[0];
    start->output_fd = ends[1];
    pid_t pid = fork_command(start);
    if (pid < 0)
        fail(start, FAILED_PROCESS);
    else
        start->command->pid = pid;
    close(ends[1]);
}

#define EXPLAIN(...) snprintf(reason, COMMAND_MAX_REASON_BYTES, __VA_ARGS__)

static void explain_exec(const char *program, int error_number, char *reason)
{
    const char *path = getenv("PATH"), *cause = strerror(error_number);
    if (!strchr(program, '/'))
        EXPLAIN("Cannot run \"%s\": %s (PATH is %s)", program, cause,
                path ? path : LIBC_DEFAULT_PATH);
    else if (error_number == ENOENT && program[0] == '/' && access(program, F_OK) == 0)
        EXPLAIN("Cannot run \"%s\": the interpreter that it names is missing", program);
    else
        EXPLAIN("Cannot run \"%s\": %s", program, cause);
}

static void explain(const Start *start, char *reason)
{
    const Launch *launch = start->launch;
    const char *cause = strerror(start->error_number);
    switch (start->failure) {
    case FAILED_INPUT:
        EXPLAIN("Cannot hold the command's input: %s", cause);
        break;
    case FAILED_FOLDER:
        EXPLAIN("Cannot prepare the run's folder %s: %s", launch->run_dir, cause);
        break;
    case FAILED_RECORD:
        EXPLAIN("Cannot record the command's process: %s", cause);
        break;
    case FAILED_USER:
        EXPLAIN("Cannot switch to user %u and group %u: %s", launch->uid, launch->gid, cause);
        break;
    case FAILED_DIR:
        EXPLAIN("Cannot enter the folder %s: %s", launch->dir, cause);
        break;
    case FAILED_LEASE:
        EXPLAIN("The lease was over before the command could start");
        break;
    case FAILED_EXEC:
        explain_exec(launch->argv[0], start->error_number, reason);
        break;
    default:
        EXPLAIN("Cannot make a process for the command: %s", cause);
    }
}

bool command_start(Command *command, const Supervisor *supervisor, const Launch *launch,
                   int input_fd, char reason[COMMAND_MAX_REASON_BYTES])
{
    Start start = {command, supervisor, launch, input_fd};
    if (input_fd < 0)
        fail(&start, FAILED_INPUT);
    *command = (Command){
        .output_fd = -1,
        .folder_fd = -1,
        .entry = {.scope = supervisor->setup->scope,
                  .launcher = supervisor->setup->launcher,
                  .supervisor = supervisor->pid,
                  .started_ticks = process_ticks_now(),
                  .marker = process_marker_for(launch->env, launch->run_dir)},
        .started_monotonic_us = launch_monotonic_us(),
    };
    if (*launch->run_dir && (command->folder_fd = run_folder_prepare(launch)) < 0)
        fail(&start, FAILED_FOLDER);

    /* execvp takes both the PATH and the new environment from here. */
    char **own_environment = environ;
    environ = (char **)launch->env;
    if (start.failure == FAILED_NOTHING)
        make_process(&start);
    if (start.failure != FAILED_NOTHING)
        explain(&start, reason);
    environ = own_environment;

    if (input_fd >= 0)
        close(input_fd);
    command->lease_over = start.failure == FAILED_LEASE;
    return start.failure == FAILED_NOTHING;
}
