#include "launcher/leftovers.h"

#include "launcher/bytes.h"
#include "launcher/process_table.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_RECORD_SLOTS (1 << 20)
#define MAX_ANCESTORS 1024

/* Killing a parent cuts the trail to a child that it forked after the snapshot, so everything is
 * frozen and looked at again first. */
static const int SIGNAL_ROUNDS[] = {SIGSTOP, SIGSTOP, SIGKILL};

/* A later owner of the command's pid, and so every member of its session, started later. */
static bool was_seen_in_session(const Process *process, const RecordEntry *entry)
{
    return process->session == entry->command && process->start_ticks <= entry->seen_ticks;
}

static bool is_held_by_subreaper(const ProcessTable *table, const Process *process,
                                 const RecordEntry *entry)
{
    if (process->parent != entry->supervisor && process->parent != entry->launcher)
        return false;
    const Process *parent = process_table_parent(table, process);
    return parent && parent->start_ticks <= entry->started_ticks &&
           parent->session == entry->launcher && process->session != entry->launcher;
}

/* Chunks and attempts of one run share a marker, and the others' processes are to be spared. */
static bool descends_from_other_launch(const ProcessTable *table, Process *process,
                                       const RecordEntry *entry)
{
    for (int i = 0; i < MAX_ANCESTORS && (process = process_table_parent(table, process)); i++) {
        bool older = process->start_ticks < entry->started_ticks;
        if (process->supervises || (older && process_marker(process) == entry->marker))
            return true;
    }
    return false;
}

static bool is_marked(const ProcessTable *table, Process *process, const RecordEntry *entry)
{
    return entry->marker != 0 && process_marker(process) == entry->marker &&
           !descends_from_other_launch(table, process, entry);
}

static bool session_is_older(const ProcessTable *table, pid_t session, const RecordEntry *entry)
{
    for (size_t i = 0; i < table->count; i++) {
        const Process *member = &table->processes[i];
        if (member->session == session && member->start_ticks < entry->started_ticks)
            return true;
    }
    return false;
}

static void choose_run(ProcessTable *table, const RecordEntry *entry)
{
    for (size_t i = 0; i < table->count; i++) {
        Process *process = &table->processes[i];
        if (process->chosen || process->start_ticks < entry->started_ticks)
            continue;
        bool belongs = was_seen_in_session(process, entry) ||
                       is_held_by_subreaper(table, process, entry) ||
                       is_marked(table, process, entry);
        if (belongs && !session_is_older(table, process->session, entry))
            process_table_choose_session(table, process->session);
    }
}

/* True if there was nothing to signal. */
static bool signal_runs(const RecordEntry *entries, size_t count, uid_t author, int signal)
{
    ProcessTable table;
    bool none = process_table_read(&table);
    PidScope scope = pid_scope_current();
    for (size_t i = 0; i < count; i++) {
        if (memcmp(&entries[i].scope, &scope, sizeof scope) == 0)
            choose_run(&table, &entries[i]);
    }
    process_table_choose_descendants(&table);

    bool trusted = author == 0 || geteuid() != 0;
    for (size_t i = 0; i < table.count; i++) {
        const Process *process = &table.processes[i];
        if (!process->chosen || (!trusted && process->user != author))
            continue;
        (trusted ? process_signal_group : process_signal)(process, signal);
        none &= process->dead;
    }
    process_table_clear(&table);
    return none;
}

bool leftovers_end(const RecordEntry *entries, size_t count, uid_t author)
{
    bool none = true;
    for (size_t i = 0; count > 0 && i < sizeof SIGNAL_ROUNDS / sizeof *SIGNAL_ROUNDS; i++)
        none &= signal_runs(entries, count, author, SIGNAL_ROUNDS[i]);
    return none;
}

bool leftovers_end_recorded(int record_fd, size_t slot_count)
{
    struct stat status;
    if (fstat(record_fd, &status) != 0)
        return false;
    Bytes entries = {0};
    RecordEntry entry;
    for (size_t slot = 0; slot < MIN(slot_count, MAX_RECORD_SLOTS); slot++) {
        if (launch_record_read(record_fd, slot, &entry))
            bytes_append(&entries, &entry, sizeof entry);
    }
    bool none =
        leftovers_end((RecordEntry *)entries.memory, entries.size / sizeof entry, status.st_uid);
    bytes_clear(&entries);
    return none;
}
