/* Where an export goes: a local file or one on a server, and the place for its drafts. */
#pragma once

#include "kinds/connection.h"
#include "kinds/export/draft.h"

typedef struct {
    Task *task;
    bool is_remote;
    char *location; /* an absolute path or a URL, with its placeholders filled in */
    char *shown;    /* for messages */
    char *folder;   /* of the drafts: the file's own, or the run's; NULL in a dry run */
    char *prefix;   /* of the names of this job's drafts */
} Target;

/* `facts` has a value for each TemplateFact. Fails if a local target could never be replaced. */
Target *target_new(Task *task, const SqlValue *facts, GError **error);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* The path of this run's draft with the given number, to be freed; NULL in a dry run. */
char *target_draft_path(const Target *target, int64_t number);

/* Removes the drafts that nothing will come back for: what a crash or a cancel has left. */
void target_sweep(const Target *target);

/* Of the file that is there now, or -1. */
bool target_size(const Target *target, int64_t *size, GError **error);

/* Replaces the target with the finished draft at `path`, if the task's fence allows. */
bool target_publish(const Target *target, const Draft *draft, const char *path, GError **error);
