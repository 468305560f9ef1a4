/* Starts and supervises commands through the duly-launcher program, which is spawned on first use.
 * One thread uses a Launcher. No call blocks on a command, and none touches the caller's signals,
 * environment or other children. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#include <sys/types.h>

typedef struct Launcher Launcher;

typedef struct {
    uint64_t id; /* the caller's name for this launch, not in use by another */

    /* argv[0] is looked up in the PATH of `env` unless it has a slash. */
    const char *const *argv;
    const char *const *env; /* the whole environment */
    const char *dir;        /* entered as the command's user */
    const char *input;      /* or NULL for /dev/null */

    bool switch_user;
    uid_t uid;
    gid_t gid;
    const gid_t *groups;
    size_t group_count;

    /* Made if missing (its parent exists), private to the command's user, and removed afterwards
     * if it is empty. `report_name` in it is passed on as it grows, and then removed. */
    const char *run_dir;
    const char *report_name;

    int64_t timeout_us; /* or DULY_FOREVER */

    /* The command's processes are gone once this long has passed since the last launcher_renew,
     * and it does not start if that is so already. */
    int64_t lease_us;

    /* The first `head_bytes` of output all arrive. Past them, bytes may be left out, but never
     * any of the last `tail_bytes`. */
    int64_t head_bytes, tail_bytes;
} Launch;

typedef enum {
    LAUNCH_EXITED,
    LAUNCH_SIGNALLED,
    LAUNCH_NOT_STARTED,
    LAUNCH_TIMED_OUT,
    LAUNCH_STOPPED, /* by launcher_stop */
    LAUNCH_LEASE_OVER,
    LAUNCH_LOST, /* its supervisor died; its processes have been ended */
} LaunchEnd;

typedef struct {
    LaunchEnd end;
    int exit_code;       /* -1 unless the command exited */
    int signal;          /* 0 unless a signal ended it */
    const char *message; /* why it did not start */
    int64_t started_monotonic_us, ended_monotonic_us;
    int64_t cpu_us, peak_memory_bytes;
    bool left_files; /* run_dir is not empty */
} LaunchResult;

/* Called only from launcher_dispatch, and may call launcher_start and launcher_stop. Every launch
 * gets exactly one `ended`, after all else. */
typedef struct {
    /* Standard output and error as one stream; `offset` counts the bytes left out too. */
    void (*output)(void *context, uint64_t id, int64_t offset, const char *data, size_t size);
    /* One line of the report file, without its ending. */
    void (*report)(void *context, uint64_t id, const char *line);
    void (*ended)(void *context, uint64_t id, const LaunchResult *result);
    void *context;
} LauncherEvents;

/* `record_path` is a file, private to this Launcher, in which running commands are noted for
 * launcher_end_leftovers. */
Launcher *launcher_new(const char *record_path, const LauncherEvents *events, GError **error);

/* Ends what still runs, waits for the launcher and removes the record. */
void launcher_free(Launcher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launcher, launcher_free)

/* The same for the Launcher's life. When it is readable, call launcher_dispatch. */
int launcher_fd(const Launcher *launcher);
void launcher_dispatch(Launcher *launcher);

/* Copies `launch`. Failures arrive as LAUNCH_NOT_STARTED. */
void launcher_start(Launcher *launcher, const Launch *launch);

/* SIGTERM to all the command's processes, then SIGKILL to those that stay. */
void launcher_stop(Launcher *launcher, uint64_t id);

/* Leases now count from this reading of CLOCK_MONOTONIC. */
void launcher_renew(Launcher *launcher, int64_t monotonic_us);

/* Kills the commands, with their descendants, that another process's Launcher left running.
 * Returns true once none is left, and may be called again until then. */
bool launcher_end_leftovers(const char *record_path);
