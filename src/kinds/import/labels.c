/* The values that an enum column takes. */
#include "kinds/import/plan.h"

static void add_label(ValueRule *rule, const char *label)
{
    if (!rule->labels)
        rule->labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(rule->labels,
                     rule->folds_labels ? g_utf8_casefold(label, -1) : g_strdup(label));
}

/* MySQL lists them in the type, as in enum('new','it''s used'). */
static void read_declared(const SqlColumn *column, ValueRule *rule)
{
    rule->folds_labels = column->collation && g_str_has_suffix(column->collation, "_ci");
    for (const char *at = column->declared; (at = strchr(at, '\''));) {
        g_autoptr(GString) label = g_string_new(NULL);
        for (at++; *at && (*at != '\'' || *++at == '\''); at++) {
            at += at[0] == '\\' && at[1] == '\\';
            g_string_append_c(label, *at);
        }
        add_label(rule, label->str);
    }
}

bool plan_read_labels(PlannedColumn *planned, Connection *connection, GError **error)
{
    const SqlColumn *column = planned->column;
    SqlDialect dialect = connection_dialect(connection);
    if (dialect == SQL_MYSQL && g_str_has_prefix(column->declared, "enum("))
        read_declared(column, &planned->rule);
    if (dialect != SQL_POSTGRES || column->type != SQL_TEXT || column->collation)
        return true;
    SqlParameter parameters[] = {{"type", sql_value(SQL_TEXT, column->declared)}, {NULL}};
    if (!connection_query(connection,
                          "SELECT enumlabel FROM pg_enum WHERE enumtypid = to_regtype(:type)",
                          parameters, error))
        return false;
    for (const SqlValue *row; (row = connection_next_row(connection));)
        add_label(&planned->rule, row->data);
    return connection_finish(connection, error);
}
