/* What tasks.c, which runs tasks, shares with task.c, which serves their functions. */
#pragma once

#include "kinds/crew.h"
#include "kinds/tasks.h"

typedef enum {
    STOP_NONE,
    STOP_ASKED,
    STOP_TIMEOUT,
    STOP_LEASE,
} StopCause;

/* What a chunk leaves for the next. */
typedef struct {
    void *state;
    GDestroyNotify destroy;
    int64_t run_id, attempt, chunk; /* of the call that may have it */
    int64_t expires_us;
} Kept;

struct Tasks {
    TasksOptions options;
    struct event *news;
    struct event *rouse; /* wakes the crew, once for all the tasks that a step starts */
    Crew *crew, *housekeeper;
    GHashTable *by_token; /* all tasks; the loop's */
    GQueue waiting;       /* for a thread; the loop's */

    GMutex lock; /* for the rest, and for the like in each Task */
    GCond clock_changed, output_taken;
    GPtrArray *running; /* changed only by the loop */
    GPtrArray *kept;
    int64_t renewed_us;
    GThread *watchdog;
    int64_t watchdog_wakes_us;
    Crew *disposal; /* destroys what was kept in vain, which may block */
    bool is_closing;
    bool has_news; /* the loop has been woken, and has not yet looked */
};

struct Task {
    Tasks *tasks;
    Call *call; /* other threads read only its job, declarations and secrets */
    Run run;    /* the call's as it began, whose text it borrows */
    TaskFacts facts;
    TaskFunction function;
    TaskDone done;
    const void *context;
    int64_t deadline_us;

    /* Its thread's, until it has ended. */
    Kept *inherited, *left;
    char *folder; /* see task_folder_path */
    bool may_have_files;
    GError *failure;
    Outcome outcome;

    /* Under the lock. */
    gint stop; /* a StopCause, which may also be read atomically */
    TaskCancel cancel;
    void *cancel_data;
    GThread *canceller;
    GString *output; /* NULL, like `reports`, until the task has said something */
    GPtrArray *reports;
    size_t pending_bytes;
    bool has_cursor, has_question, has_ended;
};

/* These two want the lock held. The first stops the task if its time or its lease is up, and
 * returns when that will be. The second starts its `cancel`, if the task has been stopped. */
int64_t task_check_clock(Task *task, int64_t now_us);
void task_cancel_if_stopped(Task *task);

/* So does this. */
void tasks_wake_loop(Tasks *tasks);

/* For the task's thread. The folder may not exist. */
const char *task_folder_path(Task *task);

void kept_free(Kept *kept);
