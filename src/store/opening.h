/* Another connection to a store that is open already, for a thread of its own. */
#pragma once

#include "store/postgres.h"
#include "store/sqlite.h"

/* `location` is a path or a URL. `wake_path` is as for sqlite_open. */
static inline Db *store_open(const char *location, const char *wake_path, GError **error)
{
    return postgres_is_url(location) ? postgres_open(location, error)
                                     : sqlite_open(location, wake_path, &SYSTEM_CLOCK, error);
}
