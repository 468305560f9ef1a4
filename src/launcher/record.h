/* The file in which running commands are noted, one fixed slot for each supervisor. It has to
 * outlast processes, not the kernel, so it is never synced. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Where pids and start times have their meaning. */
typedef struct {
    char boot_id[40];
    uint64_t pid_namespace;
} PidScope;

typedef struct {
    PidScope scope;
    pid_t launcher, supervisor;
    int64_t command; /* its pid and session; 0 in a free slot */

    /* The command started no sooner than the first, and still had its pid at the second. */
    int64_t started_ticks, seen_ticks;
    uint64_t marker;
} RecordEntry;

PidScope pid_scope_current(void);

/* Sets errno on failure. Safe between vfork and exec. */
bool launch_record_write(int fd, size_t slot, const RecordEntry *entry);
void launch_record_erase(int fd, size_t slot);

/* False if the slot is free. */
bool launch_record_read(int fd, size_t slot, RecordEntry *entry);

size_t launch_record_slot_count(int fd);
