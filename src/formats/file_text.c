#include "formats/file_text.h"

#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

/* A NUL-terminated copy without the byte-order mark, or NULL for broken UTF-16. */
static char *decode(const char *bytes, size_t size, size_t *length)
{
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, length, NULL);
    size_t mark = size >= 3 && memcmp(bytes, UTF8_MARK, 3) == 0 ? 3 : 0;
    *length = size - mark;
    return g_string_free(g_string_new_len(size ? bytes + mark : "", (gssize)*length), FALSE);
}

/* CRLF becomes LF, and so does a lone CR in a file that has no LF at all. */
static void unify_line_ends(char *text)
{
    char *out = strchr(text, '\r');
    if (!out)
        return;
    if (!strchr(text, '\n'))
        g_strdelimit(out, "\r", '\n');
    for (const char *in = out; *in; in++) {
        while (*in == '\n' && out > text && out[-1] == '\r')
            out--;
        *out++ = *in;
    }
    *out = '\0';
}

static int count_lines(const char *text)
{
    int count = 1;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

char *file_text_decode(const char *bytes, size_t size, int *line, GError **error)
{
    size_t length = 0;
    g_autofree char *text = decode(bytes, size, &length);
    *line = text && strlen(text) != length ? count_lines(text) : 0;
    if (!text || *line) {
        error_set(error, DULY_ERROR_INVALID, "%s",
                  text ? "the file contains a NUL byte; save it as plain text in UTF-8"
                       : "the file starts as UTF-16 but is damaged; save it as UTF-8");
        return NULL;
    }
    unify_line_ends(text);
    return g_steal_pointer(&text);
}
