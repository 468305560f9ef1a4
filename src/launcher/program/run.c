#include "launcher/program/run.h"

#include "launcher/process_table.h"
#include "launcher/program/command.h"
#include "launcher/program/ending.h"
#include "launcher/program/output.h"
#include "launcher/program/report.h"
#include "launcher/program/waiting.h"
#include "launcher/run_folder.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOK_PERIOD_US (500 * DULY_MILLISECOND)

/* The kernel counts a supervisor's own peak memory into that of each later command, so one that may
 * have held much output is not reused. */
#define MAX_OUTPUT_FOR_REUSE_BYTES (256 << 10)

typedef struct {
    Supervisor *supervisor;
    const Launch *launch;
    Command command; /* its pid is 0 once reaped */
    Output output;
    Report report;
    Ending ending;
    LaunchResult result;
    bool has_children;
    bool stop_requested;
} Run;

static bool is_connected(const Run *run)
{
    return run->supervisor->channel.fd >= 0;
}

static int64_t timeval_us(struct timeval time)
{
    return time.tv_sec * DULY_SECOND + time.tv_usec;
}

static void note_exit(Run *run, pid_t pid, int status, const struct rusage *usage)
{
    LaunchResult *result = &run->result;
    result->cpu_us += timeval_us(usage->ru_utime) + timeval_us(usage->ru_stime);
    result->peak_memory_bytes = MAX(result->peak_memory_bytes, usage->ru_maxrss * INT64_C(1024));
    if (pid != run->command.pid)
        return;
    run->command.pid = 0;
    result->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void reap(Run *run)
{
    child_signals_clear(run->supervisor->child_signals_fd);
    int status;
    struct rusage usage;
    pid_t pid;
    while ((pid = wait4(-1, &status, WNOHANG | __WALL, &usage)) > 0)
        note_exit(run, pid, status, &usage);
    run->has_children = pid == 0;
}

/* The launcher sends the next start only after this run's result, so it is not taken here. */
static void take_requests(Run *run)
{
    for (Message message; channel_take(&run->supervisor->channel, &message);)
        run->stop_requested |= message.header.type == MESSAGE_STOP;
}

/* Sleeps until something happens or `until_us`, and takes in what did. */
static void await_events(Run *run, int64_t until_us)
{
    Channel *channel = &run->supervisor->channel;
    struct pollfd fds[] = {
        {run->output.fd, POLLIN},
        {run->supervisor->child_signals_fd, POLLIN},
        {channel->fd, channel->outgoing.size > 0 ? POLLIN | POLLOUT : POLLIN},
    };
    wait_for_events(fds, sizeof fds / sizeof *fds, until_us);
    if (fds[0].revents)
        output_read(&run->output);
    if (fds[1].revents)
        reap(run);
    if ((fds[2].revents & ~POLLOUT) && !channel_receive(channel))
        channel_close(channel);
    take_requests(run);
}

/* Queues more only when the last has gone, which bounds the queue. Returns when to call again. */
static int64_t send_events(Run *run, int64_t now_us)
{
    Channel *channel = &run->supervisor->channel;
    if (!is_connected(run))
        return DULY_NEVER;
    if (channel->outgoing.size == 0) {
        output_queue(&run->output, channel, now_us);
        report_queue(&run->report, channel);
    }
    channel_flush(channel);
    if (channel->outgoing.size > 0)
        return DULY_NEVER;
    return report_has_more(&run->report) ? now_us : output_due_us(&run->output);
}

static void end_for(Run *run, LaunchEnd cause, int64_t now_us, int64_t kill_at_us)
{
    if (!run->ending.begun)
        run->result.end = cause;
    ending_request(&run->ending, run->command.pid, now_us, kill_at_us);
}

/* Returns when to call again. */
static int64_t enforce_limits(Run *run, int64_t now_us)
{
    int64_t timeout_at_us = time_add(run->command.started_monotonic_us, run->launch->timeout_us);
    int64_t after_grace_us = now_us + LAUNCH_GRACE_US;
    LeaseLimits lease = lease_limits(run->supervisor->setup->page, run->launch->lease_us);
    const struct {
        LaunchEnd cause;
        int64_t from_us, kill_at_us;
    } limits[] = {
        /* A command that was killed did not mean to leave its children running. */
        {LAUNCH_SIGNALLED, run->result.signal != 0 ? 0 : DULY_NEVER, after_grace_us},
        {LAUNCH_STOPPED, run->stop_requested ? 0 : DULY_NEVER, after_grace_us},
        {LAUNCH_TIMED_OUT, timeout_at_us, after_grace_us},
        {LAUNCH_LEASE_OVER, lease.terminate_at_us, lease.kill_at_us},
        {LAUNCH_LOST, is_connected(run) ? DULY_NEVER : 0, now_us},
    };
    int64_t next_us = DULY_NEVER;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        if (now_us >= limits[i].from_us)
            end_for(run, limits[i].cause, now_us, limits[i].kill_at_us);
        else
            next_us = MIN(next_us, limits[i].from_us);
    }
    int64_t step_us = ending_advance(&run->ending, run->command.pid, now_us);
    return MIN(next_us, step_us);
}

static void look_around(Run *run)
{
    report_look(&run->report, false);
    if (run->command.pid > 0) {
        run->command.entry.seen_ticks = process_ticks_now();
        launch_record_write(LAUNCHER_FD_RECORD, run->supervisor->slot, &run->command.entry);
    }
}

static bool is_over(const Run *run)
{
    bool exited_normally = !run->ending.begun && run->result.exit_code >= 0;
    return exited_normally || !run->has_children;
}

static void watch(Run *run)
{
    int64_t look_at_us = run->command.started_monotonic_us + LOOK_PERIOD_US;
    run->has_children = true;
    take_requests(run);
    while (!is_over(run)) {
        int64_t now_us = launch_monotonic_us();
        int64_t enforce_at_us = enforce_limits(run, now_us);
        if (now_us >= look_at_us) {
            look_around(run);
            look_at_us = now_us + LOOK_PERIOD_US;
        }
        int64_t send_at_us = send_events(run, now_us);
        await_events(run, MIN(look_at_us, MIN(enforce_at_us, send_at_us)));
    }
    if (!run->ending.begun)
        run->result.end = run->result.signal != 0 ? LAUNCH_SIGNALLED : LAUNCH_EXITED;
}

/* Returns once all is sent, or nobody is left to send it to. */
static void send_remaining(Run *run)
{
    while (is_connected(run)) {
        int64_t send_at_us = send_events(run, launch_monotonic_us());
        if (send_at_us == DULY_NEVER && run->supervisor->channel.outgoing.size == 0)
            return;
        await_events(run, send_at_us);
    }
}

static void send_result(Run *run, LaunchResult result, bool reusable)
{
    report_look(&run->report, true);
    send_remaining(run);
    report_close(&run->report);
    output_clear(&run->output);
    /* Without a launcher, the client may already have given the folder to another attempt. */
    bool has_launcher = is_connected(run) || getppid() == run->supervisor->setup->launcher;
    if (run->command.folder_fd >= 0 && has_launcher)
        result.left_files = run_folder_tidy(run->launch->run_dir, run->launch->report_name);
    /* Closed only now, so that its blocks are freed outside the parent folder's lock. */
    if (run->command.folder_fd >= 0)
        close(run->command.folder_fd);
    protocol_queue_result(&run->supervisor->channel, run->launch->id, &result, reusable);
    send_remaining(run);
}

static bool has_background(const Run *run)
{
    return run->has_children || run->output.fd >= 0;
}

/* Discards what background processes write, and keeps them apart from the launcher's own orphans.
 * Holds nothing of the service's meanwhile. */
static void keep_background(Run *run)
{
    channel_close(&run->supervisor->channel);
    close(LAUNCHER_FD_RECORD);
    TEMP_FAILURE_RETRY(chdir("/"));
    while (has_background(run))
        await_events(run, DULY_NEVER);
}

static bool finish(Run *run)
{
    run->result.started_monotonic_us = run->command.started_monotonic_us;
    run->result.ended_monotonic_us = launch_monotonic_us();
    if (run->command.entry.command > 0)
        launch_record_erase(LAUNCHER_FD_RECORD, run->supervisor->slot);
    output_seal(&run->output);

    bool stays = has_background(run);
    if (stays) {
        prctl(PR_SET_NAME, PROCESS_KEEPER_NAME);
        setpgid(0, 0);
    }
    bool reusable = !stays && run->output.total_bytes <= MAX_OUTPUT_FOR_REUSE_BYTES;
    send_result(run, run->result, reusable);
    if (stays)
        keep_background(run);
    return reusable && is_connected(run);
}

bool run_command(Supervisor *supervisor, const Launch *launch, int input_fd)
{
    char reason[COMMAND_MAX_REASON_BYTES];
    Run run = {supervisor, launch, .result.exit_code = -1};
    bool started = command_start(&run.command, supervisor, launch, input_fd, reason);
    run.output = (Output){.launch = launch, .fd = run.command.output_fd};
    run.report = (Report){.launch = launch, .folder_fd = run.command.folder_fd, .fd = -1};
    if (started) {
        watch(&run);
    } else {
        if (run.command.pid > 0)
            waitpid(run.command.pid, NULL, 0);
        run.result.end = run.command.lease_over ? LAUNCH_LEASE_OVER : LAUNCH_NOT_STARTED;
        run.result.message = reason;
    }
    return finish(&run);
}
