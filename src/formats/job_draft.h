/* One job while it is being edited, with no file around it: as YAML, or as a form.
 *
 * A form is a definition whose FREE_KEYS are YAML text. So a client needs no parser to offer them,
 * and a number in them keeps digits that the client's own numbers would drop. */
#pragma once

#include "model/problem.h"

#define JOB_DRAFT_MAX_BYTES (4 * 1024 * 1024)

/* The definition, unchecked, or NULL with errors if the text is not a mapping in YAML. */
json_t *job_draft_from_yaml(const char *yaml, GPtrArray *problems);

/* Gives each problem the line and column at which its key stands in `yaml`. */
void job_draft_place_problems(const char *yaml, GPtrArray *problems);

/* The definition, unchecked. Text that cannot be read stays as it is, with an error at its key. */
json_t *job_draft_from_form(const json_t *form, GPtrArray *problems);

json_t *job_draft_to_form(const json_t *definition);
