/* An index of jobs by what their definitions say, so that no question about all jobs has to read
 * them all. Marks follow from a job's record alone, and whoever changes its definition, source or
 * switch replaces them. The rules in mark_rules.c are part of the store's format. */
#pragma once

#include "store/jobs.h"

#include <jansson.h>

/* Each is followed by a name: a tag; or whatever may be a declaration or an upload. */
#define MARK_TAG "t"
#define MARK_NAMES "n"

/* The job has a `keep` of its own. */
#define MARK_KEEPS "k"

/* Each is followed by a digest, and jobs with the same one are alike in one respect. */
#define MARK_NEEDS "w"   /* who can run them; only if they are on, and not anything can */
#define MARK_SETTING "s" /* their source, switch, folder and account, and whom they tell */

/* Owns its texts, which are sorted. `definition` is the record's, or NULL to have it parsed. */
GPtrArray *marks_of_job(const JobRecord *record, const json_t *definition);

/* How the marks of all jobs from this source begin. */
char *marks_of_source(const char *source);

/* Either list may be NULL. */
void store_marks_replace(Db *db, const char *job, const GPtrArray *before, const GPtrArray *after);

/* Up to `limit` of the marks that begin with `kind`, in order. */
char **store_marks_list(Db *db, const char *kind, int64_t limit);

int64_t store_marks_count_jobs(Db *db, const char *mark);

/* The first names, in order. */
char **store_marks_first_jobs(Db *db, const char *mark, int64_t limit);

/* In the order in which they were made. */
char **store_marks_jobs_from(Db *db, const char *source);
