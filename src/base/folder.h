/* Removing folders that others have had the use of. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

#define FOLDER_MAX_DEPTH 200

/* Whether an open file or folder is mounted where it was found, or lies off `device`. */
bool folder_is_mounted(int fd, dev_t device);

/* Removes `name` in `parent`, with all that is in it. It follows no link, `parent` included, and
 * stays out of other file systems that are mounted there. */
bool folder_remove(const char *parent, const char *name, GError **error);
