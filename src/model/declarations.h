/* What is declared once, beside the jobs, and named by many of them. */
#pragma once

#include "model/job.h"

#define CALENDAR_MAX_ENTRIES 10000
#define GROUP_MAX_SLOTS 100000

/* The kinds before this one stand in job files. */
#define DECLARED_IN_FILES DECLARED_SECRET

typedef struct {
    const char *key;     /* in a job file: "groups" */
    const char *noun;    /* "group"; also its section in the store */
    const char *example; /* of one entry */
    bool moves_due_times;
} Declaration;

extern const Declaration DECLARATIONS[DECLARATION_KIND_COUNT];

/* Declarations travel as one object with a job file's keys: {"groups": {NAME: VALUE}, ...}. This
 * is its member for one kind, or NULL. */
json_t *declared_of_kind(const json_t *declared, DeclarationKind kind);

/* One entry, or NULL. */
json_t *declared_find(const json_t *declared, DeclarationKind kind, const char *name);

void declared_put(json_t *declared, DeclarationKind kind, const char *name, json_t *value);

/* Gives `declared` the entries of `more`, which may be NULL and may have other members. */
void declared_add(json_t *declared, const json_t *more);

/* The entries that the job's calls need, as far as they exist. NULL if it needs none. */
json_t *declared_for_job(const json_t *declared, const Job *job);

/* Appends every problem with one entry and returns its canonical form, or NULL if any is an error.
 * A problem's `key` starts at the entry's value. Canonically, a calendar is a list, a group is
 * {"slots": N}, and a connection is {"url", "password"} with an absolute path as SQLite's "url". */
json_t *declaration_check(DeclarationKind kind, const char *name, const json_t *value,
                          const JobContext *context, GPtrArray *problems);
