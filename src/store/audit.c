#include "store/audit.h"

#include "store/columns.h"

#define ENTRY_COLUMNS(X)                                                                           \
    X(made_at, made_at, AS_INTEGER)                                                                \
    X(actor, actor, AS_TEXT)                                                                       \
    X(via, via, AS_TEXT)                                                                           \
    X(origin, origin, AS_TEXT)                                                                     \
    X(action, action, AS_TEXT)                                                                     \
    X(job, job, AS_TEXT)                                                                           \
    X(details, details, AS_TEXT)                                                                   \
    X(before_id, before_id, AS_INTEGER)                                                            \
    X(after_id, after_id, AS_INTEGER)

#define ENTRY_SQL "id" ENTRY_COLUMNS(COLUMN_SQL)

static void entry_free(AuditEntry *entry);

#define COLUMN(column, member, type) {offsetof(AuditEntry, member), type},
static const Column COLUMNS[] = {COLUMN(id, id, AS_INTEGER) ENTRY_COLUMNS(COLUMN)};
static const RecordType ENTRIES = RECORD_TYPE(AuditEntry, COLUMNS, entry_free);

static void entry_free(AuditEntry *entry)
{
    columns_free(&ENTRIES, entry);
}

void store_audit_add(Db *db, const AuditEntry *entry)
{
    DbValue values[G_N_ELEMENTS(COLUMNS)];
    columns_bind(COLUMNS, G_N_ELEMENTS(COLUMNS), entry, values);
    db_defer(db,
             "INSERT INTO audit (" ENTRY_SQL ") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
             (DbArguments){values, G_N_ELEMENTS(values)});
}

/* The additions keep both planners walking by id, so that a page stops when it is full. */
#define SELECT_ENTRIES(condition)                                                                  \
    "SELECT " ENTRY_SQL " FROM audit WHERE " condition " AND id < $2"                              \
    " AND made_at + 0 BETWEEN $3 AND $4 AND ($5 = '' OR lower($5) IN (lower(actor), "              \
    "lower(origin)))"                                                                              \
    " AND ($7 = 0 OR (action <> 'jobs.run' AND action NOT LIKE 'runs.%'))"                         \
    " ORDER BY id DESC LIMIT $6"

GPtrArray *store_audit_list(Db *db, const AuditFilter *filter)
{
    return columns_select(db, &ENTRIES,
                          filter->job ? SELECT_ENTRIES("job = $1") : SELECT_ENTRIES("$1 = ''"),
                          DB_ARGS(DB_TEXT(filter->job ? filter->job : ""), DB_INT(filter->below_id),
                                  DB_INT(filter->from), DB_INT(filter->to),
                                  DB_TEXT(filter->actor ? filter->actor : ""),
                                  DB_INT(filter->limit), DB_INT(filter->only_changes)));
}
