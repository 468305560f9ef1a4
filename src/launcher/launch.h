/* A command to start and how it ended, as both the client and duly-launcher see them. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* From SIGTERM to SIGKILL. */
#define LAUNCH_GRACE_US (5 * DULY_SECOND)

/* How long before a lease's end SIGKILL is sent. */
#define LAUNCH_KILL_MARGIN_US (500 * DULY_MILLISECOND)

/* A longer line of the report file is cut to this, so a line of this length may not be whole. */
#define LAUNCH_MAX_REPORT_LINE_BYTES 65536

/* Arguments, environment, paths and groups together. The input is not counted. */
#define LAUNCH_MAX_REQUEST_BYTES (8 << 20)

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
     * if it is empty. `report_name` in it is passed on as it grows, and then removed. Where
     * `env` has DULY_RUN_DIR with this value, launcher_end_leftovers knows descendants by it. */
    const char *run_dir;
    const char *report_name;

    int64_t timeout_us; /* or DULY_FOREVER */

    /* The command's processes are gone once this long has passed since the last launcher_renew,
     * and it does not start if that is so already. SIGTERM comes earlier by up to a quarter of it,
     * and by no more than LAUNCH_GRACE_US and LAUNCH_KILL_MARGIN_US together. */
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
    const char *message; /* why it did not start or was lost, else NULL */
    int64_t started_monotonic_us, ended_monotonic_us;
    int64_t cpu_us, peak_memory_bytes;
    bool left_files; /* run_dir is not empty */
} LaunchResult;
