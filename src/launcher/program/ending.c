#include "launcher/program/ending.h"

#include "launcher/process_table.h"

#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

/* Most commands are one process group, and are gone before any search is needed. */
#define FIRST_SEARCH_PAUSE_US (20 * DULY_MILLISECOND)
#define MAX_SEARCH_PAUSE_US DULY_SECOND

/* The grace and the margin each take at most this part of a short lease. */
#define LEASE_PARTS 8

LeaseLimits lease_limits(const SharedPage *page, int64_t lease_us)
{
    int64_t end_us = time_add(atomic_load(&page->renewed_monotonic_us), lease_us);
    int64_t kill_at_us = end_us - MIN(LAUNCH_KILL_MARGIN_US, lease_us / LEASE_PARTS);
    return (LeaseLimits){kill_at_us - MIN(LAUNCH_GRACE_US, lease_us / LEASE_PARTS), kill_at_us};
}

static void signal_descendants(const Ending *ending)
{
    ProcessTable table;
    process_table_read_descendants(&table);
    pid_t self = getpid();
    for (size_t i = 0; i < table.count; i++) {
        if (table.processes[i].parent == self && !table.processes[i].chosen)
            process_table_choose_session(&table, table.processes[i].session);
    }
    process_table_choose_descendants(&table);
    for (size_t i = 0; i < table.count; i++) {
        const Process *process = &table.processes[i];
        if (process->chosen && ending->killing) {
            process_signal_group(process, SIGKILL);
        } else if (process->chosen && process->group != ending->terminated_group) {
            process_signal(process, SIGTERM);
            process_signal(process, SIGCONT);
        }
    }
    process_table_clear(&table);
}

/* Quick enough to catch a process that keeps forking and exiting, which a search is not. An
 * unreaped child's pid and group cannot have passed to anyone else. */
static void kill_child(pid_t child, void *context __attribute__((unused)))
{
    pid_t group = getpgid(child);
    kill(group > 1 && group != getpgrp() ? -group : child, SIGKILL);
}

void ending_request(Ending *ending, pid_t command, int64_t now_us, int64_t kill_at_us)
{
    if (ending->begun) {
        ending->kill_at_us = MIN(ending->kill_at_us, kill_at_us);
        return;
    }
    *ending = (Ending){.begun = true,
                       .terminated_group = command,
                       .kill_at_us = kill_at_us,
                       .search_at_us = now_us + FIRST_SEARCH_PAUSE_US};
    if (command > 0 && now_us < kill_at_us) {
        kill(-command, SIGTERM);
        kill(-command, SIGCONT);
    }
}

int64_t ending_advance(Ending *ending, pid_t command, int64_t now_us)
{
    if (!ending->begun)
        return DULY_NEVER;
    if (!ending->killing && now_us >= ending->kill_at_us) {
        ending->killing = true;
        ending->search_pause_us = FIRST_SEARCH_PAUSE_US;
        ending->search_at_us = now_us + FIRST_SEARCH_PAUSE_US;
        if (command > 0)
            kill(-command, SIGKILL);
    }
    if (ending->killing)
        process_visit_children(getpid(), kill_child, NULL);
    if (now_us >= ending->search_at_us) {
        signal_descendants(ending);
        ending->search_at_us = ending->killing ? now_us + ending->search_pause_us : DULY_NEVER;
        ending->search_pause_us = MIN(2 * ending->search_pause_us, MAX_SEARCH_PAUSE_US);
    }
    return ending->killing ? ending->search_at_us : MIN(ending->search_at_us, ending->kill_at_us);
}
