#include "service/home.h"

#include "base/path.h"
#include "base/text.h"
#include "launcher/client.h"
#include "service/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only root switches user, and every account can reach this. It is not under /var/lib/duly, which
 * is likely to hold a store, and so to be private or another account's. */
#define SHARED_FOLDER "/var/lib/duly-runs"

#define LOCK_RETRY_US (5 * DULY_MILLISECOND)

char *home_state_folder(void)
{
    return g_build_filename(g_get_user_state_dir(), "duly", NULL);
}

char *home_record_path(const Home *home, int64_t process_id)
{
    return g_strdup_printf("%s/commands-%" G_GINT64_FORMAT, home->folder, process_id);
}

/* Each process locks the byte of the file `alive` that its id names. The kernel lets go when it
 * dies, however it dies, and no other process can come to have its id. */
static struct flock byte_of(int64_t process_id)
{
    return (struct flock){
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = process_id, .l_len = 1};
}

static bool is_alive(Neighbours *neighbours, int64_t process_id)
{
    const Home *home = (Home *)neighbours;
    struct flock lock = byte_of(process_id);
    return process_id == home->own_id || fcntl(home->alive_fd, F_OFD_GETLK, &lock) != 0 ||
           lock.l_type != F_UNLCK;
}

static bool end_leftovers(Neighbours *neighbours, int64_t process_id)
{
    g_autofree char *path = home_record_path((Home *)neighbours, process_id);
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    /* Root kills nothing on another account's say-so, and others cannot read root's record. The
     * launcher, which ends its commands when its client dies, is then all there is. */
    if (status.st_uid == geteuid() && !launcher_end_leftovers(path))
        return false;
    unlink(path);
    return true;
}

bool home_announce(Home *home, int64_t process_id, GError **error)
{
    struct flock lock = byte_of(process_id);
    if (fcntl(home->alive_fd, F_OFD_SETLK, &lock) != 0)
        return error_set_errno(error, "cannot lock %s/alive", home->folder);
    home->own_id = process_id;
    return true;
}

void home_withdraw(Home *home)
{
    struct flock lock = byte_of(home->own_id);
    lock.l_type = F_UNLCK;
    if (home->own_id)
        fcntl(home->alive_fd, F_OFD_SETLK, &lock);
    home->own_id = 0;
}

/* What root makes for another account's store must be that account's, or it would be locked out. */
static bool make_entry(const Home *home, const char *path, mode_t type, GError **error)
{
    int result = type == S_IFDIR ? mkdir(path, 0700) : mknod(path, S_IFREG | 0600, 0);
    if (result != 0)
        return errno == EEXIST || error_set_errno(error, "cannot create %s", path);
    bool is_foreign = geteuid() == 0 && home->store_owner != NO_STORE_OWNER;
    return !is_foreign || lchown(path, home->store_owner, (gid_t)-1) == 0 ||
           error_set_errno(error, "cannot hand over %s", path);
}

int home_open_file(const Home *home, const char *name, int flags, GError **error)
{
    g_autofree char *path = g_build_filename(home->folder, name, NULL);
    if (!make_entry(home, path, S_IFREG, error))
        return -1;
    int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0)
        error_set_errno(error, "cannot open %s", path);
    return fd;
}

int home_take_lock(const Home *home, const char *name, int64_t patience_us, GError **error)
{
    int fd = home_open_file(home, name, O_RDWR, error);
    if (fd < 0)
        return -1;
    struct flock lock = byte_of(0);
    for (int64_t deadline_us = g_get_monotonic_time() + patience_us;; g_usleep(LOCK_RETRY_US)) {
        if (fcntl(fd, F_OFD_SETLK, &lock) == 0)
            return fd;
        if (g_get_monotonic_time() >= deadline_us)
            break;
    }
    close(fd);
    error_set(error, DULY_ERROR_BUSY, "others have been %s for too long; try again", name);
    return -1;
}

/* A node's name may be too long for a file's, or have a slash. */
static char *name_tick_note(const char *node)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, node, -1);
    return g_strconcat("tick-", digest, NULL);
}

static bool note_tick(Neighbours *neighbours, const char *node, DulyTime time)
{
    g_autofree char *name = name_tick_note(node);
    int fd = home_open_file((Home *)neighbours, name, O_RDONLY | O_NONBLOCK, NULL);
    if (fd < 0)
        return false;
    struct timespec moment = {time / DULY_SECOND, time % DULY_SECOND * 1000};
    bool is_noted = futimens(fd, (struct timespec[]){moment, moment}) == 0;
    close(fd);
    return is_noted;
}

static DulyTime noted_tick(Neighbours *neighbours, const char *node)
{
    g_autofree char *name = name_tick_note(node);
    g_autofree char *path = g_build_filename(((Home *)neighbours)->folder, name, NULL);
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mtime * DULY_SECOND + status.st_mtim.tv_nsec / 1000
                                     : 0;
}

static Home *home_new(const char *folder, uid_t store_owner)
{
    Home *home = g_new(Home, 1);
    *home = (Home){
        .neighbours = {NULL, is_alive, end_leftovers},
        .folder = g_strdup(folder),
        .wake_path = g_build_filename(folder, "wake", NULL),
        .runs_folder = g_build_filename(folder, "runs", NULL),
        .shared_runs_folder = g_strdup_printf(SHARED_FOLDER "/%016" G_GINT64_MODIFIER "x",
                                              text_stable_hash(folder, strlen(folder))),
        .store_owner = store_owner,
        .alive_fd = -1,
    };
    return home;
}

bool home_make(Home *home, GError **error)
{
    g_autofree char *alive = g_build_filename(home->folder, "alive", NULL);
    if (!make_entry(home, home->folder, S_IFDIR, error) ||
        !make_entry(home, home->runs_folder, S_IFDIR, error) ||
        !make_entry(home, home->wake_path, S_IFREG, error) ||
        !make_entry(home, alive, S_IFREG, error))
        return false;
    home->alive_fd = open(alive, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    return home->alive_fd >= 0 || error_set_errno(error, "cannot open %s", alive);
}

static bool make_parent(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, 0700) == 0 ||
           error_set_errno(error, "cannot create %s", parent);
}

Home *home_locate_beside(const char *path, GError **error)
{
    struct stat status = {.st_uid = geteuid()};
    if (stat(path, &status) != 0 && !make_parent(path, error))
        return NULL;
    if (S_ISDIR(status.st_mode)) {
        error_set(error, DULY_ERROR_INVALID, "the store %s is a folder; name a file in it", path);
        return NULL;
    }
    /* Every way of naming the file must lead to one folder. */
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *absolute = real ? g_strdup(real) : path_absolute(path);
    g_autofree char *folder = g_strconcat(absolute, ".d", NULL);
    Home *home = home_new(folder, status.st_uid);
    home->neighbours.place = g_strdup("beside the store");
    home->neighbours.note_tick = note_tick;
    home->neighbours.noted_tick = noted_tick;
    return home;
}

/* A link is made with its content in one step, so processes that race agree on it. */
static char *read_place_id(const Home *home, GError **error)
{
    g_autofree char *path = g_build_filename(home->folder, "place", NULL);
    g_autofree char *fresh = g_uuid_string_random();
    if (symlink(fresh, path) == 0 || errno == EEXIST)
        return g_file_read_link(path, error);
    error_set_errno(error, "cannot create %s", path);
    return NULL;
}

Home *home_open_for_url(const char *url, GError **error)
{
    g_autofree char *state = home_state_folder();
    g_autofree char *folder = g_strdup_printf("%s/store-%016" G_GINT64_MODIFIER "x", state,
                                              text_stable_hash(url, strlen(url)));
    Home *home = home_new(folder, NO_STORE_OWNER);
    g_autofree char *id =
        make_parent(folder, error) && home_make(home, error) ? read_place_id(home, error) : NULL;
    if (!id) {
        home_free(home);
        return NULL;
    }
    /* With the host in it, a folder that was copied to another machine is another place. */
    g_autofree char *host = machine_identity();
    home->neighbours.place = g_strconcat(host, " ", id, NULL);
    return home;
}

void home_free(Home *home)
{
    if (home->alive_fd >= 0)
        close(home->alive_fd);
    g_free((char *)home->neighbours.place);
    g_free(home->folder);
    g_free(home->wake_path);
    g_free(home->runs_folder);
    g_free(home->shared_runs_folder);
    g_free(home);
}
