/* Structs to rows and back. A table's columns are listed once, as a macro of
 * X(column, member, TYPE), from which its SQL and its Column array are both made. */
#pragma once

#include "store/db.h"

typedef enum {
    COLUMN_INTEGER,
    COLUMN_FLAG,
    COLUMN_TEXT,
    COLUMN_NAME
} ColumnType;

typedef struct {
    size_t offset;
    ColumnType type;
    const char *const *names; /* of an enumeration's values, for COLUMN_NAME */
} Column;

#define AS_INTEGER COLUMN_INTEGER, NULL
#define AS_FLAG COLUMN_FLAG, NULL
#define AS_TEXT COLUMN_TEXT, NULL
#define AS_NAME(names) COLUMN_NAME, names

/* For use as X: ", column" for each. */
#define COLUMN_SQL(column, member, type) ", " #column

/* For use as X: "+1" for each. */
#define COLUMN_COUNTED(column, member, type) +1 /* NOLINT(bugprone-macro-parentheses) */

#define COLUMNS_MAX 64

/* Reads `count` columns of the current row, from `first` on. Text is copied. */
void columns_read(Db *db, int first, const Column *columns, size_t count, void *record);

/* Fills `values` with `count` members of `record`, borrowing its text. */
void columns_bind(const Column *columns, size_t count, const void *record, DbValue *values);

/* `format` with its %s replaced by "$first, ..., $last". Made once and kept in `*cache`, since a
 * statement's text must stay where it is. */
const char *columns_sql(const char **cache, const char *format, size_t first, size_t last);

/* A struct that is one row, and owns its text. */
typedef struct {
    const Column *columns;
    size_t count, size;
    GDestroyNotify free;
} RecordType;

#define RECORD_TYPE(Type, columns, free)                                                           \
    {                                                                                              \
        columns, G_N_ELEMENTS(columns), sizeof(Type), (GDestroyNotify)(free)                       \
    }

/* The rows of a query that selects the type's columns, in an array that owns them. */
GPtrArray *columns_select(Db *db, const RecordType *type, const char *sql, DbArguments arguments);

/* Its first row, or NULL. */
void *columns_select_one(Db *db, const RecordType *type, const char *sql, DbArguments arguments);

/* Executes a statement whose parameters are the record's columns. */
void columns_write(Db *db, const RecordType *type, const char *sql, const void *record);

void columns_free(const RecordType *type, void *record);
