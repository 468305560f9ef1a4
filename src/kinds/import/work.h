/* The files that an import keeps in its run's folder. */
#pragma once

#include "kinds/connection.h"
#include "kinds/import/progress.h"

#include <stdio.h>

#define WORK_DOWNLOAD "download" /* the source, until it is complete and in UTF-8 */
#define WORK_SOURCE "source"
#define WORK_PREPARED "prepared"
#define WORK_REJECTED "rejected.txt"
#define WORK_RESULT "result.json"  /* written just before the target's commit */
#define WORK_DISCARDED "discarded" /* the source was of no use, so a retry fetches it again */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

char *work_path(const char *folder, const char *name);
bool work_has(const char *folder, const char *name);
void work_remove(const char *folder, const char *name);

/* Replaces a small file, whole and durably. */
bool work_put(const char *folder, const char *name, const char *text, GError **error);

FILE *work_read(const char *folder, const char *name, GError **error);

/* Opens a file to go on writing after its first `size` bytes, which it must have. */
FILE *work_append(const char *folder, const char *name, int64_t size, GError **error);

/* Puts all that was written on the disk, or tells of any write that failed. */
bool work_sync(FILE *file, int64_t *size, GError **error);

/* Counts a row as rejected, and adds its line to WORK_REJECTED. */
void work_reject(FILE *rejected, Progress *progress, int64_t line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The start of a value in quotes, on one line, for a message. To be freed. */
char *work_quote(const char *text);

/* A row of WORK_PREPARED is this header, and then each value as a ValueVerdict's byte and a text
 * with its NUL. */
typedef struct {
    int64_t line;
    uint32_t size;
    uint32_t is_spared; /* it was rejected, and has only its key */
} PreparedRow;
