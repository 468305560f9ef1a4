/* A file's bytes as the text that its author saw. */
#pragma once

#include "base/error.h"

/* Without a byte-order mark, in UTF-8 if the mark was UTF-16's, and with LF for each line's end.
 * On failure, `line` is where the fault is, or 0. */
char *file_text_decode(const char *bytes, size_t size, int *line, GError **error);
