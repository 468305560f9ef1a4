/* The columns of a run, for the files in this folder that query them. */
#pragma once

#include "model/run.h"
#include "store/columns.h"

/* All but `state`, which leads the list, and the fixed ones. */
#define RUN_CHANGING_COLUMNS(X)                                                                    \
    X(stage, stage, AS_NAME(RUN_STAGE_NAMES))                                                      \
    X(due_count, due_count, AS_INTEGER)                                                            \
    X(last_due_at, last_due_at, AS_INTEGER)                                                        \
    X(lane, lane, AS_TEXT)                                                                         \
    X(priority, priority, AS_INTEGER)                                                              \
    X(position, position, AS_INTEGER)                                                              \
    X(wake_at, wake_at, AS_INTEGER)                                                                \
    X(has_turn, has_turn, AS_FLAG)                                                                 \
    X(lock_ticket, lock_ticket, AS_INTEGER)                                                        \
    X(definition_id, definition_id, AS_INTEGER)                                                    \
    X(node, node, AS_TEXT)                                                                         \
    X(pool, group, AS_TEXT)                                                                        \
    X(process_id, process_id, AS_INTEGER)                                                          \
    X(token, token, AS_INTEGER)                                                                    \
    X(lease_us, lease_us, AS_INTEGER)                                                              \
    X(stop_reason, stop_reason, AS_TEXT)                                                           \
    X(attempt, attempt, AS_INTEGER)                                                                \
    X(failures, failures, AS_INTEGER)                                                              \
    X(chunk, chunk, AS_INTEGER)                                                                    \
    X(resume_from, cursor, AS_TEXT)                                                                \
    X(confirmed, confirmed, AS_FLAG)                                                               \
    X(has_files, has_files, AS_FLAG)                                                               \
    X(has_warned, has_warned, AS_FLAG)                                                             \
    X(started_at, started_at, AS_INTEGER)                                                          \
    X(attempt_started_at, attempt_started_at, AS_INTEGER)                                          \
    X(finished_at, finished_at, AS_INTEGER)                                                        \
    X(exit_code, exit_code, AS_INTEGER)                                                            \
    X(cpu_us, cpu_us, AS_INTEGER)                                                                  \
    X(peak_memory_bytes, peak_memory_bytes, AS_INTEGER)                                            \
    X(log_size, log_size, AS_INTEGER)                                                              \
    X(message, message, AS_TEXT)                                                                   \
    X(progress_done, progress_done, AS_INTEGER)                                                    \
    X(progress_total, progress_total, AS_INTEGER)                                                  \
    X(kept_counts, kept_counts, AS_TEXT)                                                           \
    X(chunk_counts, chunk_counts, AS_TEXT)                                                         \
    X(kept_error_count, kept_error_count, AS_INTEGER)                                              \
    X(error_count, error_count, AS_INTEGER)

#define RUN_GIVEN_COLUMNS(X)                                                                       \
    X(job, job, AS_TEXT)                                                                           \
    X(target, target, AS_TEXT)                                                                     \
    X(origin, trigger, AS_NAME(RUN_TRIGGER_NAMES))                                                 \
    X(dry_run, dry_run, AS_FLAG)                                                                   \
    X(due_at, due_at, AS_INTEGER)                                                                  \
    X(created_at, created_at, AS_INTEGER)                                                          \
    X(tie, tie, AS_INTEGER)

#define RUN_FIXED_COLUMNS(X) RUN_GIVEN_COLUMNS(X) X(id, id, AS_INTEGER)

#define RUN_CHANGING_SQL "state" RUN_CHANGING_COLUMNS(COLUMN_SQL)
#define RUN_SQL RUN_CHANGING_SQL RUN_FIXED_COLUMNS(COLUMN_SQL)
#define SELECT_RUNS "SELECT " RUN_SQL " FROM run "

/* How many ids share a row of run_block. */
#define RUN_BLOCK_IDS 1024

enum {
    RUN_CHANGING_COUNT = 1 RUN_CHANGING_COLUMNS(COLUMN_COUNTED),
    RUN_COLUMN_COUNT = RUN_CHANGING_COUNT RUN_FIXED_COLUMNS(COLUMN_COUNTED),
};

/* The run in the current row, which starts with RUN_SQL. */
Run *store_runs_read_row(Db *db);

/* An array that owns the runs of a query which starts with SELECT_RUNS. */
GPtrArray *store_runs_select(Db *db, const char *sql, DbArguments arguments);
