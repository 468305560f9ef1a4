/* The store's tables, and the steps from each version of them to the next. */
#pragma once

#include "store/db.h"

int64_t schema_version(void);

/* Makes or upgrades the tables, once however many processes try together. A new store gets
 * `timezone` as its zone. A store that is newer than this program is refused. */
bool schema_migrate(Db *db, const char *timezone, GError **error);

/* Called in an upgrade's transaction, on the old tables. It forbids the upgrade with db_fail. */
typedef void SchemaGuard(Db *db, DulyTime now, void *context);
bool schema_migrate_guarded(Db *db, const char *timezone, SchemaGuard *guard, void *context,
                            GError **error);

/* Fails the transaction if `version` is newer than this program. */
void schema_check_version(Db *db, int64_t version);
