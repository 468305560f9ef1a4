/* JSON as YAML that people like to read, and that reads back as the same definitions. */
#pragma once

#include "base/json.h"

char *yaml_from_json(const json_t *value);
