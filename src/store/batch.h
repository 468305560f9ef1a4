/* The statements of db_defer. Each gathers its rows, and is rewritten to take them all at once from
 * a table named `given`, whose column cN holds $N. */
#pragma once

#include "store/db.h"

typedef struct {
    const DbValue *values; /* row after row */
    size_t width, count;
    uint64_t varying; /* see row_set_varies */
} RowSet;

/* Whether the parameter at `index`, from 0, comes from `given`. If not, the first row's is bound.
 */
static inline bool row_set_varies(const RowSet *rows, size_t index)
{
    return rows->varying >> index & 1;
}

typedef struct {
    /* What stands after FROM to provide `given`, to be freed. */
    char *(*name_source)(const RowSet *rows);

    /* `sql` lives as long as the Batches. */
    void (*send_set)(Db *db, const char *sql, const RowSet *rows);
    void (*send_row)(Db *db, const char *sql, DbArguments arguments);

    /* There is a function given(KEY, N): $N of the row whose $1 is KEY. Updates then need no join.
     */
    bool has_lookup;
} BatchDriver;

typedef struct Batches Batches;

Batches *batches_new(Db *db, const BatchDriver *driver);
void batches_free(Batches *batches);

void batches_add(Batches *batches, const char *sql, DbArguments arguments);

/* Each leaves no row waiting. */
void batches_send(Batches *batches);
void batches_drop(Batches *batches);

/* Gives back memory, outside a transaction. */
void batches_rest(Batches *batches);
