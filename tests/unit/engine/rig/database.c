#include "database.h"

#include "store/schema.h"
#include "store/sqlite.h"

Db *database_open(const Clock *clock)
{
    g_autoptr(GError) error = NULL;
    Db *db = sqlite_open(":memory:", NULL, clock, &error);
    g_assert_no_error(error);
    schema_migrate(db, "UTC", &error);
    g_assert_no_error(error);
    return db;
}
