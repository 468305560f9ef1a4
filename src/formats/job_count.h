/* How many jobs a file has at least, from the look of its lines alone. With this, a file of too
 * many is refused before millions have been checked. */
#pragma once

#include <stddef.h>

size_t job_count_in_crontab(const char *text);

/* 0 unless each job starts a line, as in all but compact JSON. */
size_t job_count_in_job_file(const char *text);
