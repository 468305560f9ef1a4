/* From the YAML of one job, or of `defaults`, to a definition. */
#pragma once

#include "formats/yaml_value.h"

/* Gives each scalar the reading that its key asks for, and resolves `dir` against `folder`. */
json_t *definition_from_yaml(const YamlValue *value, const char *folder);
