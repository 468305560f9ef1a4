/* An export's file while it is being written. One call has it at a time, under a lock, so that a
 * call that was frozen and given up can never write into the file that gets published. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* A point to go on from. */
typedef struct {
    int64_t size;           /* of the file */
    int64_t text_size, crc; /* of what has been compressed into it */
} DraftMark;

typedef struct Draft Draft;

/* With a NULL `path` these two only count bytes. */
Draft *draft_create(const char *path, bool gzip, GError **error);

/* Cuts the file back to the mark. NULL if it is gone, shorter than that, or another call's. */
Draft *draft_resume(const char *path, bool gzip, const DraftMark *mark);

/* Leaves the file where it is. */
void draft_close(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_close)

/* Takes all that is in `text`, and empties it. */
bool draft_write(Draft *draft, GString *text, GError **error);

/* Likewise, and all before the mark is then on disk. With `is_end` the file is complete. */
bool draft_flush(Draft *draft, GString *text, bool is_end, DraftMark *mark, GError **error);

int draft_descriptor(const Draft *draft);
