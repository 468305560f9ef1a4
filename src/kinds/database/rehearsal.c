#include "kinds/database/rehearsal.h"

#include "kinds/database/driver.h"

static bool outlasts_on_sqlite(SqlScanner statement)
{
    return sql_starts_with(statement, "COMMIT END VACUUM") ||
           (sql_starts_with(statement, "PRAGMA") &&
            !sql_has_word(statement, "FOREIGN_KEYS FOREIGN_KEY_CHECK INTEGRITY_CHECK QUICK_CHECK"));
}

/* A procedure that commits fails by itself inside a transaction. */
static bool outlasts_on_postgres(SqlScanner statement)
{
    return sql_starts_with(statement, "COMMIT END COPY") ||
           (sql_starts_with(statement, "PREPARE") && sql_has_word(statement, "TRANSACTION")) ||
           sql_has_word(statement, "SETVAL DBLINK DBLINK_EXEC LO_EXPORT PG_CANCEL_BACKEND "
                                   "PG_TERMINATE_BACKEND");
}

/* So many statements commit on MySQL that it is the others which are listed. */
static bool outlasts_on_mysql(SqlScanner statement)
{
    SqlScanner rest = statement;
    SqlToken first = sql_scan(&rest);
    for (SqlScanner all = rest; *all.at;)
        if (sql_scan(&all).kind == SQL_TOKEN_HIDDEN)
            return true;
    if (sql_has_word(statement, "OUTFILE DUMPFILE SETVAL"))
        return true;
    if (sql_token_is(first, "CREATE DROP"))
        return !sql_starts_with(rest, "TEMPORARY");
    if (sql_token_is(first, "SET"))
        return !sql_starts_with(rest, "@ NAMES") ||
               sql_has_word(rest, "AUTOCOMMIT GLOBAL PERSIST PERSIST_ONLY");
    if (sql_token_is(first, "BEGIN START"))
        return *rest.at && !sql_starts_with(rest, "WORK TRANSACTION");
    return !sql_token_is(first, "SELECT INSERT UPDATE DELETE REPLACE WITH VALUES ( DO SHOW "
                                "SAVEPOINT RELEASE ROLLBACK");
}

/* The lower-case names in SQL that MySQL has stored or will be given, with whatever else is there.
 */
static void add_names(GHashTable *names, const Connection *connection, const char *sql)
{
    SqlScanner scanner = connection_scanner(connection, sql);
    for (SqlToken token; (token = sql_scan(&scanner)).kind != SQL_TOKEN_END;) {
        size_t quote = token.kind == SQL_TOKEN_QUOTED;
        if (*token.start != '\'')
            g_hash_table_add(names, g_utf8_strdown(token.start + quote, token.size - 2 * quote));
    }
}

static bool has_name(GHashTable *names, const SqlValue *name)
{
    g_autofree char *lower = g_utf8_strdown(name->data, -1);
    return g_hash_table_contains(names, lower);
}

/* Each row has a schema ('' for the current one), a name, and either the SQL that using the name
 * sets off, or the engine of a table that has no transactions. */
static const char CATALOG[] =
    "SELECT if(place = database(), '', place), name, body, engine FROM ("
    " SELECT event_object_schema place, event_object_table name, action_statement body, NULL engine"
    "  FROM information_schema.triggers"
    " UNION ALL SELECT table_schema, table_name, view_definition, NULL"
    "  FROM information_schema.views"
    " UNION ALL SELECT routine_schema, routine_name, routine_definition, NULL"
    "  FROM information_schema.routines"
    " UNION ALL SELECT table_schema, table_name, NULL, engine FROM information_schema.tables"
    "  JOIN information_schema.engines USING (engine)"
    "  WHERE transactions = 'NO' AND table_type <> 'SYSTEM VIEW') catalog";

/* Adds what the names lead to in one step. */
static bool follow_names(Connection *connection, GHashTable *names, GError **error)
{
    if (!connection_query(connection, CATALOG, NULL, error))
        return false;
    for (const SqlValue *row; (row = connection_next_row(connection));) {
        if ((row[0].size > 0 && !has_name(names, &row[0])) || !has_name(names, &row[1]))
            continue;
        if (row[3].type != SQL_NULL)
            return error_set(error, DULY_ERROR_CONFLICT,
                             "the script reaches the %s table \"%s\", which has no transactions",
                             row[3].data, row[1].data);
        add_names(names, connection, row[2].data);
    }
    return connection_finish(connection, error);
}

static bool check_engines(Connection *connection, const GArray *statements, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < statements->len; i++)
        add_names(names, connection, g_array_index(statements, SqlStatement, i).sql);
    for (guint known = 0; known < g_hash_table_size(names);) {
        known = g_hash_table_size(names);
        if (!follow_names(connection, names, error))
            return false;
    }
    return true;
}

bool rehearsal_check(Connection *connection, const GArray *statements, GError **error)
{
    static bool (*const outlasts[])(SqlScanner) = {
        [SQL_SQLITE] = outlasts_on_sqlite,
        [SQL_POSTGRES] = outlasts_on_postgres,
        [SQL_MYSQL] = outlasts_on_mysql,
    };
    SqlDialect dialect = connection_dialect(connection);
    for (guint i = 0; i < statements->len; i++) {
        const SqlStatement *statement = &g_array_index(statements, SqlStatement, i);
        SqlScanner scanner = connection_scanner(connection, statement->sql);
        if (!outlasts[dialect](scanner))
            continue;
        SqlToken first = sql_scan(&scanner);
        return error_set(error, DULY_ERROR_CONFLICT,
                         "rolling back might not undo the %.*s on line %d",
                         (int)MIN(first.size, 20), first.start, statement->line);
    }
    return dialect != SQL_MYSQL || check_engines(connection, statements, error);
}

/* The catalog hides what the user has no right to read, such as another account's trigger. */
bool rehearsal_end(Connection *connection, const GArray *statements, GError **error)
{
    if (!connection_in_transaction(connection))
        return true;
    /* A temporary table draws the same warning, and does no harm. */
    bool heeds_warning = connection_dialect(connection) == SQL_MYSQL;
    for (guint i = 0; i < statements->len; i++) {
        const char *sql = g_array_index(statements, SqlStatement, i).sql;
        heeds_warning &= !sql_starts_with(connection_scanner(connection, sql), "CREATE DROP");
    }
    int64_t warnings = 0;
    return connection_execute(connection, "ROLLBACK", NULL, error) &&
           (!heeds_warning || connection_query_integer(connection, "SELECT @@warning_count", NULL,
                                                       &warnings, error)) &&
           (warnings == 0 ||
            error_set(error, DULY_ERROR_CONFLICT,
                      "The dry run changed a table that has no transactions, and that stays"));
}
