/* Loading rows in bulk. */
#include "kinds/database/driver.h"

/* Of one INSERT. Both are far below what any server is set to take. */
#define BATCH_VALUES 2000
#define BATCH_BYTES (512 * 1024)

bool connection_load_begin(Connection *connection, const char *target, int column_count,
                           GError **error)
{
    g_free(connection->load_target);
    connection->load_target = g_strdup(target);
    connection->load_width = column_count;
    connection_clear_values(connection);
    return !connection->driver->load_begin ||
           connection->driver->load_begin(connection, target, error);
}

static bool insert_batch(Connection *connection, GError **error)
{
    if (connection->values->len == 0)
        return true;
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (?", connection->load_target);
    for (guint i = 1; i < connection->values->len; i++)
        g_string_append(sql, i % connection->load_width ? ",?" : "),(?");
    g_string_append_c(sql, ')');
    bool inserted =
        connection_start(connection, sql->str, error) && connection_finish(connection, error);
    connection_clear_values(connection);
    return inserted;
}

bool connection_load_row(Connection *connection, const SqlValue *row, GError **error)
{
    if (connection->driver->load_row)
        return connection->driver->load_row(connection, row, error);
    for (int i = 0; i < connection->load_width; i++)
        connection_add_value(connection, row[i]);
    bool is_full = connection->values->len >= BATCH_VALUES || connection->text_bytes >= BATCH_BYTES;
    return !is_full || insert_batch(connection, error);
}

bool connection_load_end(Connection *connection, GError **error)
{
    return connection->driver->load_end ? connection->driver->load_end(connection, error)
                                        : insert_batch(connection, error);
}
