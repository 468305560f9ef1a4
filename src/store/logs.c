#include "store/logs.h"

LogPiece *log_piece_new(int64_t start)
{
    LogPiece piece = {start, g_byte_array_new()};
    return g_memdup2(&piece, sizeof piece);
}

void log_piece_free(LogPiece *piece)
{
    g_byte_array_unref(piece->bytes);
    g_free(piece);
}

void store_logs_put(Db *db, int64_t run_id, const LogPiece *piece)
{
    db_defer(db,
             "INSERT INTO log VALUES ($1, $2, $3)"
             " ON CONFLICT (run_id, start) DO UPDATE SET data = excluded.data",
             DB_ARGS(DB_INT(run_id), DB_INT(piece->start),
                     DB_BYTES(piece->bytes->data, piece->bytes->len)));
}

void store_logs_trim(Db *db, int64_t run_id, int64_t size)
{
    db_execute(db,
               "DELETE FROM log WHERE run_id = $1 AND start >= $2 AND start < $3"
               " AND start + length(data) <= $3",
               DB_ARGS(DB_INT(run_id), DB_INT(LOG_HEAD_BYTES), DB_INT(size - LOG_TAIL_BYTES)));
}

GPtrArray *store_logs_read(Db *db, int64_t run_id, int64_t from)
{
    GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)log_piece_free);
    db_query(db, "SELECT start, data FROM log WHERE run_id = $1 AND start >= $2 ORDER BY start",
             DB_ARGS(DB_INT(run_id), DB_INT(from)));
    while (db_next_row(db)) {
        LogPiece *piece = log_piece_new(db_integer(db, 0));
        size_t size;
        const void *data = db_bytes(db, 1, &size);
        g_byte_array_append(piece->bytes, data, size);
        g_ptr_array_add(pieces, piece);
    }
    return pieces;
}

GPtrArray *store_logs_read_cut(Db *db, int64_t run_id, int64_t from)
{
    int64_t start = db_query_integer(
        db, "SELECT start FROM log WHERE run_id = $1 AND start <= $2 ORDER BY start DESC LIMIT 1",
        DB_ARGS(DB_INT(run_id), DB_INT(from)), from);
    GPtrArray *pieces = store_logs_read(db, run_id, start);
    LogPiece *first = pieces->len ? pieces->pdata[0] : NULL;
    if (!first || first->start >= from)
        return pieces;
    g_byte_array_remove_range(first->bytes, 0, MIN(from - first->start, first->bytes->len));
    first->start = from;
    if (first->bytes->len == 0)
        g_ptr_array_remove_index(pieces, 0);
    return pieces;
}

void store_errors_put(Db *db, int64_t run_id, int64_t number, const char *message)
{
    db_execute(db, "INSERT INTO run_error VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
               DB_ARGS(DB_INT(run_id), DB_INT(number), DB_TEXT(message)));
}

void store_errors_truncate(Db *db, int64_t run_id, int64_t count)
{
    db_execute(db, "DELETE FROM run_error WHERE run_id = $1 AND number > $2",
               DB_ARGS(DB_INT(run_id), DB_INT(count)));
}

char **store_errors_list(Db *db, int64_t run_id)
{
    return db_query_texts(db, "SELECT message FROM run_error WHERE run_id = $1 ORDER BY number",
                          DB_ARGS(DB_INT(run_id)));
}
