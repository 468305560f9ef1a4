/* A batch's rows as the virtual table `given`. See BatchDriver. */
#pragma once

#include "store/batch.h"

#include <sqlite3.h>

/* From now on `given` shows whatever `*rows` points to, which may be NULL. Returns SQLite's code.
 */
int sqlite_sets_install(sqlite3 *connection, const RowSet **rows);

char *sqlite_sets_name_source(const RowSet *rows);
