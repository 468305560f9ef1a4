/* Moves one file to or from the server that a job names (Job.remote). Calls block, so they belong
 * in a task. They end within a few seconds of a stop, and do not use task_on_stop.
 *
 * TLS certificates and SSH host keys are always verified. Credentials never follow a redirect to
 * another origin, and no message holds them. */
#pragma once

#include "kinds/task.h"

/* A transfer fails once nothing has moved for this long. */
#define TRANSFER_STALL_SECONDS 120L
#define TRANSFER_MAX_REDIRECTS 5L

/* In each, `url` is the remote's URL, perhaps with a date filled in. */

/* Writes the remote file to a new local one at `path`, which a failure removes.
 * DULY_ERROR_NOT_FOUND if the server says that there is none. */
bool transfer_download(Task *task, const char *url, const char *path, int64_t max_bytes,
                       GError **error);

/* Sends the local file under a temporary name, asks the task's fence, and renames it. Not http. */
bool transfer_upload(Task *task, const char *url, const char *path, GError **error);

/* The remote file's size, or -1 if there is no such file. Not http. */
bool transfer_size(Task *task, const char *url, int64_t *size, GError **error);

/* The URL without what may be secret, for messages; to be freed. */
char *transfer_describe(const char *url);
