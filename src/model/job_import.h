/* What an `import` job says, with its defaults filled in. */
#pragma once

#include "model/job.h"

typedef enum {
    IMPORT_UPSERT,
    IMPORT_ADD,
    IMPORT_UPDATE,
    IMPORT_REPLACE,
    IMPORT_DELETE,
} ImportMode;

/* What becomes of a row that looks like a total. */
typedef enum {
    TOTALS_REJECT,
    TOTALS_SKIP,
    TOTALS_IMPORT,
} ImportTotals;

/* Texts and JSON are the job's, and NULL where it gives none. */
typedef struct {
    const char *connection, *table;
    const char *path, *upload; /* a URL is in Job.remote */
    const json_t *key;         /* a list of columns */
    const json_t *columns;     /* the table's names to the file's */
    ImportMode mode;
    const char *threshold_percent; /* such as "10%"; if NULL, the next one counts */
    int64_t threshold_rows;

    const char *format, *encoding;
    char delimiter; /* or NUL */
    Switch trim;
    ImportTotals totals;
    int decimal, dates; /* 0 if not given; else 1 for point and dmy, 2 for comma and mdy */
} ImportSpec;

ImportSpec import_spec(const Job *job);

/* Whether deleting that many of a table's rows needs confirmation. */
bool import_exceeds_threshold(const ImportSpec *spec, int64_t deleted, int64_t table_rows);
