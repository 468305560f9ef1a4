/* Reading what a run has left in its folder on this host.
 *
 * The job controls all that is in there, and the service may be root. So nothing is reached through
 * a symbolic link or a mount, and a file counts only if it is a regular one that belongs to the
 * folder's owner and has no second name, which could lie outside. */
#pragma once

#include "service/home.h"

#include <sys/stat.h>

#define RUN_FILES_MAX_ENTRIES 1000
#define RUN_FILES_MAX_DEPTH 16

typedef struct {
    int fd;
    struct stat status;
} RunFolder;

/* Fails with DULY_ERROR_NOT_FOUND if this host has no folder of that run. */
bool run_files_open_folder(const Home *home, const Run *run, RunFolder *folder, GError **error);

void run_folder_close(RunFolder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunFolder, run_folder_close)

/* {"items": [{"path", "bytes", "modified_at"}] by path, "withheld": how many entries are not such
 * files, "is_complete": false if there is more than the bounds above let it look at} */
json_t *run_files_list(const RunFolder *folder);

/* A descriptor for reading, or -1 with DULY_ERROR_NOT_FOUND. */
int run_files_open(const RunFolder *folder, const char *path, struct stat *status, GError **error);
