#pragma once

#include "base/error.h"

/* The absolute path that leads where `path` does. Links stay as they are written, so that one that
 * is swapped later is followed, unless a ".." comes after them. */
char *path_absolute(const char *path);

/* Refuses what would be a file's name only by mistake: another tool's way to name a database, such
 * as sqlite:x.db, or a ~ that no shell has expanded. The message does not quote `path`. */
bool path_check_database(const char *path, GError **error);
