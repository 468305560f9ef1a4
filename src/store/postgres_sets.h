/* Making a statement of db_defer, which is written for one row, write a whole set of them. */
#pragma once

#include "store/db.h"

/* The name of the table that `sql` writes. */
char *sets_table(const char *sql);

/* The form of `sql` that takes an array for each parameter whose bit is set in `varying`, from the
 * lowest for $1. `row` gives their types. */
char *sets_rewrite(const char *sql, DbArguments row, uint64_t varying);

/* An array, in binary form, of `count` values that lie `stride` apart. Its data is to be freed. */
DbValue sets_array(const DbValue *first, size_t count, size_t stride);
