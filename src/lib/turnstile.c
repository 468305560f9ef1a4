#include "lib/turnstile.h"

#include "base/text.h"
#include "engine/pace.h"

#include <fcntl.h>
#include <unistd.h>

/* The lock is held for a read and a write. */
#define LOCK_PATIENCE_US (100 * DULY_MILLISECOND)

static uint64_t hash_text(const char *text)
{
    return text_stable_hash(text, strlen(text));
}

/* Sums, since the order in which things were offered means nothing. */
static uint64_t hash_keys(json_t *object)
{
    uint64_t sum = 0;
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
        sum += hash_text(key);
    return sum;
}

static uint64_t hash_names(char **names)
{
    uint64_t sum = 0;
    for (; names && *names; names++)
        sum += hash_text(*names);
    return sum;
}

static char *file_name_of(const Duly *duly)
{
    uint64_t parts[] = {hash_text(node_choose_name(duly->node)), hash_names(duly->tags),
                        hash_names(duly->groups), hash_keys(duly->offer.handlers),
                        hash_keys(duly->offer.values)};
    return g_strdup_printf("checking-%016" G_GINT64_MODIFIER "x",
                           text_stable_hash((const char *)parts, sizeof parts));
}

/* Each check is a little later than it might be. Left to add up, that would make checks late for
 * jobs that are due on the minute, and now and then put two due times between them. So the clock's
 * next multiple of the interval counts if it is nearly as far. For seconds it always does. */
static DulyTime next_check_at(DulyTime checked_at, int64_t interval_us)
{
    DulyTime full_at = time_add(checked_at, interval_us);
    DulyTime round_at = pace_last_check(interval_us, full_at);
    bool is_near = round_at - checked_at >= PACE_LEAST_GAP_US(interval_us);
    return is_near || interval_us == DULY_SECOND ? round_at : full_at;
}

bool turnstile_pass(const Duly *duly, const Home *home, int64_t interval_us, bool *is_ours,
                    int64_t *wait_us, GError **error)
{
    g_autofree char *name = file_name_of(duly);
    int fd = home_take_lock(home, name, LOCK_PATIENCE_US, error);
    if (fd < 0)
        return false;
    DulyTime now = g_get_real_time(), checked_at = 0;
    /* A check in the future is from before the clock was set back. */
    *is_ours = pread(fd, &checked_at, sizeof checked_at, 0) != sizeof checked_at ||
               checked_at > now || checked_at < 0 || next_check_at(checked_at, interval_us) <= now;
    *wait_us = next_check_at(*is_ours ? now : checked_at, interval_us) - now;
    bool is_noted = !*is_ours || pwrite(fd, &now, sizeof now, 0) == sizeof now ||
                    error_set_errno(error, "cannot write %s/%s", home->folder, name);
    /* Closing alone would leave the lock with a child that was forked just now. */
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    close(fd);
    return is_noted;
}
