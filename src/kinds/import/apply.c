/* Setting the staged rows against the table: first counting, which is all that a dry run does, and
 * then changing it, in one transaction. */
#include "kinds/import/deletions.h"

#define IS_MATCHED "EXISTS (SELECT 1 FROM duly_matched AS m WHERE m.line = s.line)"
#define IS_STAGED "EXISTS (SELECT 1 FROM duly_staged AS s WHERE $JOINED)"
#define IS_SPARED "EXISTS (SELECT 1 FROM duly_spared AS s WHERE $JOINED)"
#define IS_CHANGED "CASE WHEN $DIFFERS THEN 1 ELSE 0 END"
#define MATCH(changed)                                                                             \
    "INSERT INTO duly_matched SELECT s.line, " changed                                             \
    " FROM duly_staged AS s JOIN $TABLE AS t ON $JOINED"
#define INSERT "INSERT INTO $TABLE ($COLUMNS) $OVERRIDING SELECT $VALUES FROM duly_staged AS s"

typedef struct {
    int64_t staged, matched, changed;
} Matches;

static bool match_rows(Staging *staging, Matches *matches, GError **error)
{
    Progress *progress = &staging->import->progress;
    *matches = (Matches){.staged = progress->read - progress->rejected};
    if (staging->import->plan->key_count == 0)
        return true;
    ImportMode mode = staging->import->plan->spec.mode;
    if (!staging_count(staging,
                       mode == IMPORT_REPLACE || mode == IMPORT_DELETE
                           ? "SELECT count(*) FROM $TABLE"
                           : "SELECT 1 FROM $TABLE LIMIT 1",
                       &progress->table_rows, error))
        return false;
    if (progress->table_rows == 0)
        return true;
    const char *match = staging->import->plan->key_is_primary
                            ? MATCH(IS_CHANGED)
                            : MATCH("max(" IS_CHANGED ")") " GROUP BY s.line";
    if (!staging_execute(staging, match, error))
        return false;
    matches->matched = connection_affected_rows(staging->connection);
    return staging_analyze(staging, "duly_matched", error) &&
           staging_count(staging, "SELECT sum(changed) FROM duly_matched", &matches->changed,
                         error);
}

static bool count_new_rows(Staging *staging, int64_t count, GError **error)
{
    const Plan *plan = staging->import->plan;
    if (count == 0 || (plan->spec.mode != IMPORT_UPDATE && !plan->unfilled)) {
        staging->import->progress.created = count;
        return true;
    }
    g_autofree char *reason =
        plan->spec.mode == IMPORT_UPDATE
            ? g_strdup("is not in the table")
            : g_strdup_printf("is new, and the file has no %s for it", plan->unfilled);
    return staging_reject(staging, "FROM duly_staged AS s WHERE NOT " IS_MATCHED, reason, "''",
                          error);
}

/* The rows `t` to delete, or NULL for none. A row that cannot be told may be any of them. */
static const char *doomed_rows(const Import *import)
{
    ImportMode mode = import->plan->spec.mode;
    if (import->progress.unreadable || import->progress.table_rows == 0)
        return NULL;
    if (mode == IMPORT_REPLACE)
        return import->progress.spared ? "NOT " IS_STAGED " AND NOT " IS_SPARED : "NOT " IS_STAGED;
    return mode == IMPORT_DELETE ? IS_STAGED : NULL;
}

static bool count_changes(Staging *staging, const Matches *matches, GError **error)
{
    Progress *progress = &staging->import->progress;
    ImportMode mode = staging->import->plan->spec.mode;
    const char *doomed = doomed_rows(staging->import);
    g_autofree char *sql = g_strconcat("SELECT count(*) FROM $TABLE AS t WHERE ", doomed, NULL);
    bool keeps_all = mode == IMPORT_REPLACE && matches->matched == progress->table_rows;
    if (doomed && !keeps_all && !staging_count(staging, sql, &progress->deleted, error))
        return false;
    if (mode == IMPORT_DELETE) {
        progress->unchanged = matches->staged - (doomed ? matches->matched : 0);
        return true;
    }
    if (mode != IMPORT_ADD) {
        progress->updated = matches->changed;
        progress->unchanged = matches->matched - matches->changed;
    } else if (matches->matched &&
               !staging_reject(staging, "FROM duly_staged AS s WHERE " IS_MATCHED,
                               "is already in the table", "''", error)) {
        return false;
    }
    return count_new_rows(staging, matches->staged - matches->matched, error);
}

static bool needs_confirmation(const Import *import)
{
    const Progress *progress = &import->progress;
    bool is_confirmed =
        task_facts(import->task)->run->confirmed && progress->deleted <= progress->asked;
    return !is_confirmed &&
           import_exceeds_threshold(&import->plan->spec, progress->deleted, progress->table_rows);
}

/* Another session may have added rows since they were counted, so the count is taken again. */
static bool delete_rows(Staging *staging, GError **error)
{
    Progress *progress = &staging->import->progress;
    if (progress->deleted == 0)
        return true;
    g_autofree char *sql =
        g_strconcat(staging->dialect == SQL_MYSQL ? "DELETE t" : "DELETE",
                    " FROM $TABLE AS t WHERE ", doomed_rows(staging->import), NULL);
    if (!staging_execute(staging, sql, error))
        return false;
    progress->deleted = connection_affected_rows(staging->connection);
    return true;
}

static bool write_rows(Staging *staging, const Matches *matches, GError **error)
{
    const Progress *progress = &staging->import->progress;
    const char *update =
        staging->dialect == SQL_MYSQL
            ? "UPDATE $TABLE AS t JOIN duly_staged AS s ON $JOINED SET $ASSIGNMENTS WHERE $DIFFERS"
            : "UPDATE $TABLE AS t SET $ASSIGNMENTS FROM duly_staged AS s WHERE $JOINED AND "
              "($DIFFERS)";
    /* Rows go in in the file's order. A whole temporary table is read in that order anyway. */
    const char *insert =
        matches->matched ? INSERT " WHERE NOT " IS_MATCHED " ORDER BY s.line" : INSERT;
    return (progress->updated == 0 || staging_execute(staging, update, error)) &&
           (progress->created == 0 || staging_execute(staging, insert, error));
}

static bool write_result(Staging *staging, GError **error)
{
    Progress *progress = &staging->import->progress;
    if (!work_sync(staging->rejected, &progress->rejected_bytes, error))
        return false;
    g_autofree char *result = progress_to_text(progress);
    return work_put(staging->import->folder, WORK_RESULT, result, error);
}

static bool commit(Staging *staging, GError **error)
{
    return receipt_issue(staging->connection, &staging->import->progress.receipt, error) &&
           write_result(staging, error) && connection_commit(staging->connection, error);
}

/* Deletes come first, which frees unique values for the other rows. */
static bool change_table(Staging *staging, const Matches *matches, bool *must_ask, GError **error)
{
    Import *import = staging->import;
    if (!needs_confirmation(import) && !delete_rows(staging, error))
        return false;
    *must_ask = needs_confirmation(import);
    return *must_ask || (write_rows(staging, matches, error) && commit(staging, error));
}

/* An empty table has nothing to compare with, and its primary key finds any repeat. So PostgreSQL,
 * whose COPY is much faster than its INSERT, can take the rows directly. After any objection the
 * transaction is rolled back, and the usual way finds the cause. */
static bool fill_empty_table(Staging *staging)
{
    const Plan *plan = staging->import->plan;
    if (staging->dialect != SQL_POSTGRES || !plan->key_is_primary || plan->unfilled ||
        plan->spec.mode == IMPORT_UPDATE || plan->spec.mode == IMPORT_DELETE)
        return false;
    int64_t has_rows = 0;
    bool is_filled = connection_begin(staging->connection, SQL_WRITE, NULL) &&
                     staging_count(staging, "SELECT 1 FROM $TABLE LIMIT 1", &has_rows, NULL) &&
                     !has_rows && staging_bypass(staging, NULL) &&
                     staging_execute(staging, "SET CONSTRAINTS ALL IMMEDIATE", NULL);
    Progress *progress = &staging->import->progress;
    if (is_filled)
        progress->created = progress->read - progress->rejected;
    else
        connection_rollback(staging->connection);
    return is_filled;
}

bool import_apply(Import *import, bool *must_ask, GError **error)
{
    Connection *connection = import->connection;
    bool is_dry = task_facts(import->task)->run->dry_run;
    g_autoptr(FILE) rejected =
        work_append(import->folder, WORK_REJECTED, import->progress.rejected_bytes, error);
    if (!rejected)
        return false;
    work_remove(import->folder, DELETIONS_FILE);
    g_auto(Staging) staging;
    staging_init(&staging, import, rejected);
    if (!is_dry && fill_empty_table(&staging))
        return commit(&staging, error);
    Matches matches;
    bool is_done =
        (is_dry || receipt_make_room(connection, error)) && staging_load(&staging, error) &&
        staging_begin_changes(&staging, is_dry ? SQL_DEFERRED : SQL_WRITE, error) &&
        match_rows(&staging, &matches, error) && count_changes(&staging, &matches, error) &&
        (is_dry ? write_result(&staging, error)
                : change_table(&staging, &matches, must_ask, error));
    if (is_done && (is_dry || *must_ask) && import->progress.deleted > 0) {
        staging_undo_changes(&staging);
        is_done = deletions_list(&staging, doomed_rows(import), error);
    }
    connection_rollback(connection);
    return is_done;
}
