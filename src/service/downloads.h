/* The result of an operation that is a download: one piece of a file. The operation is called again
 * for each further piece, so a download of any size takes the memory of one.
 *
 *     name   what the file is saved as
 *     data   the piece, as a string of any bytes
 *     size   of the whole, if that is known
 *     next   members to put in the input for the next piece; absent after the last */
#pragma once

#include "base/json.h"

#define DOWNLOAD_PIECE_BYTES (INT64_C(512) << 10)

#define MEDIA_BYTES "application/octet-stream"
#define MEDIA_TEXT "text/plain; charset=utf-8"
#define MEDIA_CSV "text/csv; charset=utf-8"

/* Takes `next`, which may be NULL. */
static inline json_t *download_piece_new(const char *name, const GString *data, json_t *next)
{
    return json_pack("{so so so*}", "name", json_text(name), "data",
                     json_stringn_nocheck(data->str, data->len), "next", next);
}
