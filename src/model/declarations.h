/* What is declared once, beside the jobs, and named by many of them. */
#pragma once

#include "model/job.h"

#define CALENDAR_MAX_ENTRIES 10000
#define GROUP_MAX_SLOTS 100000

typedef struct {
    const char *key;  /* in a job file: "groups" */
    const char *noun; /* "group" */
} Declaration;

extern const Declaration DECLARATIONS[DECLARATION_KIND_COUNT];

/* Declarations travel as one object with a job file's keys: {"groups": {NAME: VALUE}, ...}. This
 * is its member for one kind, or NULL. */
json_t *declared_of_kind(const json_t *declared, DeclarationKind kind);

/* Each appends every problem with one entry and returns its canonical form, or NULL if any is an
 * error. A problem's `key` starts at the entry's value. */

/* A date, range or daily window, or a list of them; canonically a list. */
json_t *calendar_check(const char *name, const json_t *entries, const JobContext *context,
                       GPtrArray *problems);

/* {"slots": N}, or N for short. */
json_t *group_check(const char *name, const json_t *settings, const JobContext *context,
                    GPtrArray *problems);
