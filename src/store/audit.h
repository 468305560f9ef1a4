/* The audit log. Entries are never changed, and their ids rise with their commits. */
#pragma once

#include "store/db.h"

typedef struct {
    int64_t id;
    DulyTime made_at;
    char *actor;
    char *via;    /* "cli", "api", "file", "library" or "sql" */
    char *origin; /* the client's address, the file, or the account behind sudo; or NULL */
    char *action;
    char *job;     /* or NULL */
    char *details; /* a JSON object, or NULL */

    /* The job's definitions before and after a change, or 0. A definition that is any entry's
     * `before_id` must be kept; so each `after_id` is kept too, as a job's or a later entry's. */
    int64_t before_id, after_id;
} AuditEntry;

void store_audit_add(Db *db, const AuditEntry *entry);

typedef struct {
    const char *job, *actor; /* NULL for any; `actor` also matches `origin` */
    DulyTime from, to;       /* both included */
    int64_t below_id, limit;
    bool only_changes; /* without what starts, ends or answers a run */
} AuditFilter;

/* Newest first, in an array that owns them. */
GPtrArray *store_audit_list(Db *db, const AuditFilter *filter);
