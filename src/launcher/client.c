#include "launcher/client.h"

#include "launcher/leftovers.h"
#include "launcher/protocol.h"
#include "launcher/run_folder.h"
#include "launcher/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define FIRST_SWEEP_PAUSE_US (10 * DULY_MILLISECOND)
#define MAX_SWEEP_PAUSE_US DULY_SECOND
#define MAX_VERDICTS_PER_DISPATCH 256

typedef enum {
    PENDING_HANDED_OVER,
    PENDING_ORPHANED, /* its launcher is dead, but its last messages may be unread */
    PENDING_LOST,     /* its processes are being ended */
    PENDING_JUDGED,   /* in `verdicts` */
} PendingState;

/* A launch that has not had its `ended`. */
typedef struct {
    uint64_t id;
    PendingState state;
    char *run_dir, *report_name;
    int64_t handed_monotonic_us;
    LaunchEnd verdict;
    char *reason;
    bool stop_sent;
} Pending;

struct Launcher {
    LauncherEvents events;
    pid_t owner;
    char *record_path;
    int record_fd, page_fd, epoll_fd, timer_fd;
    SharedPage *page;

    pid_t pid;
    Channel channel; /* closed while there is no process */
    bool hung_up;    /* what is queued then is for the next process */
    bool awaits_room;

    GHashTable *pending;    /* by id */
    GQueue verdicts;        /* of Pending, whose end the client itself has decided */
    int64_t sweep_pause_us; /* 0 unless a dead launcher's commands are being ended */
};

static void pending_free(void *data)
{
    Pending *pending = data;
    g_free(pending->run_dir);
    g_free(pending->report_name);
    g_free(pending->reason);
    g_free(pending);
}

static void wake_after(Launcher *launcher, int64_t delay_us)
{
    struct itimerspec timer = {
        .it_value = {delay_us / DULY_SECOND, delay_us % DULY_SECOND * 1000 + 1}};
    timerfd_settime(launcher->timer_fd, 0, &timer, NULL);
}

static bool watch(Launcher *launcher, int operation, int fd, uint32_t events)
{
    return epoll_ctl(launcher->epoll_fd, operation, fd, &(struct epoll_event){events}) == 0;
}

static void judge(Launcher *launcher, Pending *pending, LaunchEnd verdict)
{
    pending->state = PENDING_JUDGED;
    pending->verdict = verdict;
    g_queue_push_tail(&launcher->verdicts, pending);
    wake_after(launcher, 0);
}

static void refuse(Launcher *launcher, Pending *pending, const char *reason)
{
    pending->reason = g_strdup(reason);
    judge(launcher, pending, LAUNCH_NOT_STARTED);
}

static GPtrArray *pending_in_state(Launcher *launcher, PendingState state)
{
    GPtrArray *found = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, launcher->pending);
    for (void *pending; g_hash_table_iter_next(&iterator, NULL, &pending);) {
        if (((Pending *)pending)->state == state)
            g_ptr_array_add(found, pending);
    }
    return found;
}

static bool connect_process(Launcher *launcher, GError **error)
{
    int fd = launcher_spawn(launcher->record_fd, launcher->page_fd, &launcher->pid, error);
    if (fd < 0)
        return false;
    if (!watch(launcher, EPOLL_CTL_ADD, fd, EPOLLIN)) {
        error_set_errno(error, "Cannot watch the launcher");
        close(fd);
        g_free(launcher_reap(launcher->pid));
        return false;
    }
    launcher->channel.fd = fd;
    launcher->awaits_room = false;
    return true;
}

static bool ensure_process(Launcher *launcher)
{
    g_autoptr(GError) error = NULL;
    if (launcher->channel.fd >= 0 || connect_process(launcher, &error))
        return true;
    channel_close(&launcher->channel);
    g_autoptr(GPtrArray) unsent = pending_in_state(launcher, PENDING_HANDED_OVER);
    for (guint i = 0; i < unsent->len; i++)
        refuse(launcher, unsent->pdata[i], error->message);
    return false;
}

static void send_queued(Launcher *launcher)
{
    Channel *channel = &launcher->channel;
    if (launcher->hung_up || channel->outgoing.size == 0 || !ensure_process(launcher))
        return;
    channel_flush(channel);
    bool awaits_room = channel->outgoing.size > 0;
    if (awaits_room != launcher->awaits_room)
        watch(launcher, EPOLL_CTL_MOD, channel->fd, awaits_room ? EPOLLIN | EPOLLOUT : EPOLLIN);
    launcher->awaits_room = awaits_room;
}

static void note_hang_up(Launcher *launcher)
{
    if (launcher->hung_up)
        return;
    launcher->hung_up = true;
    bytes_clear(&launcher->channel.outgoing);
    g_autoptr(GPtrArray) handed = pending_in_state(launcher, PENDING_HANDED_OVER);
    for (guint i = 0; i < handed->len; i++)
        ((Pending *)handed->pdata[i])->state = PENDING_ORPHANED;
}

static void bury_process(Launcher *launcher)
{
    note_hang_up(launcher);
    watch(launcher, EPOLL_CTL_DEL, launcher->channel.fd, 0);
    close(launcher->channel.fd);
    launcher->channel.fd = -1;
    bytes_clear(&launcher->channel.incoming);
    launcher->hung_up = false;

    g_autofree char *reason = launcher_reap(launcher->pid);
    g_autoptr(GPtrArray) orphans = pending_in_state(launcher, PENDING_ORPHANED);
    if (orphans->len == 0)
        return;
    for (guint i = 0; i < orphans->len; i++) {
        Pending *pending = orphans->pdata[i];
        pending->state = PENDING_LOST;
        pending->reason = g_strdup(reason);
    }
    /* Each orphan's supervisor may yet write one slot past the record's end. */
    size_t written = launch_record_slot_count(launcher->record_fd);
    launcher->page->first_slot = MAX(written, launcher->page->first_slot) + orphans->len;
    launcher->sweep_pause_us = FIRST_SWEEP_PAUSE_US;
    wake_after(launcher, FIRST_SWEEP_PAUSE_US);
}

static void sweep(Launcher *launcher)
{
    if (!leftovers_end_recorded(launcher->record_fd, launcher->page->first_slot)) {
        wake_after(launcher, launcher->sweep_pause_us);
        launcher->sweep_pause_us = MIN(2 * launcher->sweep_pause_us, MAX_SWEEP_PAUSE_US);
        return;
    }
    launcher->sweep_pause_us = 0;
    for (size_t slot = 0; slot < launcher->page->first_slot; slot++)
        launch_record_erase(launcher->record_fd, slot);
    g_autoptr(GPtrArray) lost = pending_in_state(launcher, PENDING_LOST);
    for (guint i = 0; i < lost->len; i++)
        judge(launcher, lost->pdata[i], LAUNCH_LOST);
}

static void deliver_end(Launcher *launcher, Pending *pending, LaunchResult result)
{
    if (result.end == LAUNCH_LOST) {
        result.started_monotonic_us = pending->handed_monotonic_us;
        result.left_files = run_folder_tidy(pending->run_dir, pending->report_name);
    }
    /* The callback may use the id again. */
    g_hash_table_steal(launcher->pending, &pending->id);
    launcher->events.ended(launcher->events.context, pending->id, &result);
    pending_free(pending);
}

static void deliver_verdicts(Launcher *launcher)
{
    for (int i = 0; i < MAX_VERDICTS_PER_DISPATCH && launcher->verdicts.length > 0; i++) {
        Pending *pending = g_queue_pop_head(&launcher->verdicts);
        deliver_end(launcher, pending, launch_result_now(pending->verdict, pending->reason));
    }
    if (launcher->verdicts.length > 0)
        wake_after(launcher, 0);
}

static void deliver_lines(const LauncherEvents *events, const Message *message)
{
    const char *end = message->data + message->header.size;
    for (const char *start = message->data; start < end;) {
        const char *newline = memchr(start, '\n', end - start);
        size_t length = (newline ? newline : end) - start;
        size_t kept = length > 0 && start[length - 1] == '\r' ? length - 1 : length;
        g_autofree char *line = g_strndup(start, MIN(kept, LAUNCH_MAX_REPORT_LINE_BYTES));
        events->report(events->context, message->header.id, line);
        start = newline ? newline + 1 : end;
    }
}

static void deliver(Launcher *launcher, const Message *message)
{
    const LauncherEvents *events = &launcher->events;
    const MessageHeader *header = &message->header;
    Pending *pending = g_hash_table_lookup(launcher->pending, &header->id);
    if (!pending)
        return;
    if (header->type == MESSAGE_OUTPUT)
        events->output(events->context, header->id, header->number, message->data, header->size);
    else if (header->type == MESSAGE_REPORT)
        deliver_lines(events, message);
    else if (header->type == MESSAGE_ENDED)
        deliver_end(launcher, pending, protocol_read_result(message));
}

void launcher_dispatch(Launcher *launcher)
{
    if (launcher->channel.fd >= 0 && !channel_receive(&launcher->channel))
        bury_process(launcher);
    for (Message message; channel_take(&launcher->channel, &message);)
        deliver(launcher, &message);
    send_queued(launcher);

    uint64_t expirations;
    if (read(launcher->timer_fd, &expirations, sizeof expirations) <= 0)
        return;
    if (launcher->sweep_pause_us > 0)
        sweep(launcher);
    deliver_verdicts(launcher);
}

void launcher_start(Launcher *launcher, const Launch *launch)
{
    g_return_if_fail(!g_hash_table_contains(launcher->pending, &launch->id));
    if (launcher->channel.fd >= 0 && channel_hung_up(&launcher->channel))
        note_hang_up(launcher);

    Pending *pending = g_new(Pending, 1);
    *pending = (Pending){.id = launch->id,
                         .run_dir = g_strdup(launch->run_dir ? launch->run_dir : ""),
                         .report_name = g_strdup(launch->report_name ? launch->report_name : ""),
                         .handed_monotonic_us = launch_monotonic_us()};
    g_hash_table_insert(launcher->pending, &pending->id, pending);

    if (!launch->argv[0])
        refuse(launcher, pending, "The command is empty");
    else if (!protocol_queue_launch(&launcher->channel, launch))
        refuse(launcher, pending, "The command's arguments and environment are too long");
    else
        send_queued(launcher);
}

void launcher_stop(Launcher *launcher, uint64_t id)
{
    Pending *pending = g_hash_table_lookup(launcher->pending, &id);
    if (!pending || pending->state != PENDING_HANDED_OVER || pending->stop_sent)
        return;
    pending->stop_sent = true;
    channel_queue(&launcher->channel, (MessageHeader){.type = MESSAGE_STOP, .id = id}, NULL);
    send_queued(launcher);
}

void launcher_renew(Launcher *launcher, int64_t monotonic_us)
{
    atomic_store(&launcher->page->renewed_monotonic_us, monotonic_us);
}

int launcher_fd(const Launcher *launcher)
{
    return launcher->epoll_fd;
}

static bool open_page(Launcher *launcher)
{
    struct rlimit open_files;
    launcher->page_fd = memfd_create("duly-lease", MFD_CLOEXEC);
    if (launcher->page_fd < 0 || ftruncate(launcher->page_fd, sizeof(SharedPage)) != 0 ||
        getrlimit(RLIMIT_NOFILE, &open_files) != 0)
        return false;
    void *page =
        mmap(NULL, sizeof(SharedPage), PROT_READ | PROT_WRITE, MAP_SHARED, launcher->page_fd, 0);
    if (page == MAP_FAILED)
        return false;
    launcher->page = page;
    launcher->page->open_files_limit = open_files.rlim_cur;
    launcher_renew(launcher, launch_monotonic_us());
    return true;
}

static bool open_watches(Launcher *launcher)
{
    launcher->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    launcher->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    return launcher->epoll_fd >= 0 && launcher->timer_fd >= 0 &&
           watch(launcher, EPOLL_CTL_ADD, launcher->timer_fd, EPOLLIN);
}

Launcher *launcher_new(const char *record_path, const LauncherEvents *events, GError **error)
{
    g_autoptr(Launcher) launcher = g_new(Launcher, 1);
    *launcher = (Launcher){
        .events = *events,
        .owner = getpid(),
        .record_path = g_strdup(record_path),
        .record_fd = -1,
        .page_fd = -1,
        .epoll_fd = -1,
        .timer_fd = -1,
        .channel.fd = -1,
        .pending = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, pending_free),
    };
    if (!open_page(launcher) || !open_watches(launcher)) {
        error_set_errno(error, "Cannot prepare to start commands");
        return NULL;
    }
    int flags = O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
    launcher->record_fd = open(record_path, flags, S_IRUSR | S_IWUSR);
    if (launcher->record_fd < 0) {
        error_set_errno(error, "Cannot create %s", record_path);
        return NULL;
    }
    return g_steal_pointer(&launcher);
}

/* The socket stays open for as long as the process lives, which makes its pid safe to signal. */
static void end_process(Launcher *launcher)
{
    Channel *channel = &launcher->channel;
    if (!channel_hung_up(channel))
        kill(launcher->pid, SIGCONT);
    shutdown(channel->fd, SHUT_WR);
    struct pollfd socket = {channel->fd, POLLRDHUP};
    int patience_ms = 2 * LAUNCHER_EXIT_WAIT_US / DULY_MILLISECOND;
    if (TEMP_FAILURE_RETRY(poll(&socket, 1, patience_ms)) == 0)
        kill(launcher->pid, SIGKILL);
    g_free(launcher_reap(launcher->pid));
}

static void end_commands(Launcher *launcher)
{
    if (launcher->channel.fd >= 0)
        end_process(launcher);
    size_t slot_count = launch_record_slot_count(launcher->record_fd);
    int64_t deadline_us = launch_monotonic_us() + MAX_SWEEP_PAUSE_US;
    while (!leftovers_end_recorded(launcher->record_fd, slot_count)) {
        if (launch_monotonic_us() >= deadline_us)
            return;
        g_usleep(FIRST_SWEEP_PAUSE_US);
    }
    unlink(launcher->record_path);
}

void launcher_free(Launcher *launcher)
{
    if (!launcher)
        return;
    if (launcher->record_fd >= 0 && launcher->owner == getpid())
        end_commands(launcher);
    channel_close(&launcher->channel);
    int fds[] = {launcher->record_fd, launcher->page_fd, launcher->epoll_fd, launcher->timer_fd};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
    if (launcher->page)
        munmap(launcher->page, sizeof(SharedPage));
    g_queue_clear(&launcher->verdicts);
    g_hash_table_unref(launcher->pending);
    g_free(launcher->record_path);
    g_free(launcher);
}

bool launcher_end_leftovers(const char *record_path)
{
    int fd = open(record_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT;
    bool none = leftovers_end_recorded(fd, launch_record_slot_count(fd));
    close(fd);
    return none;
}
