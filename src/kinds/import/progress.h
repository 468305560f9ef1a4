/* How far an import has come. As text it is the run's cursor and, with the counts, its result. */
#pragma once

#include "kinds/import/lines.h"

typedef struct {
    Place place; /* in the source */
    int64_t is_prepared;
    int64_t plan;                           /* its fingerprint */
    int64_t prepared_bytes, rejected_bytes; /* what lies beyond them is from a repeated chunk */
    int64_t decimal, dates;                 /* Ways */

    int64_t read, rejected;
    int64_t spared;     /* rejected rows with a key, which their row in the table outlives */
    int64_t unreadable; /* rejected rows without one */
    int64_t asked;      /* the deletes that confirmation was asked for */

    int64_t created, updated, unchanged, deleted, table_rows;
    int64_t receipt; /* or 0 for a dry run */
} Progress;

char *progress_to_text(const Progress *progress);
bool progress_from_text(const char *text, Progress *progress, GError **error);
