/* A snapshot of /proc, in which processes are chosen and then signalled. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A supervisor's name, and the one it takes to stay for a finished run's background processes. */
#define PROCESS_SUPERVISOR_NAME "duly-supervisor"
#define PROCESS_KEEPER_NAME "duly-background"

typedef struct {
    pid_t pid, parent, group, session;
    uid_t user;
    int64_t start_ticks;
    bool dead;       /* a zombie */
    bool supervises; /* it has one of the names above */
    bool chosen;
    bool marker_known;
    uint64_t marker;
} Process;

typedef struct {
    Process *processes; /* by pid */
    size_t count;
} ProcessTable;

/* False if /proc cannot be read in full. Clear the table either way. */
bool process_table_read(ProcessTable *table);
void process_table_clear(ProcessTable *table);

/* A table with at least the caller's descendants, at a cost in proportion to their number where the
 * kernel lists children. It can miss a process whose parent or sibling exits meanwhile. */
void process_table_read_descendants(ProcessTable *table);

/* Calls `visit` for each child of the process. False if the kernel does not list them. */
bool process_visit_children(pid_t pid, void (*visit)(pid_t child, void *context), void *context);

/* NULL if the parent is not in the table. */
Process *process_table_parent(const ProcessTable *table, const Process *process);

/* Chooses a whole session, though never the caller's. A session can only be inherited, so every
 * member of a session that began within a run belongs to that run. */
void process_table_choose_session(ProcessTable *table, pid_t session);

/* Adds all descendants of the chosen, with their sessions. */
void process_table_choose_descendants(ProcessTable *table);

/* Does nothing if the pid has passed to another process since the snapshot. */
void process_signal(const Process *process, int signal);

/* The same for its process group, which also reaches children forked since the snapshot. */
void process_signal_group(const Process *process, int signal);

/* A hash of the DULY_RUN_DIR that the process was started with, or 0. */
uint64_t process_marker(Process *process);

/* The marker that `env` gives a process if it names `run_dir`, or 0. */
uint64_t process_marker_for(const char *const *env, const char *run_dir);

/* The present, on the clock of `start_ticks`. */
int64_t process_ticks_now(void);
