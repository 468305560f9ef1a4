#include "service/watch.h"

#include "base/path.h"

#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file has settled when it has been left alone this long; longer if it is still open. */
static const struct timeval SETTLING = {0, 300000};
static const struct timeval SETTLING_WHILE_OPEN = {5, 0};

/* For changes that give no event, such as on a network file system or through a swapped link. */
static const struct timeval LOOK_AGAIN = {60, 0};
static const struct timeval AFTER_STORE_FAILURE = {1, 0};

/* The service's loop stands still meanwhile. */
#define STORE_PATIENCE_US (2 * DULY_SECOND)

#define FOLDER_EVENTS (IN_CREATE | IN_DELETE | IN_MOVED_TO | IN_MOVED_FROM)
#define FILE_EVENTS (IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_MOVE_SELF)

typedef struct {
    const char *path;
    char *name;
    char *stamp; /* how the file was when it was last read */
    int watch_id;
    bool is_open, is_pending, is_told;
} Watched;

struct Watch {
    Node *node;
    Service *service;
    const ApplyOptions *options;
    WatchReport report;
    void *context;
    GArray *files;
    int fd; /* -1 without inotify, which leaves LOOK_AGAIN */
    struct event *readable, *timer;
};

static char *stamp_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                           (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/* The folder shows the file being replaced. Writes are watched on the file alone, since the store
 * or a log may lie beside it. */
static void subscribe(const Watch *watch, Watched *file)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    inotify_add_watch(watch->fd, folder, FOLDER_EVENTS);
    file->watch_id = inotify_add_watch(watch->fd, file->path, FILE_EVENTS);
}

static bool take_event(Watch *watch, const struct inotify_event *event)
{
    bool concerns_us = event->mask & IN_Q_OVERFLOW;
    for (guint i = 0; i < watch->files->len; i++) {
        Watched *file = &g_array_index(watch->files, Watched, i);
        /* Kubernetes swaps a link named "..data" to change the files of a folder. */
        if (event->len > 0 &&
            (g_str_equal(event->name, file->name) || g_str_equal(event->name, "..data"))) {
            file->is_open = false;
            subscribe(watch, file);
            concerns_us = true;
        } else if (event->wd == file->watch_id) {
            file->is_open = event->mask & IN_MODIFY;
            concerns_us = true;
        }
    }
    return concerns_us;
}

static void on_readable(evutil_socket_t fd, short what G_GNUC_UNUSED, void *context)
{
    Watch *watch = context;
    _Alignas(struct inotify_event) char events[16384];
    ssize_t size = read(fd, events, sizeof events);
    bool concerns_us = false, is_open = false;
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(events + at);
        concerns_us |= take_event(watch, event);
        at += (ssize_t)(sizeof *event + event->len);
    }
    for (guint i = 0; i < watch->files->len; i++)
        is_open |= g_array_index(watch->files, Watched, i).is_open;
    if (concerns_us)
        evtimer_add(watch->timer, is_open ? &SETTLING_WHILE_OPEN : &SETTLING);
}

typedef enum {
    APPLIED,
    REFUSED,
    STORE_FAILED
} Attempt;

static Attempt apply(Watch *watch, Watched *file)
{
    g_autoptr(GError) error = NULL;
    Db *db = watch->service->scheduler.db;
    int64_t patience_us = db->patience_us;
    db->patience_us = STORE_PATIENCE_US;
    g_autofree char *absolute = path_absolute(file->path);
    watch->service->followed_file = absolute;
    g_autoptr(json_t) result =
        files_apply(watch->service, (const char *[]){file->path, NULL}, watch->options, &error);
    watch->service->followed_file = NULL;
    db->patience_us = patience_us;
    file->is_pending = !json_member_is_true(result, "applied");
    if (!file->is_pending || !file->is_told)
        watch->report(watch->context, file->path, result, error);
    file->is_told = result;
    return !result ? STORE_FAILED : file->is_pending ? REFUSED : APPLIED;
}

static void find_changes(Watch *watch)
{
    for (guint i = 0; i < watch->files->len; i++) {
        Watched *file = &g_array_index(watch->files, Watched, i);
        g_autofree char *stamp = stamp_of(file->path);
        file->is_open = false;
        if (g_strcmp0(stamp, file->stamp) == 0)
            continue;
        run_set_text(&file->stamp, stamp);
        subscribe(watch, file);
        file->is_pending = true;
        file->is_told = false;
    }
}

/* Files are applied one by one, so that a bad edit of one holds up no other. One that was refused
 * may have needed another's job or calendar, so it is tried again after each success. */
static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Watch *watch = context;
    find_changes(watch);
    bool store_failed = false;
    for (bool made_progress = true; made_progress;) {
        made_progress = false;
        for (guint i = 0; i < watch->files->len && !store_failed; i++) {
            Watched *file = &g_array_index(watch->files, Watched, i);
            Attempt attempt = file->is_pending ? apply(watch, file) : REFUSED;
            made_progress |= attempt == APPLIED;
            store_failed |= attempt == STORE_FAILED;
        }
        if (made_progress)
            node_poke(watch->node);
    }
    evtimer_add(watch->timer, store_failed ? &AFTER_STORE_FAILURE : &LOOK_AGAIN);
}

static void watched_clear(void *data)
{
    g_free(((Watched *)data)->name);
    g_free(((Watched *)data)->stamp);
}

Watch *watch_new(Node *node, Service *service, const char *const *paths,
                 const ApplyOptions *options, WatchReport report, void *context)
{
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){node,
                     service,
                     options,
                     report,
                     context,
                     g_array_new(FALSE, FALSE, sizeof(Watched)),
                     inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    g_array_set_clear_func(watch->files, watched_clear);
    for (; *paths; paths++) {
        if (!g_file_test(*paths, G_FILE_TEST_IS_REGULAR))
            continue; /* a pipe can be read only once */
        Watched file = {*paths, g_path_get_basename(*paths)};
        subscribe(watch, &file);
        file.stamp = stamp_of(*paths);
        g_array_append_val(watch->files, file);
    }
    watch->timer = evtimer_new(node_loop(node), on_timer, watch);
    evtimer_add(watch->timer, &LOOK_AGAIN);
    if (watch->fd >= 0) {
        watch->readable =
            event_new(node_loop(node), watch->fd, EV_READ | EV_PERSIST, on_readable, watch);
        event_add(watch->readable, NULL);
    }
    return watch;
}

void watch_free(Watch *watch)
{
    g_clear_pointer(&watch->readable, event_free);
    event_free(watch->timer);
    if (watch->fd >= 0)
        close(watch->fd);
    g_array_unref(watch->files);
    g_free(watch);
}

void watch_reload(Watch *watch)
{
    for (guint i = 0; i < watch->files->len; i++)
        run_set_text(&g_array_index(watch->files, Watched, i).stamp, "");
    on_timer(-1, 0, watch);
}
