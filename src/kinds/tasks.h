/* The threads of a node's tasks. Each task has one to itself while it runs, and one more watches
 * the clock for them all; a node that has run no task has none. */
#pragma once

#include "kinds/keyring.h"
#include "kinds/task.h"

/* Further tasks wait for one of these to end. */
#define TASKS_MAX_THREADS 256

typedef struct {
    const char *runs_folder;
    const char *store_location;
    RunAsPolicy run_as;
    const char *shared_runs_folder; /* see CommandsOptions */
    const Keyring *keyring;         /* the loop's: a task may only copy it */
} TasksOptions;

const TasksOptions *task_node_options(const Task *task);

/* Borrows what `options` points to. */
Tasks *tasks_new(struct event_base *loop, const TasksOptions *options, GError **error);

/* Tells the tasks that are left to stop, and waits for them. Their calls are not ended. */
void tasks_free(Tasks *tasks);

void tasks_renew(Tasks *tasks, int64_t monotonic_us);

/* task_may_use_files and task_path, for a kind that works on the loop's thread. */
bool tasks_may_use_files(const Tasks *tasks, GError **error);
char *tasks_path(const Tasks *tasks, const Job *job, const char *path, GError **error);
