#include "launcher/process_table.h"

#include "launcher/bytes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MARKER_PREFIX "DULY_RUN_DIR="
#define MAX_DESCENDANTS_PER_WALK 65536
#define NANOSECONDS_PER_SECOND 1000000000

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    FIELD_PARENT = 4,
    FIELD_GROUP = 5,
    FIELD_SESSION = 6,
    FIELD_THREADS = 20,
    FIELD_START = 22,
};

static bool parse_stat(const char *text, Process *process)
{
    /* The name may itself hold brackets and spaces. */
    const char *name = strchr(text, '('), *name_end = strrchr(text, ')');
    if (!name || !name_end || strlen(name_end) < sizeof ") S")
        return false;
    char state = name_end[2];
    char *cursor = (char *)name_end + strlen(") S");
    int64_t fields[FIELD_START + 1];
    for (int field = FIELD_PARENT; field <= FIELD_START; field++)
        fields[field] = strtoll(cursor, &cursor, 10);

    process->parent = fields[FIELD_PARENT];
    process->group = fields[FIELD_GROUP];
    process->session = fields[FIELD_SESSION];
    process->start_ticks = fields[FIELD_START];
    /* A process whose first thread has exited shows as a zombie while the others run. */
    process->dead = (state == 'Z' || state == 'X') && fields[FIELD_THREADS] <= 1;
    process->supervises = strstr(text, "(" PROCESS_SUPERVISOR_NAME ")") == name ||
                          strstr(text, "(" PROCESS_KEEPER_NAME ")") == name;
    return true;
}

static bool read_process(pid_t pid, Process *process)
{
    char path[32], text[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat status;
    ssize_t size = fstat(fd, &status) == 0 ? read(fd, text, sizeof text - 1) : -1;
    close(fd);
    if (size <= 0)
        return false;
    text[size] = '\0';
    *process = (Process){.pid = pid, .user = status.st_uid};
    return parse_stat(text, process);
}

static int compare_pids(const void *left, const void *right)
{
    return ((const Process *)left)->pid - ((const Process *)right)->pid;
}

static ProcessTable table_of(Bytes found)
{
    ProcessTable table = {(Process *)found.memory, found.size / sizeof(Process)};
    if (table.count > 0)
        qsort(table.processes, table.count, sizeof(Process), compare_pids);
    return table;
}

bool process_table_read(ProcessTable *table)
{
    *table = (ProcessTable){0};
    DIR *proc = opendir("/proc");
    if (!proc)
        return false;
    Bytes found = {0};
    bool complete = true;
    for (const struct dirent *entry; (entry = readdir(proc));) {
        pid_t pid = strtol(entry->d_name, NULL, 10);
        Process process;
        errno = 0;
        if (pid > 0 && read_process(pid, &process))
            bytes_append(&found, &process, sizeof process);
        else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM)
            complete = false;
    }
    closedir(proc);
    *table = table_of(found);
    return complete && table->count > 0;
}

bool process_visit_children(pid_t pid, void (*visit)(pid_t child, void *context), void *context)
{
    char pattern[48];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/children", pid);
    glob_t lists = {0};
    bool listed = glob(pattern, GLOB_NOSORT, NULL, &lists) == 0;
    for (size_t i = 0; listed && i < lists.gl_pathc; i++) {
        FILE *list = fopen(lists.gl_pathv[i], "re");
        if (!list)
            continue;
        for (char word[16]; fscanf(list, "%15s", word) == 1;)
            visit(strtol(word, NULL, 10), context);
        fclose(list);
    }
    globfree(&lists);
    return listed;
}

static void append_process(pid_t pid, void *found)
{
    Process process;
    if (read_process(pid, &process))
        bytes_append(found, &process, sizeof process);
}

void process_table_read_descendants(ProcessTable *table)
{
    Bytes found = {0};
    if (!process_visit_children(getpid(), append_process, &found)) {
        process_table_read(table);
        return;
    }
    for (size_t i = 0; i < found.size / sizeof(Process) && i < MAX_DESCENDANTS_PER_WALK; i++)
        process_visit_children(((Process *)found.memory)[i].pid, append_process, &found);
    *table = table_of(found);
}

void process_table_clear(ProcessTable *table)
{
    free(table->processes);
    *table = (ProcessTable){0};
}

Process *process_table_parent(const ProcessTable *table, const Process *process)
{
    Process key = {.pid = process->parent};
    Process *parent = bsearch(&key, table->processes, table->count, sizeof key, compare_pids);
    return parent && parent->start_ticks <= process->start_ticks ? parent : NULL;
}

void process_table_choose_session(ProcessTable *table, pid_t session)
{
    if (session <= 0 || session == getsid(0))
        return;
    for (size_t i = 0; i < table->count; i++)
        table->processes[i].chosen |= table->processes[i].session == session;
}

void process_table_choose_descendants(ProcessTable *table)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < table->count; i++) {
            const Process *process = &table->processes[i];
            const Process *parent = process->chosen ? NULL : process_table_parent(table, process);
            if (parent && parent->chosen) {
                process_table_choose_session(table, process->session);
                grew |= process->chosen;
            }
        }
    }
}

static bool read_again(const Process *process, Process *current)
{
    return read_process(process->pid, current) && current->start_ticks == process->start_ticks;
}

void process_signal(const Process *process, int signal)
{
    Process current;
    if (read_again(process, &current))
        kill(current.pid, signal);
}

void process_signal_group(const Process *process, int signal)
{
    Process current;
    if (read_again(process, &current))
        kill(current.group > 1 ? -current.group : current.pid, signal);
}

static const char *marker_value(const char *variable)
{
    size_t length = strlen(MARKER_PREFIX);
    return strncmp(variable, MARKER_PREFIX, length) == 0 ? variable + length : NULL;
}

/* FNV-1a, made odd so that it is never 0. */
static uint64_t hash_marker(const char *value)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    while (*value)
        hash = (hash ^ (unsigned char)*value++) * UINT64_C(0x100000001b3);
    return hash << 1 | 1;
}

static uint64_t read_marker(pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *variable = NULL;
    size_t capacity = 0;
    const char *value = NULL;
    while (!value && getdelim(&variable, &capacity, '\0', file) > 0)
        value = marker_value(variable);
    uint64_t marker = value ? hash_marker(value) : 0;
    free(variable);
    fclose(file);
    return marker;
}

uint64_t process_marker(Process *process)
{
    if (!process->marker_known)
        process->marker = read_marker(process->pid);
    process->marker_known = true;
    return process->marker;
}

uint64_t process_marker_for(const char *const *env, const char *run_dir)
{
    for (; *env && *run_dir; env++) {
        const char *value = marker_value(*env);
        if (value && strcmp(value, run_dir) == 0)
            return hash_marker(value);
    }
    return 0;
}

int64_t process_ticks_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    int64_t ticks_per_second = sysconf(_SC_CLK_TCK);
    return now.tv_sec * ticks_per_second + now.tv_nsec * ticks_per_second / NANOSECONDS_PER_SECOND;
}
