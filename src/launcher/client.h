/* Starts and supervises commands through the duly-launcher program, which is spawned on first use.
 * One thread uses a Launcher. No call blocks on a command, and none touches the caller's signals,
 * environment or other children. */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "launcher/launch.h"

#include <sys/types.h>

typedef struct Launcher Launcher;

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
 * launcher_end_leftovers. Commands get the soft RLIMIT_NOFILE that holds at this call, and leases
 * count from it until the first launcher_renew. */
Launcher *launcher_new(const char *record_path, const LauncherEvents *events, GError **error);

/* Ends what still runs, waits for the launcher and removes the record, which stays only if some
 * process would not die. In a forked copy of the caller it only releases memory and descriptors. */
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
