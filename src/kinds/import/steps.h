/* The steps of an import. Each may be repeated after a crash, from the Progress that it was given.
 */
#pragma once

#include "kinds/import/plan.h"
#include "kinds/import/work.h"

#define IMPORT_MAX_SOURCE_BYTES ((int64_t)64 << 30)

typedef struct {
    Task *task;
    const char *folder;
    Progress progress;
    Connection *connection;
    Records *records;
    const Plan *plan;
} Import;

/* source.c: makes WORK_SOURCE, a complete copy in UTF-8. */
bool import_fetch(Task *task, const char *folder, GError **error);

/* prepare.c: moves one chunk of rows to WORK_PREPARED or WORK_REJECTED. */
bool import_prepare(Import *import, GError **error);

/* apply.c: counts what the rows would do and, if it may, does it. WORK_RESULT is written unless it
 * sets `must_ask`, and then the table is as it was. */
bool import_apply(Import *import, bool *must_ask, GError **error);

/* receipt.c: how a run learns whether the target committed before a crash. */

/* Before the transaction, in it, and in a later session. */
bool receipt_make_room(Connection *connection, GError **error);
bool receipt_issue(Connection *connection, int64_t *receipt, GError **error);
bool receipt_check(Connection *connection, Task *task, int64_t receipt, bool *is_committed,
                   GError **error);
