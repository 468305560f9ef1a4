/* Copying a whole store to another of either kind. Both must have this program's schema. */
#pragma once

#include "store/db.h"

typedef struct {
    int64_t jobs, runs;
} StoreSize;

StoreSize store_size(Db *db);

/* Replaces all that `target` holds, a few rows at a time. Both are inside a transaction, and a
 * failure of either fails the target's. */
void store_copy(Db *source, Db *target);

/* Writes a copy of `source`, which is inside a transaction, to a private SQLite file. The file
 * appears whole or not at all. One that exists is DULY_ERROR_CONFLICT, unless `replace`. */
bool store_back_up(Db *source, const char *path, bool replace, GError **error);
