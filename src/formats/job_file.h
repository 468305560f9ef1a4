/* Duly's own format: `defaults`, declarations and `jobs`, in YAML or JSON. */
#pragma once

#include "formats/job_set_builder.h"

void job_file_read(JobSetBuilder *builder, const char *text);
