/* Files that are handed to jobs. They are kept in pieces, so that neither writing nor reading one
 * takes much memory or holds the store for long. */
#pragma once

#include "base/json.h"
#include "store/db.h"

#define UPLOAD_MAX_BYTES (INT64_C(256) << 20)
#define MESSAGE_UPLOAD_TOO_LARGE                                                                   \
    "an upload has at most 256 MiB; import a larger file from a path or URL"

/* How long an upload stays that no job uses: after it was begun, and after its runs have ended. */
#define UPLOAD_KEPT_US (2 * DULY_DAY)

typedef struct {
    int64_t id; /* 0 if there is none */
    int64_t size;
    bool is_stored; /* a run remembers that it had one, after that is gone */
} Upload;

void store_uploads_begin(Db *db, int64_t id, const char *creator, DulyTime now);

/* One that has been begun, and has neither a name nor a run yet. */
Upload store_uploads_find_draft(Db *db, int64_t id);
void store_uploads_append(Db *db, Upload *draft, const guchar *data, size_t size);

/* Either ends a draft. The name must be free. */
void store_uploads_name(Db *db, int64_t id, const char *name);
void store_uploads_give_to_run(Db *db, int64_t id, int64_t run_id);

Upload store_uploads_find(Db *db, const char *name);
Upload store_uploads_of_run(Db *db, int64_t run_id);

/* Sets `bytes` to the next few pieces. `start` is 0, or where the last call ended. */
void store_uploads_read(Db *db, int64_t id, int64_t start, GByteArray *bytes);

/* Those with names, as [{"name", "size", "added_at", "added_by"}]. */
json_t *store_uploads_list(Db *db);

void store_uploads_remove(Db *db, int64_t id);

/* Removes a few of those that have outstayed UPLOAD_KEPT_US. */
void store_uploads_sweep(Db *db, DulyTime now);
