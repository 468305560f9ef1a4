#include "store/uploads.h"

#define PIECE_BYTES ((size_t)64 * 1024)
#define PIECES_PER_READ 16
#define UPLOADS_PER_SWEEP 4

static Upload find(Db *db, const char *sql, DbArguments arguments)
{
    Upload upload = {0};
    db_query(db, sql, arguments);
    while (db_next_row(db))
        upload = (Upload){db_integer(db, 0), db_integer(db, 1), db_integer(db, 2) != 0};
    return upload;
}

void store_uploads_begin(Db *db, int64_t id, const char *creator, DulyTime now)
{
    db_execute(db, "INSERT INTO upload VALUES ($1, NULL, 0, $2, $3)",
               DB_ARGS(DB_INT(id), DB_TEXT(creator), DB_INT(now)));
}

Upload store_uploads_find_draft(Db *db, int64_t id)
{
    return find(db,
                "SELECT id, size, id FROM upload WHERE id = $1 AND name IS NULL"
                " AND NOT EXISTS (SELECT 1 FROM run_upload WHERE upload_id = $1)",
                DB_ARGS(DB_INT(id)));
}

void store_uploads_append(Db *db, Upload *draft, const guchar *data, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE_BYTES)
        db_execute(db, "INSERT INTO upload_piece VALUES ($1, $2, $3)",
                   DB_ARGS(DB_INT(draft->id), DB_INT(draft->size + (int64_t)done),
                           DB_BYTES(data + done, MIN(size - done, PIECE_BYTES))));
    draft->size += (int64_t)size;
    db_execute(db, "UPDATE upload SET size = $2 WHERE id = $1",
               DB_ARGS(DB_INT(draft->id), DB_INT(draft->size)));
}

void store_uploads_name(Db *db, int64_t id, const char *name)
{
    db_execute(db, "UPDATE upload SET name = $2 WHERE id = $1", DB_ARGS(DB_INT(id), DB_TEXT(name)));
}

void store_uploads_give_to_run(Db *db, int64_t id, int64_t run_id)
{
    db_execute(db, "INSERT INTO run_upload VALUES ($1, $2)", DB_ARGS(DB_INT(run_id), DB_INT(id)));
}

Upload store_uploads_find(Db *db, const char *name)
{
    return find(db, "SELECT id, size, id FROM upload WHERE name = $1", DB_ARGS(DB_TEXT(name)));
}

Upload store_uploads_of_run(Db *db, int64_t run_id)
{
    return find(db,
                "SELECT upload_id, size, id FROM run_upload LEFT JOIN upload ON id = upload_id"
                " WHERE run_id = $1",
                DB_ARGS(DB_INT(run_id)));
}

void store_uploads_read(Db *db, int64_t id, int64_t start, GByteArray *bytes)
{
    g_byte_array_set_size(bytes, 0);
    db_query(db,
             "SELECT data FROM upload_piece WHERE upload_id = $1 AND start >= $2"
             " ORDER BY start LIMIT $3",
             DB_ARGS(DB_INT(id), DB_INT(start), DB_INT(PIECES_PER_READ)));
    while (db_next_row(db)) {
        size_t size;
        const void *data = db_bytes(db, 0, &size);
        g_byte_array_append(bytes, data, size);
    }
}

json_t *store_uploads_list(Db *db)
{
    json_t *list = json_array();
    db_query(db,
             "SELECT name, size, created_at, creator FROM upload WHERE name IS NOT NULL"
             " ORDER BY name",
             DB_NO_ARGS);
    while (db_next_row(db))
        json_array_append_new(list, json_pack("{so sI so so}", "name", json_text(db_text(db, 0)),
                                              "size", (json_int_t)db_integer(db, 1), "added_at",
                                              json_time(db_integer(db, 2)), "added_by",
                                              json_text(db_text(db, 3))));
    return list;
}

void store_uploads_remove(Db *db, int64_t id)
{
    db_execute(db, "DELETE FROM upload_piece WHERE upload_id = $1", DB_ARGS(DB_INT(id)));
    db_execute(db, "DELETE FROM upload WHERE id = $1", DB_ARGS(DB_INT(id)));
}

void store_uploads_sweep(Db *db, DulyTime now)
{
    int64_t ids[UPLOADS_PER_SWEEP];
    size_t count = 0;
    db_query(db,
             "SELECT id FROM upload WHERE name IS NULL AND created_at < $1 AND NOT EXISTS ("
             " SELECT 1 FROM run_upload JOIN run ON run.id = run_id WHERE upload_id = upload.id"
             " AND (finished_at = 0 OR finished_at >= $1)) ORDER BY id LIMIT $2",
             DB_ARGS(DB_INT(now - UPLOAD_KEPT_US), DB_INT(UPLOADS_PER_SWEEP)));
    while (db_next_row(db))
        ids[count++] = db_integer(db, 0);
    for (size_t i = 0; i < count; i++)
        store_uploads_remove(db, ids[i]);
}
