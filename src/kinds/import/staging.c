#include "kinds/import/staging.h"

#include <inttypes.h>

/* How much of a key without a length MySQL can index. */
#define MYSQL_KEY_PREFIX "(191)"

#define IS_REPEAT "$REPEATED AND s.line > r.line"

static void define(Staging *staging, const char *word, char *text)
{
    g_hash_table_insert(staging->words, (char *)word, text);
}

/* Adds an item to the list that a word stands for. */
G_GNUC_PRINTF(4, 5)
static void extend(Staging *staging, const char *word, const char *joint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *item = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *list = g_hash_table_lookup(staging->words, word);
    define(staging, word, list ? g_strconcat(list, joint, item, NULL) : g_steal_pointer(&item));
}

static char *expand(const Staging *staging, const char *sql)
{
    GString *expanded = g_string_new(NULL);
    for (const char *mark; (mark = strchr(sql, '$'));) {
        g_autofree char *word = g_strndup(mark + 1, strspn(mark + 1, G_CSET_A_2_Z));
        g_string_append_len(expanded, sql, mark - sql);
        g_string_append(expanded, g_hash_table_lookup(staging->words, word));
        sql = mark + 1 + strlen(word);
    }
    return g_string_free(g_string_append(expanded, sql), false);
}

bool staging_execute(Staging *staging, const char *sql, GError **error)
{
    g_autofree char *expanded = expand(staging, sql);
    return connection_execute(staging->connection, expanded, NULL, error);
}

bool staging_query(Staging *staging, const char *sql, GError **error)
{
    g_autofree char *expanded = expand(staging, sql);
    return connection_query(staging->connection, expanded, NULL, error);
}

bool staging_count(Staging *staging, const char *sql, int64_t *count, GError **error)
{
    g_autofree char *expanded = expand(staging, sql);
    return connection_query_integer(staging->connection, expanded, NULL, count, error);
}

/* Text is compared byte by byte, so that a change of case is a change under any collation. As text,
 * PostgreSQL can also compare the types that have no equality. */
static void describe_value(Staging *staging, const char *name, int index, SqlType type)
{
    bool is_text = type == SQL_TEXT || type == SQL_JSON;
    if (staging->dialect == SQL_SQLITE)
        extend(staging, "DIFFERS", " OR ", "t.%s IS NOT s.c%d COLLATE BINARY", name, index);
    else if (staging->dialect == SQL_POSTGRES)
        extend(staging, "DIFFERS", " OR ",
               is_text ? "t.%s::text IS DISTINCT FROM s.c%d::text COLLATE \"C\""
                       : "t.%s IS DISTINCT FROM s.c%d",
               name, index);
    else
        extend(staging, "DIFFERS", " OR ",
               is_text ? "NOT (CAST(t.%s AS BINARY) <=> CAST(s.c%d AS BINARY))"
                       : "NOT (t.%s <=> s.c%d)",
               name, index);
    extend(staging, "ASSIGNMENTS", ", ", "%s%s = s.c%d", staging->dialect == SQL_MYSQL ? "t." : "",
           name, index);
}

static void describe_key(Staging *staging, const char *name, int index, const SqlColumn *column)
{
    bool needs_prefix =
        staging->dialect == SQL_MYSQL &&
        (g_str_has_suffix(column->declared, "text") || g_str_has_suffix(column->declared, "blob"));
    extend(staging, "KEYS", ", ", "s.c%d", index);
    extend(staging, "INDEXED", ", ", "c%d%s", index, needs_prefix ? MYSQL_KEY_PREFIX : "");
    extend(staging, "REPEATED", " AND ", "r.c%d = s.c%d", index, index);
    extend(staging, "JOINED", " AND ", "t.%s = s.c%d", name, index);
}

void staging_init(Staging *staging, Import *import, FILE *rejected)
{
    const Plan *plan = import->plan;
    Connection *connection = import->connection;
    *staging = (Staging){import, connection, connection_dialect(connection), rejected,
                         g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    define(staging, "TABLE", connection_quote_table(connection, plan->spec.table));
    /* SQLite stores rows in the order of a column only if it has exactly this type. */
    define(staging, "LINE",
           g_strdup(staging->dialect == SQL_SQLITE ? "line INTEGER" : "line BIGINT"));
    for (int i = 0; i < plan->column_count; i++) {
        const SqlColumn *column = plan->columns[i].column;
        g_autofree char *name = connection_quote(connection, column->name);
        extend(staging, "COLUMNS", ", ", "%s", name);
        extend(staging, "VALUES", ", ", "s.c%d", i);
        if (i < plan->key_count)
            describe_key(staging, name, i, column);
        else
            describe_value(staging, name, i, column->type);
    }
    /* Without it, PostgreSQL refuses the file's values for an identity column. */
    define(staging, "OVERRIDING",
           g_strdup(staging->dialect == SQL_POSTGRES ? "OVERRIDING SYSTEM VALUE" : ""));
    if (plan->column_count == plan->key_count)
        define(staging, "DIFFERS", g_strdup("1 = 0"));
}

void staging_clear(Staging *staging)
{
    g_hash_table_unref(staging->words);
}

/* SQLite tells a column's collation only through an index on it. */
static bool find_collation(Staging *staging, const PlannedColumn *planned, const char **collation,
                           GError **error)
{
    *collation = planned->column->collation;
    if (staging->dialect != SQL_SQLITE || !planned->is_key)
        return true;
    static const char *const names[] = {NULL, "NOCASE", "RTRIM"};
    const char *table = staging->import->plan->spec.table, *dot = strchr(table, '.');
    SqlParameter parameters[] = {{"table", sql_value(SQL_TEXT, dot ? dot + 1 : table)},
                                 {"column", sql_value(SQL_TEXT, planned->column->name)},
                                 {NULL}};
    int64_t found = 0;
    bool is_known = connection_query_integer(
        staging->connection,
        "SELECT CASE upper(coll) WHEN 'NOCASE' THEN 1 WHEN 'RTRIM' THEN 2 END"
        " FROM pragma_index_list(:table) AS i, pragma_index_xinfo(i.name) AS c"
        " WHERE i.`unique` AND c.name = :column ORDER BY 1 DESC",
        parameters, &found, error);
    *collation = names[found];
    return is_known;
}

static bool define_types(Staging *staging, GError **error)
{
    const Plan *plan = staging->import->plan;
    for (int i = 0; i < plan->column_count; i++) {
        const char *collation = NULL, *type = plan->columns[i].column->declared;
        if (!find_collation(staging, &plan->columns[i], &collation, error))
            return false;
        /* Outside a STRICT table, SQLite's ANY would turn "007" into 7. */
        if (staging->dialect == SQL_SQLITE && g_ascii_strcasecmp(type, "any") == 0)
            type = "";
        g_autofree char *quoted =
            collation ? connection_quote(staging->connection, collation) : NULL;
        g_autofree char *definition = g_strdup_printf(
            "c%d %s%s%s NULL", i, type, quoted ? " COLLATE " : "", quoted ? quoted : "");
        extend(staging, "DEFINITIONS", ", ", "%s", definition);
        if (i < plan->key_count)
            extend(staging, "KEYDEFINITIONS", ", ", "%s", definition);
    }
    /* Only the others need an index to find a row by its line. */
    define(staging, "PRIMARY", g_strdup(staging->dialect == SQL_POSTGRES ? "" : "PRIMARY KEY"));
    define(staging, "BRIEF", g_strdup(staging->dialect == SQL_POSTGRES ? "ON COMMIT DROP" : ""));
    return true;
}

static void decode_values(const Plan *plan, const char *bytes, int count, SqlValue *values)
{
    for (int i = 0; i < count; i++) {
        SqlType type = *bytes++ == VALUE_NULL ? SQL_NULL : plan->columns[i].rule.type;
        values[i] = (SqlValue){type, bytes, strlen(bytes)};
        bytes += values[i].size + 1;
    }
}

/* Which prepared rows go where. */
typedef struct {
    const char *target;
    int column_count;
    bool are_spared, has_line;
} Load;

static bool load_rows(Staging *staging, FILE *prepared, const Load *load, GError **error)
{
    const Import *import = staging->import;
    g_autofree SqlValue *values = g_new(SqlValue, load->column_count + 1);
    g_autoptr(GString) bytes = g_string_new(NULL);
    PreparedRow row = {0};
    for (int64_t done = 0; done < import->progress.prepared_bytes; done += sizeof row + row.size) {
        if (fread_unlocked(&row, sizeof row, 1, prepared) != 1 ||
            fread_unlocked(g_string_set_size(bytes, row.size)->str, row.size, 1, prepared) != 1)
            return error_set(error, DULY_ERROR_INVALID,
                             "cannot read the prepared rows to their end");
        if (row.is_spared != load->are_spared)
            continue;
        char line[sizeof "9223372036854775807"];
        values[0] =
            (SqlValue){SQL_INTEGER, line, snprintf(line, sizeof line, "%" PRId64, row.line)};
        decode_values(import->plan, bytes->str, load->column_count, values + 1);
        if (!connection_load_row(staging->connection, values + !load->has_line, error))
            return false;
    }
    return true;
}

static bool load_prepared(Staging *staging, const Load *load, GError **error)
{
    Connection *connection = staging->connection;
    g_autofree char *target = expand(staging, load->target);
    g_autoptr(FILE) prepared = work_read(staging->import->folder, WORK_PREPARED, error);
    if (!prepared ||
        !connection_load_begin(connection, target, load->column_count + load->has_line, error))
        return false;
    return load_rows(staging, prepared, load, error) && connection_load_end(connection, error);
}

bool staging_bypass(Staging *staging, GError **error)
{
    Load load = {"$TABLE ($COLUMNS)", staging->import->plan->column_count};
    return load_prepared(staging, &load, error);
}

static bool index_keys(Staging *staging, const char *table, GError **error)
{
    g_autofree char *sql = g_strdup_printf("CREATE INDEX %s_key ON %s ($INDEXED)", table, table);
    return staging_execute(staging, sql, error) && staging_analyze(staging, table, error);
}

static bool load_table(Staging *staging, const char *definition, const Load *load, GError **error)
{
    if (!staging_execute(staging, definition, error))
        return false;
    if (staging->dialect == SQL_POSTGRES)
        return load_prepared(staging, load, error);
    return connection_begin(staging->connection, SQL_DEFERRED, error) &&
           load_prepared(staging, load, error) && connection_commit(staging->connection, error);
}

/* PostgreSQL joins whole tables by hashing, faster than it could build the index. */
static bool load_staged(Staging *staging, GError **error)
{
    const Plan *plan = staging->import->plan;
    Load load = {"duly_staged", plan->column_count, .has_line = true};
    if (!load_table(staging,
                    "CREATE TEMPORARY TABLE duly_staged ($LINE $PRIMARY, $DEFINITIONS) $BRIEF",
                    &load, error))
        return false;
    if (plan->key_count == 0)
        return true;
    return staging->dialect == SQL_POSTGRES
               ? staging_analyze(staging, "duly_staged (line, $INDEXED)", error)
               : index_keys(staging, "duly_staged", error);
}

static bool load_spared(Staging *staging, GError **error)
{
    Load load = {"duly_spared", staging->import->plan->key_count, true, true};
    return load_table(staging,
                      "CREATE TEMPORARY TABLE duly_spared ($LINE $PRIMARY, $KEYDEFINITIONS) $BRIEF",
                      &load, error) &&
           index_keys(staging, "duly_spared", error);
}

bool staging_analyze(Staging *staging, const char *table, GError **error)
{
    g_autofree char *sql = g_strconcat("ANALYZE ", table, NULL);
    return staging->dialect != SQL_POSTGRES || staging_execute(staging, sql, error);
}

bool staging_reject(Staging *staging, const char *clauses, const char *reason, const char *detail,
                    GError **error)
{
    Connection *connection = staging->connection;
    g_autofree char *query =
        g_strdup_printf("SELECT s.line, %s, $KEYS %s ORDER BY s.line", detail, clauses);
    if (!staging_query(staging, query, error))
        return false;
    g_autoptr(GString) key = g_string_new(NULL);
    for (const SqlValue *row; (row = connection_next_row(connection));) {
        g_string_truncate(key, 0);
        for (int i = 0; i < staging->import->plan->key_count; i++) {
            g_autofree char *value = work_quote(row[2 + i].data);
            g_string_append_printf(key, "%s%s", i ? ", " : "", value);
        }
        work_reject(staging->rejected, &staging->import->progress,
                    g_ascii_strtoll(row[0].data, NULL, 10), "the key %s %s%s", key->str, reason,
                    row[1].data);
    }
    return connection_finish(connection, error);
}

/* The database decides which keys are the same, since only it knows the collation. */
static bool reject_repeats(Staging *staging, GError **error)
{
    if (!staging_execute(
            staging,
            "CREATE TEMPORARY TABLE duly_repeated ($LINE $PRIMARY, $KEYDEFINITIONS) $BRIEF",
            error) ||
        !staging_execute(staging,
                         "INSERT INTO duly_repeated SELECT min(line), $KEYS FROM duly_staged AS s"
                         " GROUP BY $KEYS HAVING count(*) > 1",
                         error))
        return false;
    if (connection_affected_rows(staging->connection) == 0)
        return true;
    const char *removal =
        staging->dialect == SQL_MYSQL
            ? "DELETE s FROM duly_staged AS s JOIN duly_repeated AS r ON " IS_REPEAT
            : "DELETE FROM duly_staged AS s WHERE EXISTS (SELECT 1 FROM duly_repeated AS r "
              "WHERE " IS_REPEAT ")";
    return index_keys(staging, "duly_repeated", error) &&
           staging_reject(staging, "FROM duly_repeated AS r JOIN duly_staged AS s ON " IS_REPEAT,
                          "is repeated from line ", "r.line", error) &&
           staging_execute(staging, removal, error);
}

/* A pooler in front of PostgreSQL keeps temporary tables for one transaction only. A MySQL server
 * that is not strict would cut values to fit, and only warn. */
static bool set_the_scene(Staging *staging, GError **error)
{
    if (staging->dialect == SQL_POSTGRES)
        return connection_begin(staging->connection, SQL_WRITE, error);
    return staging->dialect != SQL_MYSQL ||
           staging_execute(
               staging,
               "SET sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES')", error);
}

bool staging_begin_changes(Staging *staging, SqlAccess access, GError **error)
{
    return staging->dialect == SQL_POSTGRES
               ? staging_execute(staging, "SAVEPOINT duly_staged", error)
               : connection_begin(staging->connection, access, error);
}

void staging_undo_changes(Staging *staging)
{
    if (staging->dialect != SQL_POSTGRES)
        connection_rollback(staging->connection);
    else
        staging_execute(staging, "ROLLBACK TO duly_staged", NULL);
}

bool staging_load(Staging *staging, GError **error)
{
    const Import *import = staging->import;
    return set_the_scene(staging, error) && define_types(staging, error) &&
           load_staged(staging, error) &&
           (import->progress.spared == 0 || load_spared(staging, error)) &&
           (import->plan->key_count == 0 || reject_repeats(staging, error)) &&
           staging_execute(
               staging,
               "CREATE TEMPORARY TABLE duly_matched ($LINE $PRIMARY, changed INTEGER) $BRIEF",
               error);
}
