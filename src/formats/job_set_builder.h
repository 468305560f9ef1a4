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
