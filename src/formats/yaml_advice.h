/* libyaml's syntax errors, said in terms of what the writer probably meant. */
#pragma once

#include "formats/job_set_builder.h"

#include <yaml.h>

/* Reports the error that `parser` has met in `text`. */
void yaml_report_syntax_error(JobSetBuilder *builder, const yaml_parser_t *parser,
                              const char *text);
