/* The prepared rows in the target's temporary tables, and the SQL that sets them against its table.
 *
 *     duly_staged   line, c0, c1 ...  the good rows, with the table's own types and collations
 *     duly_spared   line, c0 ...      the keys of rejected rows
 *     duly_matched  line, changed     the staged rows whose key is in the table
 *     duly_repeated line, c0 ...      each key that is repeated, and its first line
 */
#pragma once

#include "kinds/import/steps.h"

typedef struct {
    Import *import;
    Connection *connection;
    SqlDialect dialect;
    FILE *rejected;
    GHashTable *words; /* what each word in the SQL stands for */
} Staging;

void staging_init(Staging *staging, Import *import, FILE *rejected);
void staging_clear(Staging *staging);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Staging, staging_clear)

/* Makes the tables, loads them and rejects repeated keys. It takes no lock on the target's table.
 */
bool staging_load(Staging *staging, GError **error);

/* After staging_load. Undoing keeps the staged rows; a commit or a rollback need not. */
bool staging_begin_changes(Staging *staging, SqlAccess access, GError **error);
void staging_undo_changes(Staging *staging);

/* Loads the good rows into the target's table itself, with no check. */
bool staging_bypass(Staging *staging, GError **error);

/* PostgreSQL gathers no statistics on a temporary table unless it is told to. */
bool staging_analyze(Staging *staging, const char *table, GError **error);

/* The rest take SQL in which the target is `t`, a staged row is `s`, and these words stand:
 *
 *     $TABLE, $COLUMNS   the target's names      $VALUES, $KEYS   s.c0, s.c1 ...
 *     $JOINED            t and s have one key    $DIFFERS         some other value differs
 *     $ASSIGNMENTS       for an UPDATE */
bool staging_execute(Staging *staging, const char *sql, GError **error);
bool staging_query(Staging *staging, const char *sql, GError **error);
bool staging_count(Staging *staging, const char *sql, int64_t *count, GError **error);

/* Rejects the rows `s` that the clauses select, as "the key K" and `reason`, followed by the value
 * of the expression `detail`. */
bool staging_reject(Staging *staging, const char *clauses, const char *reason, const char *detail,
                    GError **error);
