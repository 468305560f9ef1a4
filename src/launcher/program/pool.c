#include "launcher/program/pool.h"

#include "launcher/leftovers.h"
#include "launcher/program/waiting.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough for a job that runs every second to find its supervisor again. */
#define IDLE_LIFE_US (2 * DULY_SECOND)
#define SWEEP_PAUSE_US (50 * DULY_MILLISECOND)
#define SUPERVISOR_EXIT_WAIT_US DULY_SECOND
#define MAX_READS_PER_TURN 16

/* Its index is its slot in the record. It is free once it is neither connected nor busy. */
typedef struct {
    Channel channel;
    pid_t pid; /* 0 once reaped */
    bool busy;
    uint64_t launch_id;
    int64_t idle_since_us;
} Member;

struct Pool {
    const SupervisorSetup *setup;
    Channel *client;
    int epoll_fd;
    size_t first_slot;
    Member *members;
    size_t count;
    int64_t dismiss_at_us, sweep_at_us;
};

Pool *pool_new(const SupervisorSetup *setup, Channel *client)
{
    int epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (epoll_fd < 0)
        return NULL;
    Pool *pool = array_resize(NULL, 1, sizeof *pool);
    *pool = (Pool){.setup = setup,
                   .client = client,
                   .epoll_fd = epoll_fd,
                   .first_slot = setup->page->first_slot,
                   .dismiss_at_us = DULY_NEVER,
                   .sweep_at_us = DULY_NEVER};
    return pool;
}

int pool_fd(const Pool *pool)
{
    return pool->epoll_fd;
}

static bool is_idle(const Member *member)
{
    return !member->busy && member->channel.fd >= 0;
}

static bool is_lost(const Member *member)
{
    return member->busy && member->pid == 0;
}

static void disconnect(Pool *pool, Member *member)
{
    if (member->channel.fd >= 0)
        epoll_ctl(pool->epoll_fd, EPOLL_CTL_DEL, member->channel.fd, NULL);
    channel_close(&member->channel);
}

static size_t free_index(Pool *pool)
{
    for (size_t i = 0; i < pool->count; i++) {
        if (!pool->members[i].busy && pool->members[i].channel.fd < 0)
            return i;
    }
    pool->members = array_resize(pool->members, pool->count + 1, sizeof(Member));
    pool->members[pool->count] = (Member){.channel.fd = -1};
    return pool->count++;
}

/* NULL with errno on failure. */
static Member *fork_member(Pool *pool)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    size_t index = free_index(pool);
    Member *member = &pool->members[index];
    struct epoll_event event = {EPOLLIN, {.u64 = index}};
    pid_t pid = epoll_ctl(pool->epoll_fd, EPOLL_CTL_ADD, ends[0], &event) == 0 ? fork() : -1;
    if (pid == 0)
        supervisor_main(pool->setup, ends[1], pool->first_slot + index);
    int reason = errno;
    close(ends[1]);
    *member = (Member){.channel.fd = ends[0], .pid = pid};
    if (pid > 0)
        return member;
    disconnect(pool, member);
    errno = reason;
    return NULL;
}

/* The lowest idle one, so that the rest grow old when there is less work. */
static Member *assign(Pool *pool, uint64_t id)
{
    Member *member = NULL;
    for (size_t i = 0; i < pool->count && !member; i++) {
        if (is_idle(&pool->members[i]))
            member = &pool->members[i];
    }
    if (member || (member = fork_member(pool))) {
        member->busy = true;
        member->launch_id = id;
        return member;
    }
    char reason[128];
    snprintf(reason, sizeof reason, "Cannot start a supervisor: %s", strerror(errno));
    LaunchResult result = launch_result_now(LAUNCH_NOT_STARTED, reason);
    protocol_queue_result(pool->client, id, &result, false);
    return NULL;
}

static Member *find_launch(Pool *pool, uint64_t id)
{
    for (size_t i = 0; i < pool->count; i++) {
        if (pool->members[i].busy && pool->members[i].launch_id == id)
            return &pool->members[i];
    }
    return NULL;
}

/* Waiting here is safe: a supervisor reads a request and its input before it does anything else. */
void pool_pass_request(Pool *pool, const Message *message)
{
    uint64_t id = message->header.id;
    bool starts = message->header.type == MESSAGE_START;
    Member *member = starts ? assign(pool, id) : find_launch(pool, id);
    if (!member || member->channel.fd < 0)
        return;
    channel_queue(&member->channel, message->header, message->data);
    channel_flush_all(&member->channel);
}

static void release(Pool *pool, Member *member, bool reusable)
{
    member->busy = false;
    if (!reusable || member->pid == 0) {
        disconnect(pool, member);
        return;
    }
    member->idle_since_us = launch_monotonic_us();
    pool->dismiss_at_us = MIN(pool->dismiss_at_us, member->idle_since_us + IDLE_LIFE_US);
}

static void pass_events_of(Pool *pool, Member *member)
{
    if (!channel_receive(&member->channel)) {
        disconnect(pool, member);
        if (is_lost(member))
            pool->sweep_at_us = 0;
        return;
    }
    for (Message message; channel_take(&member->channel, &message);) {
        channel_queue(pool->client, message.header, message.data);
        if (message.header.type == MESSAGE_ENDED)
            release(pool, member, message.header.number);
    }
}

void pool_pass_events(Pool *pool)
{
    struct epoll_event events[MAX_READS_PER_TURN];
    int count = epoll_wait(pool->epoll_fd, events, MAX_READS_PER_TURN, 0);
    for (int i = 0; i < count; i++)
        pass_events_of(pool, &pool->members[events[i].data.u64]);
}

static void note_exit(Pool *pool, Member *member)
{
    member->pid = 0;
    if (member->busy)
        pool->sweep_at_us = 0;
    else
        disconnect(pool, member);
}

void pool_reap(Pool *pool)
{
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;) {
        for (size_t i = 0; i < pool->count; i++) {
            if (pool->members[i].pid == pid)
                note_exit(pool, &pool->members[i]);
        }
    }
}

static void dismiss_idle(Pool *pool, int64_t now_us)
{
    pool->dismiss_at_us = DULY_NEVER;
    for (size_t i = 0; i < pool->count; i++) {
        Member *member = &pool->members[i];
        if (!is_idle(member))
            continue;
        if (now_us >= member->idle_since_us + IDLE_LIFE_US)
            disconnect(pool, member);
        else
            pool->dismiss_at_us = MIN(pool->dismiss_at_us, member->idle_since_us + IDLE_LIFE_US);
    }
}

/* The launcher is a subreaper too, so a dead supervisor's descendants are now its own. */
static bool end_lost_commands(Pool *pool)
{
    Bytes entries = {0};
    RecordEntry entry;
    for (size_t i = 0; i < pool->count; i++) {
        if (is_lost(&pool->members[i]) &&
            launch_record_read(LAUNCHER_FD_RECORD, pool->first_slot + i, &entry))
            bytes_append(&entries, &entry, sizeof entry);
    }
    bool none =
        leftovers_end((RecordEntry *)entries.memory, entries.size / sizeof entry, geteuid());
    bytes_clear(&entries);
    return none;
}

static void sweep(Pool *pool)
{
    if (!end_lost_commands(pool)) {
        pool->sweep_at_us = launch_monotonic_us() + SWEEP_PAUSE_US;
        return;
    }
    pool->sweep_at_us = DULY_NEVER;
    for (size_t i = 0; i < pool->count; i++) {
        Member *member = &pool->members[i];
        if (!is_lost(member))
            continue;
        launch_record_erase(LAUNCHER_FD_RECORD, pool->first_slot + i);
        if (member->channel.fd >= 0)
            continue; /* its last messages come first, and may hold the real result */
        LaunchResult result = launch_result_now(LAUNCH_LOST, "The command's supervisor died");
        protocol_queue_result(pool->client, member->launch_id, &result, false);
        member->busy = false;
    }
}

void pool_do_chores(Pool *pool)
{
    int64_t now_us = launch_monotonic_us();
    if (now_us >= pool->dismiss_at_us)
        dismiss_idle(pool, now_us);
    if (now_us >= pool->sweep_at_us)
        sweep(pool);
}

int64_t pool_next_chore_us(const Pool *pool)
{
    return MIN(pool->dismiss_at_us, pool->sweep_at_us);
}

/* Those that stay for background processes have left the launcher's process group. */
static bool supervisors_remain(void)
{
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    return waitpid(0, NULL, WNOHANG) >= 0;
}

static void pause_for_children(int child_signals_fd)
{
    struct pollfd signals = {child_signals_fd, POLLIN};
    wait_for_events(&signals, 1, launch_monotonic_us() + SWEEP_PAUSE_US);
    child_signals_clear(child_signals_fd);
}

void pool_end(Pool *pool, int child_signals_fd)
{
    for (size_t i = 0; i < pool->count; i++)
        disconnect(pool, &pool->members[i]);
    kill(0, SIGCONT);
    int64_t start_us = launch_monotonic_us();
    while (supervisors_remain() && launch_monotonic_us() < start_us + SUPERVISOR_EXIT_WAIT_US)
        pause_for_children(child_signals_fd);
    while (!leftovers_end_recorded(LAUNCHER_FD_RECORD, pool->first_slot + pool->count) &&
           launch_monotonic_us() < start_us + LAUNCHER_EXIT_WAIT_US)
        pause_for_children(child_signals_fd);
    supervisors_remain();
}
