/* The settings of the `export` kind. */
#pragma once

#include "base/json.h"

#include <stdbool.h>

#define EXPORT_MAX_KEY_COLUMNS 16

typedef enum {
    EXPORT_CSV,
    EXPORT_JSON_LINES,
    EXPORT_XML,
    EXPORT_DECLARED,
} ExportFormat;

typedef struct {
    const char *connection, *query;
    const json_t *params; /* or NULL */
    const char **key;     /* NULL-terminated; or NULL */
    const char *to;       /* a template for a path, or for the URL of Job.remote */
    ExportFormat format;
    const char *format_name; /* of a declared one */
    char delimiter;
    bool gzip, header, bom, keeps_formulas;
} ExportSettings;
