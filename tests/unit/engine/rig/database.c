#include "database.h"

#include "store/schema.h"
#include "store/sqlite.h"
#include "test_stores.h"

/* A driver with another clock in the place of the server's. */
typedef struct {
    DbDriver driver;
    const DbDriver *real;
    const Clock *clock;
} ClockedDriver;

static DulyTime begin_by_clock(Db *db, DbAccess access)
{
    const ClockedDriver *self = (const ClockedDriver *)db->driver;
    self->real->begin(db, access);
    return self->clock->wall(self->clock);
}

static void close_with_driver(Db *db)
{
    g_autofree ClockedDriver *self = (ClockedDriver *)db->driver;
    self->real->close(db);
}

static Db *open_postgres(const Clock *clock, GError **error)
{
    Db *db = postgres_open(test_postgres_url(POSTGRES_VARIABLE), error);
    if (!db)
        return NULL;
    ClockedDriver clocked = {*db->driver, db->driver, clock};
    clocked.driver.begin = begin_by_clock;
    clocked.driver.close = close_with_driver;
    db->driver = g_memdup2(&clocked, sizeof clocked);
    return db;
}

Db *database_open(const Clock *clock)
{
    g_autoptr(GError) error = NULL;
    Db *db = g_getenv(POSTGRES_VARIABLE) ? open_postgres(clock, &error)
                                         : sqlite_open(":memory:", NULL, clock, &error);
    g_assert_no_error(error);
    schema_migrate(db, "UTC", &error);
    g_assert_no_error(error);
    return db;
}
