/* One job's files in the folder that takes its backups. Other files there are never touched. */
#pragma once

#include "kinds/task.h"

/* The hidden name under which this attempt writes, to be freed. */
char *backup_partial_path(const char *folder, const Run *run);

/* Makes the folder, and an empty private file at the partial path. Clears away what killed runs
 * left. */
bool backup_folder_prepare(const char *folder, const Job *job, const Run *run, GError **error);

/* JOB-2027-03-01T013000Z-RUN.EXTENSION, to be freed. */
char *backup_final_name(const Run *run, DulyTime time, const char *extension);

/* Removes all but the job's `keep` newest files, among which `newest` is whatever its date. */
bool backup_folder_prune(const char *folder, const Job *job, const char *newest, int *removed,
                         GError **error);
