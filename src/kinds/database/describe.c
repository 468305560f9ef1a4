/* A table's columns, from each database's catalog. */
#include "kinds/database/driver.h"

enum {
    AT_NAME,
    AT_DECLARED,
    AT_BASE_TYPE,
    AT_NULLABLE,
    AT_DEFAULT,
    AT_GENERATED,
    AT_PRIMARY,
    AT_COLLATION,
    AT_TRANSACTIONAL,
};

static const char *const QUERIES[] = {
    [SQL_SQLITE] =
        "SELECT name, type, type, NOT `notnull`, dflt_value IS NOT NULL OR (pk = 1"
        " AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1), hidden > 0, pk > 0, NULL, 1"
        " FROM pragma_table_xinfo(:name, :schema) ORDER BY cid",
    [SQL_POSTGRES] =
        "SELECT attname, format_type(atttypid, atttypmod),"
        " format_type(CASE typtype WHEN 'd' THEN typbasetype ELSE atttypid END, NULL),"
        " NOT (attnotnull OR typnotnull), atthasdef OR attidentity <> '' OR typdefault IS NOT NULL,"
        " attgenerated <> '', EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid"
        "  AND indisprimary AND attnum = ANY (indkey)),"
        " (SELECT collname FROM pg_collation c WHERE c.oid = attcollation), true"
        " FROM pg_attribute JOIN pg_type t ON t.oid = atttypid"
        " WHERE attrelid = to_regclass(:quoted) AND attnum > 0 AND NOT attisdropped"
        " ORDER BY attnum",
    [SQL_MYSQL] = "SELECT column_name, column_type, column_type, is_nullable = 'YES',"
                  " coalesce(column_default, 'NULL') <> 'NULL' OR extra LIKE '%auto_increment%',"
                  " coalesce(generation_expression, '') <> '', column_key = 'PRI', collation_name,"
                  " (SELECT transactions = 'YES' FROM information_schema.tables"
                  "  JOIN information_schema.engines USING (engine)"
                  "  WHERE table_schema = coalesce(:schema, database()) AND table_name = :name)"
                  " FROM information_schema.columns"
                  " WHERE table_schema = coalesce(:schema, database()) AND table_name = :name"
                  " ORDER BY ordinal_position",
};

/* The first that matches counts. */
static const struct {
    const char *pattern;
    SqlType type;
} TYPES[] = {
    {"\\[\\]$", SQL_TEXT},
    {"^(bool|boolean)$|^(tinyint|bit)\\(1\\)", SQL_BOOLEAN},
    {"^(unsigned )?(tiny|small|medium|big ?)?int(eger|2|4|8)?\\b|^year\\b", SQL_INTEGER},
    {"^(decimal|numeric|number)\\b", SQL_DECIMAL},
    {"^(real|float|double)\\b", SQL_FLOAT},
    {"^(bytea|(tiny|medium|long)?blob|(var)?binary)\\b", SQL_BYTES},
    {"^(timestamp|timestamptz|datetime)\\b", SQL_TIMESTAMP},
    {"^date$", SQL_DATE},
    {"^time\\b", SQL_TIME},
    {"^jsonb?$", SQL_JSON},
};

static SqlType type_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (g_regex_match_simple(TYPES[i].pattern, name, G_REGEX_CASELESS, 0))
            return TYPES[i].type;
    return SQL_TEXT;
}

static void add_column(SqlTable *table, const SqlValue *row)
{
    table->columns = g_renew(SqlColumn, table->columns, table->column_count + 1);
    table->columns[table->column_count++] = (SqlColumn){
        .name = g_strdup(row[AT_NAME].data),
        .declared = g_strdup(row[AT_DECLARED].data),
        .type = type_named(row[AT_BASE_TYPE].data),
        .is_nullable = sql_is_true(&row[AT_NULLABLE]),
        .has_default = sql_is_true(&row[AT_DEFAULT]),
        .is_generated = sql_is_true(&row[AT_GENERATED]),
        .is_primary = sql_is_true(&row[AT_PRIMARY]),
        .collation = row[AT_COLLATION].size ? g_strdup(row[AT_COLLATION].data) : NULL,
    };
    table->is_transactional = sql_is_true(&row[AT_TRANSACTIONAL]);
}

SqlTable *connection_describe(Connection *connection, const char *table, GError **error)
{
    const char *dot = strchr(table, '.');
    g_autofree char *schema = dot ? g_strndup(table, dot - table) : NULL;
    g_autofree char *quoted = connection_quote_table(connection, table);
    SqlParameter parameters[] = {{"name", sql_value(SQL_TEXT, dot ? dot + 1 : table)},
                                 {"schema", sql_value(SQL_TEXT, schema)},
                                 {"quoted", sql_value(SQL_TEXT, quoted)},
                                 {NULL}};
    if (!connection_query(connection, QUERIES[connection_dialect(connection)], parameters, error))
        return NULL;
    g_autoptr(SqlTable) described = g_new0(SqlTable, 1);
    for (const SqlValue *row; (row = connection_next_row(connection));)
        add_column(described, row);
    if (!connection_finish(connection, error))
        return NULL;
    if (described->column_count > 0)
        return g_steal_pointer(&described);
    error_set(error, DULY_ERROR_NOT_FOUND, "there is no table named \"%s\"", table);
    return NULL;
}

void sql_table_free(SqlTable *table)
{
    if (!table)
        return;
    for (int i = 0; i < table->column_count; i++) {
        g_free(table->columns[i].name);
        g_free(table->columns[i].declared);
        g_free(table->columns[i].collation);
    }
    g_free(table->columns);
    g_free(table);
}
