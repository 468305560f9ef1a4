/* PostgreSQL remembers how each transaction ended. The others get a row in the transaction. */
#include "kinds/import/steps.h"

#include <inttypes.h>

#define RECEIPTS "duly_import_receipts"
#define KEPT_US (366 * DULY_DAY)
#define POLL_US (50 * DULY_MILLISECOND)

static bool is_postgres(const Connection *connection)
{
    return connection_dialect(connection) == SQL_POSTGRES;
}

/* An account that may not create tables can still use one that was made for it. */
bool receipt_make_room(Connection *connection, GError **error)
{
    if (is_postgres(connection))
        return true;
    g_autoptr(SqlTable) table = connection_describe(connection, RECEIPTS, NULL);
    g_autofree char *sql =
        g_strconcat("CREATE TABLE IF NOT EXISTS " RECEIPTS
                    " (id BIGINT PRIMARY KEY, issued_at BIGINT NOT NULL)",
                    connection_dialect(connection) == SQL_MYSQL ? " ENGINE = InnoDB" : "", NULL);
    return table || connection_execute(connection, sql, NULL, error);
}

static bool prune(Connection *connection, DulyTime now, GError **error)
{
    g_autofree char *sql = g_strdup_printf("DELETE FROM " RECEIPTS " WHERE issued_at < %" PRId64,
                                           (now - KEPT_US) / DULY_SECOND);
    return connection_execute(connection, sql, NULL, error);
}

bool receipt_issue(Connection *connection, int64_t *receipt, GError **error)
{
    if (is_postgres(connection))
        return connection_query_integer(connection, "SELECT txid_current()", NULL, receipt, error);
    *receipt = (int64_t)g_random_int_range(1, INT32_MAX) << 32 | g_random_int();
    DulyTime now = g_get_real_time();
    g_autofree char *sql = g_strdup_printf(
        "INSERT INTO " RECEIPTS " VALUES (%" PRId64 ", %" PRId64 ")", *receipt, now / DULY_SECOND);
    return prune(connection, now, error) && connection_execute(connection, sql, NULL, error);
}

static bool ask_postgres(Connection *connection, Task *task, int64_t receipt, bool *is_committed,
                         GError **error)
{
    enum {
        FORGOTTEN,
        COMMITTED,
        ABORTED,
        IN_PROGRESS
    };
    g_autofree char *sql = g_strdup_printf(
        "SELECT array_position('{committed,aborted,in progress}', txid_status(%" PRId64 "))",
        receipt);
    int64_t status = IN_PROGRESS;
    while (task_may_go_on(task, error) &&
           connection_query_integer(connection, sql, NULL, &status, error)) {
        *is_committed = status == COMMITTED;
        if (status == FORGOTTEN)
            return error_set(error, DULY_ERROR_UNAVAILABLE,
                             "the database no longer knows whether this run was committed");
        if (status != IN_PROGRESS)
            return true;
        g_usleep(POLL_US);
    }
    return false;
}

/* It takes a lock, and so waits for a commit that is still under way. */
bool receipt_check(Connection *connection, Task *task, int64_t receipt, bool *is_committed,
                   GError **error)
{
    if (is_postgres(connection))
        return ask_postgres(connection, task, receipt, is_committed, error);
    g_autofree char *sql =
        g_strdup_printf("SELECT 1 FROM " RECEIPTS " WHERE id = %" PRId64 "%s", receipt,
                        connection_dialect(connection) == SQL_MYSQL ? " FOR UPDATE" : "");
    int64_t found = 0;
    bool is_known = connection_begin(connection, SQL_WRITE, error) &&
                    connection_query_integer(connection, sql, NULL, &found, error);
    connection_rollback(connection);
    *is_committed = found;
    return is_known;
}
