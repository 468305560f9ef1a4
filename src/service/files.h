/* Job files and crontabs, from the disk to the store. */
#pragma once

#include "formats/job_set.h"
#include "service/service.h"

typedef struct {
    bool system; /* crontabs have a user column */
    bool prune;  /* always so for a crontab, where a changed line is a new job */
    bool dry_run;
    bool is_check;    /* with `dry_run`: about the files alone, not what they would change */
    bool spare_empty; /* an empty file removes nothing: it may be about to be written */
    const char *text; /* if set, there is no file: the only path is a name for this text */
} ApplyOptions;

/* "-" is standard input. What cannot be read is among the set's problems. */
JobSet *files_read(const char *path, bool system, const JobContext *context, Onlooker *progress,
                   bool *is_blank);

/* Returns what jobs.apply does, with the files' own problems and their number of "jobs"; NULL only
 * if the store fails. */
json_t *files_apply(Service *service, const char *const *paths, const ApplyOptions *options,
                    GError **error);

/* "2 added, 1 removed, 5 unchanged" */
char *files_summarise(const json_t *result);
