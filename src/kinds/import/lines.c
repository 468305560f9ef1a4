#include "kinds/import/lines.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define READ_BYTES (64 * 1024)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct Lines {
    int file;
    Place place;       /* of buffer[start] */
    size_t start, end; /* buffer[end] is a NUL */
    bool is_exhausted;
    char buffer[IMPORT_MAX_ROW + READ_BYTES + 2];
};

Lines *lines_open(const char *path, GError **error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    Lines *lines = g_new(Lines, 1);
    lines->file = file;
    lines_seek(lines, (Place){0});
    return lines;
}

void lines_close(Lines *lines)
{
    close(lines->file);
    g_free(lines);
}

Place lines_place(const Lines *lines)
{
    return lines->place;
}

void lines_seek(Lines *lines, Place place)
{
    lines->place = place;
    lines->start = lines->end = 0;
    lines->is_exhausted = false;
    lines->buffer[0] = '\0';
}

static bool read_more(Lines *lines, GError **error)
{
    size_t held = lines->end - lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, held);
    ssize_t got =
        pread(lines->file, lines->buffer + held, READ_BYTES, lines->place.offset + (off_t)held);
    lines->start = 0;
    lines->end = held + (size_t)MAX(got, 0);
    lines->buffer[lines->end] = '\0';
    lines->is_exhausted = got == 0;
    return got >= 0 || error_set_errno(error, "cannot read the run's copy of the file");
}

static bool take_line(Lines *lines, size_t text_size, Line *line, GError **error)
{
    const char *data = lines->buffer + lines->start, *after = data + text_size;
    bool is_ended = lines->start + text_size < lines->end;
    if (lines->place.offset == 0 &&
        (g_str_has_prefix(data, "\x1f\x8b") || g_str_has_prefix(data, "PK\3\4") ||
         g_str_has_prefix(data, "\xd0\xcf\x11\xe0")))
        return error_set(
            error, DULY_ERROR_INVALID,
            "the file is a workbook or an archive, not text; unpack it, or save it as CSV");
    bool is_utf8 = g_utf8_validate_len(data, text_size, NULL);
    if (!is_utf8 || (is_ended && !*after))
        return error_set(error, DULY_ERROR_INVALID,
                         "line %" G_GINT64_FORMAT " %s; name the file's encoding, as "
                         "in \"encoding: windows-1252\" or \"encoding: utf-16\"",
                         lines->place.line + 1,
                         is_utf8 ? "has a NUL byte, so the file is damaged or not UTF-8 text"
                                 : "is not UTF-8 text");
    size_t size = text_size + is_ended + (after[0] == '\r' && after[1] == '\n');
    size_t mark = lines->place.offset == 0 && g_str_has_prefix(data, BYTE_ORDER_MARK)
                      ? strlen(BYTE_ORDER_MARK)
                      : 0;
    *line = (Line){size ? data + mark : NULL, size - mark, is_ended};
    lines->start += size;
    lines->place.offset += (int64_t)size;
    lines->place.line += size > 0;
    return true;
}

bool lines_next(Lines *lines, Line *line, GError **error)
{
    for (;;) {
        size_t text_size = strcspn(lines->buffer + lines->start, "\r\n");
        if (text_size > IMPORT_MAX_ROW)
            return error_set(error, DULY_ERROR_INVALID,
                             "line %" G_GINT64_FORMAT " is longer than %d bytes",
                             lines->place.line + 1, IMPORT_MAX_ROW);
        /* The byte after a CR must be in sight, since it may belong to the same line break. */
        if (lines->is_exhausted || lines->start + text_size + 1 < lines->end)
            return take_line(lines, text_size, line, error);
        if (!read_more(lines, error))
            return false;
    }
}
