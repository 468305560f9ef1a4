/* Names for a crontab's jobs. A job's history hangs on its name, so a change to these rules parts
 * every affected job from its history. */
#pragma once

/* The program that `command` runs and a hash of all four texts, as in "backup-3fa91c2e". */
char *crontab_job_name(const char *schedule, const char *user, const char *command,
                       const char *input);
