/* The lines of a UTF-8 file, which may end in LF, CRLF or CR, from any place that was noted. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* In bytes, also for a row that spans lines. */
#define IMPORT_MAX_ROW (1024 * 1024)

typedef struct {
    int64_t offset;
    int64_t line; /* how many lie before it */
} Place;

typedef struct {
    const char *data; /* NULL at the end of the file */
    size_t size;      /* with its line break */
    bool is_ended;    /* only the last line can lack a line break */
} Line;

typedef struct Lines Lines;

Lines *lines_open(const char *path, GError **error);
void lines_close(Lines *lines);

Place lines_place(const Lines *lines);
void lines_seek(Lines *lines, Place place);

/* The line lasts until the next call. A byte-order mark is left out. */
bool lines_next(Lines *lines, Line *line, GError **error);
