/* The rows that an import would delete, for the person who has to say yes. */
#pragma once

#include "kinds/import/staging.h"

/* In the run's folder: {"table", "table_rows", "counts", "columns", "rows"}. */
#define DELETIONS_FILE "deletions.json"

#define DELETIONS_MAX_ROWS 1000
#define DELETIONS_MAX_COLUMNS 8
#define DELETIONS_MAX_CHARACTERS 80 /* of a value */
#define DELETIONS_MAX_BYTES (INT64_C(8) << 20)

/* Writes the file, and prints the first keys, which any node can then show. `condition` selects the
 * rows `t`, as in staging_execute. */
bool deletions_list(Staging *staging, const char *condition, GError **error);
