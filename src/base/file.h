/* Files that appear whole or not at all. */
#pragma once

#include "base/error.h"

/* Whether both exist and are one file, under whatever names. */
bool file_is_same(const char *path, const char *other);

/* Waits until a file, or a folder's list of names, is on the disk. */
bool file_flush(const char *path, GError **error);

/* Gives a flushed file its final name, durably. A file of that name is an error, unless `replace`.
 * The temporary name may remain, for the caller to unlink. */
bool file_publish(const char *temporary, const char *path, bool replace, GError **error);
