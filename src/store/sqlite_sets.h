/* A batch's rows as the virtual table `given`, and the function of that name. See BatchDriver. */
#pragma once

#include "store/batch.h"

#include <sqlite3.h>

typedef struct {
    const RowSet *rows; /* NULL unless a batch is being written */
    size_t last_found;
} Given;

/* Makes the table and the function, which borrow `given`. Returns SQLite's code. */
int sqlite_sets_install(sqlite3 *connection, Given *given);

char *sqlite_sets_name_source(const RowSet *rows);
