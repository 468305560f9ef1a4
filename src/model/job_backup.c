/* The `backup` kind. */
#include "model/job_keys.h"

#define MAX_KEPT 100000

static json_t *read_folder(const Part *part)
{
    json_t *canonical = read_path(part);
    if (canonical && strstr(json_string_value(canonical), "://"))
        part_fail(part, "a backup goes to a folder on the node, not to a URL");
    return canonical;
}

const Key BACKUP_KEYS[] = {
    {"to", read_folder, "The folder that takes the dated files", STORED_IN(backup.folder),
     .required = true},
    {"connection", read_connection_name, "What to copy, if not Duly's own store",
     STORED_IN(backup.connection)},
    {"keep", read_integer, "How many of the newest files stay", STORED_IN(backup.keep), .least = 1,
     .most = MAX_KEPT},
    {NULL},
};

json_t *read_backup(const Part *part)
{
    Job *job = part->reading->job;
    job->group = JOB_DATA_GROUP;
    job->dry_run_obstacle = "a backup changes no data, so run it as it is";
    return read_mapping(part);
}
