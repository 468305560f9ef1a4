/* From the YAML of one job, or of `defaults`, to a definition. */
#pragma once

#include "formats/yaml_value.h"
#include "model/job.h"

/* The members of kinds in which no key decides the types of values, so that their spelling does. */
typedef struct {
    const char *kind, *name;
} FreeKey;

extern const FreeKey FREE_KEYS[];

/* Gives each scalar the reading that its key asks for, and resolves `dir` against `folder` unless
 * that is NULL. */
json_t *definition_from_yaml(const YamlValue *value, const char *folder);

/* Likewise for the value of one declaration. */
json_t *declaration_from_yaml(DeclarationKind kind, const YamlValue *value, const char *folder);
