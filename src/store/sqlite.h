/* The SQLite driver. */
#pragma once

#include "store/db.h"

/* Makes the file, private to its owner, if it is missing. Notices go through the file `wake_path`,
 * or nowhere if that is NULL. `clock` is the store's clock. A file that cannot be written is
 * opened for reading, and the Db `is_read_only`. */
Db *sqlite_open(const char *path, const char *wake_path, const Clock *clock, GError **error);
