/* What runs print and the errors that they report. */
#pragma once

#include "store/db.h"

/* A run's log keeps its first and its last bytes. */
#define LOG_HEAD_BYTES (INT64_C(1) << 20)
#define LOG_TAIL_BYTES (INT64_C(1) << 20)

/* What stands for the others in text: a line end unless there is one, and the number of bytes. */
#define LOG_GAP_FORMAT "%s[... %" G_GINT64_FORMAT " bytes left out ...]\n"

/* A log is pieces, each with its place in the output. What lies between them was left out. */
typedef struct {
    int64_t start;
    GByteArray *bytes;
} LogPiece;

LogPiece *log_piece_new(int64_t start);
void log_piece_free(LogPiece *piece);

/* Replaces a piece with the same start, so that it is safe to repeat. */
void store_logs_put(Db *db, int64_t run_id, const LogPiece *piece);

/* Removes the pieces that lie wholly between the head and the tail of a log of `size` bytes. */
void store_logs_trim(Db *db, int64_t run_id, int64_t size);

/* The pieces that start at `from` or later, in order. */
GPtrArray *store_logs_read(Db *db, int64_t run_id, int64_t from);

/* Likewise, and before them the rest of the piece that `from` lies in. */
GPtrArray *store_logs_read_cut(Db *db, int64_t run_id, int64_t from);

/* Errors are numbered from 1. */
void store_errors_put(Db *db, int64_t run_id, int64_t number, const char *message);
void store_errors_truncate(Db *db, int64_t run_id, int64_t count);
char **store_errors_list(Db *db, int64_t run_id);
