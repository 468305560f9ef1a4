/* What the reader of a format hands its jobs and problems to. A reader is given NUL-terminated
 * text with LF line ends and no byte-order mark. Problems may be added in any order. */
#pragma once

#include "formats/job_set.h"

typedef struct JobSetBuilder JobSetBuilder;

const JobSource *job_set_builder_source(const JobSetBuilder *builder);

/* Appends a problem at a line and column (from 1; 0 if unknown), filling in `file` and
 * `source_line`. The column counts characters. The caller may go on to set `width` and `job`. */
Problem *job_set_builder_problem(JobSetBuilder *builder, Severity severity, int line, int column,
                                 const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Checks the definition with job_parse, and adds the entry or its problems, placed at `line`.
 * Refuses a repeated name. */
void job_set_builder_add(JobSetBuilder *builder, const char *name, const json_t *definition,
                         int line);

/* The rest is for a reader that knows where each value stands, and for job_set_read. */

/* The first half of job_set_builder_add, with the problems appended to `found`. */
Job *job_set_builder_check(JobSetBuilder *builder, const char *name, const json_t *definition,
                           int line, GPtrArray *found);
void job_set_builder_keep(JobSetBuilder *builder, const Job *job, int line);

/* Empties `found`, whose lines and columns are set, into the set. What is said twice of one place,
 * as of a value that jobs share, is listed once and for no job in particular. */
void job_set_builder_take_problems(JobSetBuilder *builder, GPtrArray *found);

/* Whether a job of this name has been added or checked. */
bool job_set_builder_has(const JobSetBuilder *builder, const char *name);

/* Whether there are more errors than will be listed, so that looking for others is wasted. */
bool job_set_builder_is_full(const JobSetBuilder *builder);

/* Checks and adds one entry, with the problems appended to `found`. */
void job_set_builder_declare(JobSetBuilder *builder, DeclarationKind kind, const char *name,
                             const json_t *value, GPtrArray *found);

/* The source's context, with what has been declared so far. */
const JobContext *job_set_builder_context(const JobSetBuilder *builder);

/* Forgets the jobs and problems, and keeps the declarations. */
void job_set_builder_restart(JobSetBuilder *builder);

/* `source` and `text` must outlive the builder, which job_set_builder_finish frees. */
JobSetBuilder *job_set_builder_new(const JobSource *source, const char *text);
JobSet *job_set_builder_finish(JobSetBuilder *builder, FileFormat format);
