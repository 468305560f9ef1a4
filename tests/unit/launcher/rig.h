/* A Launcher in a folder of its own, and what its commands did. */
#pragma once

#include "launcher/client.h"
#include "testing.h"

#define RIG_PATIENCE_US (30 * DULY_SECOND)
#define RIG_HEAD_BYTES (1 << 20)
#define RIG_TAIL_BYTES (64 << 10)

/* Shell for a process that notes its pid in the file `name` and stays. */
#define SLEEPER(name) "sh -c 'echo $$ >" name "; exec sleep 100'"
#define UNTIL_EXISTS(name) "until [ -s " name " ]; do sleep 0.01; done; "

typedef struct {
    Launch launch;
    const char *argv[4], *env[4];
    GString *output;
    int64_t output_end; /* the offset after the last byte */
    GPtrArray *lines;
    bool ended;
    LaunchResult result;
} Trial;

typedef struct {
    char *folder, *record_path;
    Launcher *launcher;
    GPtrArray *trials; /* by id */
    GStringChunk *strings;
} Rig;

/* g_test_init, with DULY_LAUNCHER set to the program of this build. */
void rig_init_tests(int *argc, char ***argv);

Rig *rig_new(void);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* Frees the Launcher and keeps the rest. */
void rig_close(Rig *rig);

/* These last as long as the rig. */
const char *rig_path(Rig *rig, const char *name);
Trial *rig_prepare(Rig *rig, const char *script);

Trial *rig_start(Rig *rig, const char *script);
Trial *rig_run(Rig *rig, const char *script);
void rig_run_prepared(Rig *rig, Trial *trial);

/* Dispatches once, after waiting a moment for something to dispatch. */
void rig_turn(Rig *rig);

void rig_write(Rig *rig, const char *name, const char *text);

/* Waits, without dispatching, for a command to write a pid to the file. */
pid_t rig_await_pid(Rig *rig, const char *name);

/* A command with a descendant of each kind that is hard to find or to end. */
#define FAMILY_SIZE 5
typedef struct {
    pid_t pids[FAMILY_SIZE]; /* the command's first */
} Family;
Trial *rig_prepare_family(Rig *rig, bool ignores_sigterm);
Family rig_await_family(Rig *rig);
guint count_alive(const Family *family);

bool is_alive(pid_t pid);
pid_t parent_of(pid_t pid);

/* A number from /proc/PID/status, or -1. */
int64_t status_number(pid_t pid, const char *key);

/* Zombies too. */
guint count_children(pid_t pid);
guint count_descriptors(pid_t pid);

#define REPEAT_UNTIL(condition, step)                                                              \
    for (int64_t give_up_us = g_get_monotonic_time() + RIG_PATIENCE_US; !(condition); (step))      \
    g_assert_cmpint(g_get_monotonic_time(), <, give_up_us)

#define WAIT_UNTIL(condition) REPEAT_UNTIL(condition, g_usleep(2 * DULY_MILLISECOND))
#define DISPATCH_UNTIL(rig, condition) REPEAT_UNTIL(condition, rig_turn(rig))
