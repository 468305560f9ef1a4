/* ${app.NAME}: values that only the application knows, filled in when a call starts. Where one
 * stands decides how it is escaped. $${app.NAME} is that text itself, less one "$". */
#pragma once

#include "model/job.h"

/* The job with `values`, names to text, in their places. `values` may be NULL if it uses none. */
Job *app_values_fill(const Job *job, const json_t *values, const JobContext *context,
                     GError **error);

/* A copy of a definition in which what looks like a value is only text. */
json_t *app_values_escape(const json_t *definition);
