/* libyaml's syntax errors, said in terms of what the writer probably meant. */
#pragma once

#include "formats/job_set_builder.h"

#include <yaml.h>

/* Text copied from a web page has these. They look like spaces, but to YAML they are letters. */
#define NO_BREAK_SPACE "\xc2\xa0"
#define NO_BREAK_SPACE_ADVICE "this is a no-break space; replace it with an ordinary one"

/* Reports the error that `parser` has met in `text`. */
void yaml_report_syntax_error(JobSetBuilder *builder, const yaml_parser_t *parser,
                              const char *text);
