/* Real stores for tests. pytest starts a server for each test that has "postgres" or "pgbouncer" in
 * its name or its file's name (see tests/postgres_server.py); without one, such tests skip. */
#pragma once

#include "store/postgres.h"

#define POSTGRES_VARIABLE "DULY_TEST_POSTGRES"
#define PGBOUNCER_VARIABLE "DULY_TEST_PGBOUNCER"

/* The URL in `variable`, whose database has been emptied; or NULL after skipping the test. */
static inline const char *test_postgres_url(const char *variable)
{
    const char *url = g_getenv(variable);
    if (!url) {
        g_test_skip("no PostgreSQL server");
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Db) db = postgres_open(url, &error);
    g_assert_no_error(error);
    DulyTime now;
    g_assert_true(db_begin(db, DB_WRITE, &now, NULL));
    db_execute(db, "DROP SCHEMA IF EXISTS duly CASCADE", DB_NO_ARGS);
    db_commit(db, false, &error);
    g_assert_no_error(error);
    return url;
}
