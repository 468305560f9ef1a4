/* A run's folder. The command's user controls what is in it, so no link there is followed. */
#pragma once

#include "launcher/launch.h"

/* Makes or reuses the folder, with no report file in it. Returns a descriptor, or -1 with errno. */
int run_folder_prepare(const Launch *launch);

/* Opens the report for reading if it is a regular file that may be shown to the command's user.
 * Otherwise -1. */
int run_folder_open_report(int folder_fd, const Launch *launch, int64_t *size_bytes);

/* Removes the report file, and the folder if it is then empty. True if files are left. */
bool run_folder_tidy(const char *run_dir, const char *report_name);
